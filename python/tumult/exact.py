"""Exact solutions of the Euler equations for ideal and stiffened gases."""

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
    """A uniform state of a gas with p = (gamma - 1) rho e - gamma p_inf."""

    rho: float
    velocity: float
    pressure: float
    gamma: float
    p_inf: float = 0.0

    def __post_init__(self) -> None:
        if not (self.rho > 0 and self.pressure + self.p_inf > 0 and self.gamma > 1):
            raise ValueError(f"{self} needs rho > 0, pressure > 0 and gamma > 1")

    @property
    def sound_speed(self) -> float:
        return math.sqrt(self.gamma * (self.pressure + self.p_inf) / self.rho)

    def mirrored(self) -> "Gas":
        return replace(self, velocity=-self.velocity)

    def as_ideal(self) -> "Gas":
        """Its waves are those of an ideal gas whose pressures are higher by `p_inf`."""
        return replace(self, pressure=self.pressure + self.p_inf, p_inf=0.0)


def _velocity_drop(gas: Gas, pressure: float) -> float:
    """u - u* across the left-going shock or rarefaction that takes `gas` to `pressure`."""
    g, pressure, gas = gas.gamma, pressure + gas.p_inf, gas.as_ideal()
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
    if gas.p_inf:
        flow = _left_of_contact(gas.as_ideal(), pressure + gas.p_inf, velocity, speed)
        return flow._replace(pressure=flow.pressure - gas.p_inf)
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


def noh(power: int, gamma: float, r: ArrayLike, time: float) -> Flow:
    """Cold gas of density 1 that streams inwards at speed 1, where areas go as r^power."""
    r = np.asarray(r, dtype=np.float64)
    shocked = r < (gamma - 1) / 2 * time
    rho = ((gamma + 1) / (gamma - 1)) ** (power + 1)
    return Flow(
        np.where(shocked, rho, (1 + time / r) ** power),
        np.where(shocked, 0.0, -1.0),
        np.where(shocked, (gamma - 1) / 2 * rho, 0.0),
    )


def _sedov_shape(power: int, g: float) -> tuple[Array, Flow]:
    """The radius, and the flow there, for a shock of radius and speed 1 into density 1.

    The parameter is Sedov's scaled velocity. Kamm and Timmes (2007) give these forms.
    """
    j = power + 1
    centre, shock = 2 / ((j + 2) * g), 4 / ((j + 2) * (g + 1))
    beyond = (shock - centre) * np.geomspace(1e-60, 1, 60_000)
    v, ratio, k = centre + beyond, (g + 1) / (g - 1), 2 + j * (g - 1)
    x1, x2 = v / shock, ratio * beyond / centre
    x3, x4 = (2 - k * v) / (2 - k * shock), ratio * (1 - v / (centre * g))
    a0, a2 = 2 / (j + 2), (1 - g) / (2 * (g - 1) + j)
    a1 = (j + 2) * g / k * (2 * j * (2 - g) / (g * (j + 2) ** 2) - a2)
    a3, a4, a5 = j / (2 * (g - 1) + j), a1 * (j + 2) / (2 - g), -2 / (2 - g)
    radius = x1**-a0 * x2**-a2 * x3**-a1
    return radius, Flow(
        ratio * x2**a3 * x3**a4 * x4**a5,
        2 / (g + 1) * x1 * radius,
        2 / (g + 1) * x1 ** (a0 * j) * x3 ** (a4 - 2 * a1) * x4 ** (1 + a5),
    )


def sedov(power: int, gamma: float, energy: float, r: ArrayLike, time: float) -> Flow:
    """A point explosion in cold gas of density 1, for gamma below 2.

    `energy` is that of the half-space, of a unit length of the cylinder, or of the sphere.
    """
    radius, shape = _sedov_shape(power, gamma)
    density = 0.5 * shape.rho * shape.velocity**2 + shape.pressure / (gamma - 1)
    volumes = (1, 2 * np.pi, 4 * np.pi)[power] * radius ** (power + 1) / (power + 1)
    content = np.sum(0.5 * (density[1:] + density[:-1]) * np.diff(volumes))
    exponent = 2 / (power + 3)
    front = (energy * time**2 / (content * exponent**2)) ** (1 / (power + 3))
    speed = exponent * front / time
    x = np.asarray(r, dtype=np.float64) / front
    return Flow(
        np.interp(x, radius, shape.rho, right=1.0),
        speed * np.interp(x, radius, shape.velocity, right=0.0),
        speed**2 * np.interp(x, radius, shape.pressure, right=0.0),
    )


class Solid(NamedTuple):
    """At rest and at no pressure. A shock that moves it at u travels at c0 + s u."""

    rho: float
    c0: float
    s: float

    def pressure(self, u: float) -> float:
        return self.rho * (self.c0 + self.s * u) * u


def impact(flyer: Solid, target: Solid, speed: float, x: ArrayLike, time: float) -> Flow:
    """The flyer comes from the left, and touches the target at x = 0."""
    a = target.rho * target.s - flyer.rho * flyer.s
    b = target.rho * target.c0 + flyer.rho * (flyer.c0 + 2 * flyer.s * speed)
    u = 2 * flyer.pressure(speed) / (b + math.sqrt(b**2 + 4 * a * flyer.pressure(speed)))
    back, forth = flyer.c0 + flyer.s * (speed - u), target.c0 + target.s * u
    zone = np.searchsorted([speed - back, u, forth], np.asarray(x) / time)
    squeezed = flyer.rho * back / (back - speed + u), target.rho * forth / (forth - u)
    return Flow(
        np.array([flyer.rho, *squeezed, target.rho])[zone],
        np.array([speed, u, u, 0.0])[zone],
        np.array([0.0, target.pressure(u), target.pressure(u), 0.0])[zone],
    )
