"""Exact solutions of the Euler equations for ideal gases."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tumult.resample import Array


class Flow(NamedTuple):
    """Point values. The velocity is the one along the direction in which the waves travel."""

    rho: Array
    velocity: Array
    pressure: Array


@dataclass(frozen=True)
class Gas:
    """A uniform state of an ideal gas."""

    rho: float
    velocity: float
    pressure: float
    gamma: float

    def __post_init__(self) -> None:
        if not (self.rho > 0 and self.pressure > 0 and self.gamma > 1):
            raise ValueError(f"{self} needs rho > 0, pressure > 0 and gamma > 1")

    @property
    def sound_speed(self) -> float:
        return math.sqrt(self.gamma * self.pressure / self.rho)

    def mirrored(self) -> "Gas":
        return replace(self, velocity=-self.velocity)


def _velocity_drop(gas: Gas, pressure: float) -> float:
    """u - u* across the left-going shock or rarefaction that takes `gas` to `pressure`."""
    g = gas.gamma
    if pressure > gas.pressure:
        return (pressure - gas.pressure) / _shock_mass_flux(gas, pressure)
    exponent = (g - 1) / (2 * g)
    return 2 * gas.sound_speed / (g - 1) * (math.pow(pressure / gas.pressure, exponent) - 1)


def _shock_mass_flux(gas: Gas, pressure: float) -> float:
    return math.sqrt(0.5 * gas.rho * ((gas.gamma + 1) * pressure + (gas.gamma - 1) * gas.pressure))


def star_state(left: Gas, right: Gas) -> tuple[float, float]:
    """Pressure and velocity at the contact: where the two gases' wave curves cross."""

    def velocities(pressure: float) -> tuple[float, float]:
        return (
            left.velocity - _velocity_drop(left, pressure),
            right.velocity + _velocity_drop(right, pressure),
        )

    def too_low(pressure: float) -> bool:
        from_left, from_right = velocities(pressure)
        return from_left > from_right

    if not too_low(0.0):
        raise ValueError("the gases part so fast that a vacuum opens between them")
    low, high = 0.0, max(left.pressure, right.pressure)
    while too_low(high):
        low, high = high, 2 * high
    # Bisection to the last bit: the curves are monotonic, and no pressure ratio can defeat it.
    while low < (middle := 0.5 * (low + high)) < high:
        low, high = (middle, high) if too_low(middle) else (low, middle)
    return high, 0.5 * sum(velocities(high))


def _left_of_contact(gas: Gas, pressure: float, velocity: float, speed: Array) -> Flow:
    """The solution at x / t = `speed`, with the star state continued past the contact."""
    g, c = gas.gamma, gas.sound_speed
    if pressure > gas.pressure:
        mass_flux = _shock_mass_flux(gas, pressure)
        ratio = pressure / gas.pressure
        rho = gas.rho * ((g + 1) * ratio + g - 1) / ((g - 1) * ratio + g + 1)
        shocked = speed > gas.velocity - mass_flux / gas.rho
        return Flow(
            np.where(shocked, rho, gas.rho),
            np.where(shocked, velocity, gas.velocity),
            np.where(shocked, pressure, gas.pressure),
        )
    # In the fan x / t = u - c, while u + 2 c / (gamma - 1) and the entropy are constant.
    c_star = c * (pressure / gas.pressure) ** ((g - 1) / (2 * g))
    c_local = np.clip((2 * c + (g - 1) * (gas.velocity - speed)) / (g + 1), c_star, c)
    return Flow(
        gas.rho * (c_local / c) ** (2 / (g - 1)),
        gas.velocity + 2 * (c - c_local) / (g - 1),
        gas.pressure * (c_local / c) ** (2 * g / (g - 1)),
    )


def riemann(left: Gas, right: Gas, x: ArrayLike, time: float) -> Flow:
    """The flow at `time` > 0 from two gases, each with its own gamma, that met at x = 0."""
    if not time > 0:
        raise ValueError("the time must be positive")
    pressure, velocity = star_state(left, right)
    speed = np.asarray(x, dtype=np.float64) / time
    a = _left_of_contact(left, pressure, velocity, speed)
    b = _left_of_contact(right.mirrored(), pressure, -velocity, -speed)
    on_left = speed < velocity
    return Flow(
        np.where(on_left, a.rho, b.rho),
        np.where(on_left, a.velocity, -b.velocity),
        np.where(on_left, a.pressure, b.pressure),
    )


def sound_wave(gas: Gas, amplitude: float, wavelength: float, x: ArrayLike, time: float) -> Flow:
    """A sine wave running towards +x, to first order in `amplitude` = max(delta rho) / rho."""
    c = gas.sound_speed
    phase = 2 * np.pi / wavelength * (np.asarray(x, dtype=np.float64) - (gas.velocity + c) * time)
    strain = amplitude * np.sin(phase)
    return Flow(
        gas.rho * (1 + strain), gas.velocity + c * strain, gas.pressure * (1 + gas.gamma * strain)
    )
