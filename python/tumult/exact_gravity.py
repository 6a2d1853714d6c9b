"""Exact solutions with self-gravity. Newton's constant is 1 throughout."""

import math
from typing import NamedTuple

import numpy as np

from tumult.resample import Array

EVRARD_ENERGY = 0.05 - 2 / 3


def maclaurin_potential(a: float, eccentricity: float, r: Array, z: Array) -> Array:
    """Inside and outside an oblate spheroid of unit density, whose equator has the radius `a`.

    It is -pi a^2 c times the integral of [1 - r^2/(a^2 + s) - z^2/(c^2 + s)] over
    (a^2 + s) sqrt(c^2 + s), for those s > 0 at which the bracket is positive.
    """
    c = a * math.sqrt(1 - eccentricity**2)
    focus = a * eccentricity
    spare = r**2 + z**2 - focus**2
    minor = np.maximum(np.sqrt((spare + np.sqrt(spare**2 + 4 * (focus * z) ** 2)) / 2), c)
    if focus == 0:
        return np.asarray(-2 * np.pi * a**3 * (1 / minor - (r**2 + z**2) / (3 * minor**3)))
    angle = np.arctan(focus / minor)
    across = (angle - focus * minor / (minor**2 + focus**2)) / focus**3
    along = 2 * (focus / minor - angle) / focus**3
    return np.asarray(-np.pi * a**2 * c * (2 * angle / focus - r**2 * across - z**2 * along))


def dust_radius(density: float, time: float) -> float:
    """That of a uniform ball without pressure, which starts at rest, over its first."""
    angles = np.linspace(0, np.pi / 2, 100001)
    phase = time * math.sqrt(8 * math.pi * density / 3)
    return math.cos(np.interp(phase, angles + np.sin(angles) * np.cos(angles), angles)) ** 2


def polytrope_density(r: Array) -> Array:
    """Of index 1 and radius 1. Its pressure is 2 rho^2 / pi."""
    return np.where(r < 1, np.sinc(r), 0)


class JeansWave(NamedTuple):
    """Along (1, 2, 2) / 3, in gas of unit density and speed of sound, with gamma = 5/3.

    `ratio` is the wavelength over the Jeans length. Below 1 the wave stands, and above it grows.
    """

    ratio: float
    amplitude: float = 1e-6
    wavenumber: float = 6 * math.pi

    @property
    def four_pi_g(self) -> float:
        return (self.wavenumber * self.ratio) ** 2

    def at(self, x: Array, y: Array, z: Array, time: float) -> tuple[Array, Array]:
        """The change of density, and the momentum along the wave."""
        phase = self.wavenumber * (x + 2 * y + 2 * z) / 3
        speed = math.sqrt(abs(1 - self.ratio**2))
        turn = speed * self.wavenumber * time
        size, flow = (math.cos(turn), -math.sin(turn)) if self.ratio < 1 else [math.exp(turn)] * 2
        return self.amplitude * size * np.sin(phase), self.amplitude * speed * flow * np.cos(phase)
