"""The compressible linear theory of the Richtmyer-Meshkov instability (Richtmyer, 1960).

A plane shock crosses a rippled contact between two ideal gases, and sends a rippled shock into
each. Take either gas, in the contact's frame, with x measured from the contact towards that gas's
shock, which is at x = W t + s(t) cos ky. The gas between them obeys linear acoustics:

    dp/dt = -rho c^2 (du/dx + k v),    rho du/dt = -dp/dx,    rho dv/dt = k p,

where p and u vary as cos ky, and v as sin ky. The two gases share p and the normal velocity at the
contact. At a shock the Rankine-Hugoniot conditions tie p and u to ds/dt, and v to s.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tumult.exact import Gas, star_state
from tumult.resample import Array


class Shock(NamedTuple):
    """A plane shock that takes the ideal gas `ahead` to `pressure`."""

    ahead: Gas
    pressure: float

    @property
    def speed(self) -> float:
        """D, relative to the gas ahead."""
        g = self.ahead.gamma
        return math.sqrt(
            ((g + 1) * self.pressure + (g - 1) * self.ahead.pressure) / (2 * self.ahead.rho)
        )

    @property
    def kick(self) -> float:
        """U, the speed that it gives to the gas."""
        return (self.pressure - self.ahead.pressure) / (self.ahead.rho * self.speed)

    @property
    def behind(self) -> Gas:
        """The shocked gas, if the shock runs towards +x."""
        rho = self.ahead.rho * self.speed / (self.speed - self.kick)
        return Gas(rho, self.ahead.velocity + self.kick, self.pressure, self.ahead.gamma)

    @property
    def slopes(self) -> tuple[float, float]:
        """dp/dD and dU/dD along the Hugoniot."""
        scale = 2 / (self.ahead.gamma + 1)
        mach = self.speed / self.ahead.sound_speed
        return 2 * scale * self.ahead.rho * self.speed, scale * (1 + mach**-2)


def _chebyshev(points: int) -> tuple[Array, Array]:
    """Chebyshev's points from 0 to 1, and the matrix that differentiates values there."""
    nodes = 0.5 * (1 - np.cos(np.linspace(0, np.pi, points)))
    weights = (-1.0) ** np.arange(points)
    weights[[0, -1]] /= 2
    matrix = np.outer(1 / weights, weights) / (nodes[:, None] - nodes + np.eye(points))
    return nodes, matrix - np.diag(matrix.sum(axis=1))


@dataclass(frozen=True)
class RippledContact:
    """Two gases at rest and at one pressure. A shock comes from the left, multiplies the pressure
    by `pressure_jump`, and reaches the contact's mean place at t = 0.

    The reflected wave must be a shock, as it usually is when the right gas is the denser.
    """

    left: Gas
    right: Gas
    pressure_jump: float
    wavenumber: float

    def __post_init__(self) -> None:
        gases = self.left, self.right
        if any(gas.velocity or gas.p_inf or gas.pressure != self.left.pressure for gas in gases):
            raise ValueError("the gases must be ideal, at rest and at one pressure")
        if not (self.pressure_jump > 1 and self.wavenumber > 0):
            raise ValueError("the pressure jump must exceed 1, and the wavenumber be positive")
        # Identical gases reflect nothing, and rounding must not refuse them.
        if self.shocks[0].pressure < self.incident.pressure * (1 - 1e-12):
            raise ValueError("these gases reflect a rarefaction, which the theory leaves out")

    @property
    def incident(self) -> Shock:
        return Shock(self.left, self.pressure_jump * self.left.pressure)

    @property
    def shocks(self) -> tuple[Shock, Shock]:
        """The reflected and the transmitted shock, each seen running towards +x."""
        driven = self.incident.behind
        pressure = star_state(driven, self.right)[0]
        return Shock(driven.mirrored(), pressure), Shock(self.right, pressure)

    @property
    def compression(self) -> float:
        """The ripple's amplitude just after the shock has crossed it, over that before."""
        return 1 - self.shocks[1].kick / self.incident.speed

    @property
    def shock_ripples(self) -> tuple[float, float]:
        """s(0) of the two shocks, for a unit ripple. Where the contact lies further right, each
        shock starts later."""
        reflected, transmitted = (shock.ahead.velocity + shock.speed for shock in self.shocks)
        return -1 - reflected / self.incident.speed, 1 - transmitted / self.incident.speed

    @property
    def impulsive_rate(self) -> float:
        """Richtmyer's estimate of the late growth of a unit ripple, in 1/s: k times the contact's
        speed, the Atwood number and the amplitude, all just after the shock."""
        light, heavy = (shock.behind.rho for shock in self.shocks)
        atwood = (heavy - light) / (heavy + light)
        return self.wavenumber * self.shocks[1].kick * atwood * self.compression

    def _rates(self, state: Array, points: int) -> tuple[Array, Array]:
        """a and b in d(state)/dt = a / t + b, for each column of `state`.

        Each gas has p + rho c u, p - rho c u and v at Chebyshev's points in x / (W t). After them
        come the ripples of the two shocks and of the contact. A wave's value where it enters is
        not evolved: the boundary conditions give it.
        """
        k, (nodes, derivative) = self.wavenumber, _chebyshev(points)
        a, b = np.zeros_like(state), np.zeros_like(state)
        waves, a_waves, b_waves = (q[:-3].reshape(2, 3, points, -1) for q in (state.copy(), a, b))
        impedances = [shock.behind.rho * shock.behind.sound_speed for shock in self.shocks]
        arriving = waves[:, 1, 0]
        b[-1] = (arriving[0] - arriving[1]) / sum(impedances)
        contact_pressure = arriving[1] + impedances[1] * b[-1]
        for side, (shock, impedance) in enumerate(zip(self.shocks, impedances, strict=True)):
            (outward, inward, v), (dp, du) = waves[side], shock.slopes
            rho, c = shock.behind.rho, shock.behind.sound_speed
            b[side - 3] = outward[-1] / (dp + impedance * du)
            outward[0] = 2 * contact_pressure - inward[0]
            inward[-1] = (dp - impedance * du) * b[side - 3]
            v[-1] = k * shock.kick * state[side - 3]
            speeds = np.array([c, -c, 0]) / (shock.speed - shock.kick)
            a_waves[side] = (nodes - speeds[:, None])[..., None] * (derivative @ waves[side])
            b_waves[side, :2] = -k * rho * c**2 * v
            b_waves[side, 2] = k * (outward + inward) / (2 * rho)
        return a, b

    def amplitude(self, times: ArrayLike, points: int | None = None) -> Array:
        """The contact's amplitude at `times` >= 0, over its amplitude before the shock.

        By default each gas has enough `points` for the sound that it holds at the last time.
        """
        times = np.asarray(times, dtype=np.float64)
        if not (np.isfinite(times) & (times >= 0)).all():
            raise ValueError("the times must be finite, and not negative")
        frequency = self.wavenumber * max(shock.behind.sound_speed for shock in self.shocks)
        points = points or 16 + math.ceil(frequency * times.max(initial=0) / 2)
        a, b = self._rates(np.eye(6 * points + 3), points)
        stiffness = abs(np.linalg.eigvals(a)).max()

        # At first the gases have only the velocity along y that the tilt of each shock gives them.
        state = np.zeros(len(a))
        state[-3:] = *self.shock_ripples, self.compression
        for side, shock in enumerate(self.shocks):
            v = self.wavenumber * shock.kick * state[side - 3]
            state[:-3].reshape(2, 3, points)[side, 2] = v

        def rate(time: float, state: Array) -> Array:
            return np.asarray(a @ state / time + b @ state)

        # The equations are singular at t = 0. The amplitude is even in t, so a start at this
        # fraction of a period errs by about its square.
        time, amplitudes = 1e-4 / frequency, np.empty(times.shape)
        for index in np.argsort(times, axis=None):
            while time < times.flat[index]:  # classical Runge-Kutta steps
                end = min(time + min(2 * time / stiffness, 0.1 / frequency), times.flat[index])
                dt = end - time
                k1 = rate(time, state)
                k2 = rate(time + dt / 2, state + dt / 2 * k1)
                k3 = rate(time + dt / 2, state + dt / 2 * k2)
                k4 = rate(end, state + dt * k3)
                time, state = end, state + dt / 6 * (k1 + 2 * (k2 + k3) + k4)
            amplitudes.flat[index] = state[-1]
        return amplitudes
