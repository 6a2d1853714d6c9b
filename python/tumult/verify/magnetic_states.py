"""The region classes of the checks of MHD. Their attributes come from `<NAME/params>`."""

import math

import numpy as np

from tumult import exact_magnetic as exact
from tumult.resample import Array


def wave_axes(dimensions: int) -> Array:
    """Rows: along a wave that crosses the box obliquely, and two directions across it."""
    along = np.array([1, 2, 2 * (dimensions - 2)]) / math.sqrt(4 * dimensions - 3)
    across = np.array([-2, 1, 0]) / math.sqrt(5)
    return np.array([along, across, np.cross(along, across)])


class ObliqueWave:
    """One wavelength of 1. `state` is in the wave's frame, as the rows of `TUBE_STATES` are."""

    dimensions: int

    def state(self, phase: Array) -> Array:
        raise NotImplementedError

    def _at(self, pos: Array) -> Array:
        return self.state(2 * np.pi * pos @ wave_axes(int(self.dimensions))[0])

    def c_m_rho(self, pos: Array, out: Array) -> None:
        out[:] = self._at(pos)[0]

    def c_c_bulk_velocity(self, pos: Array, out: Array) -> None:
        out[:] = self._at(pos)[1:4].T @ wave_axes(int(self.dimensions))

    def c_m_pressure(self, pos: Array, out: Array) -> None:
        out[:] = self._at(pos)[4]

    def _mean_field(self) -> Array:
        return np.array([1, *self.state(np.array([0, np.pi]))[5:].mean(axis=1)])

    def f_b_bfield(self, pos: Array, out: Array) -> None:
        out[:] = self._mean_field() @ wave_axes(int(self.dimensions))

    def f_b_vector_potential(self, pos: Array, out: Array) -> None:
        """A sine is integrated by moving it a quarter of a wavelength."""
        along, across, last = wave_axes(int(self.dimensions))
        moved = self._at(pos + along / 4)[5:] - self._mean_field()[1:, None]
        out[:] = (np.outer(moved[0], last) - np.outer(moved[1], across)) / (2 * np.pi)


class LinearWave(ObliqueWave):
    wave: str
    forwards: int

    def state(self, phase: Array) -> Array:
        change = np.outer(exact.WAVES[self.wave][1], 1e-6 * np.sin(phase))
        flow = float(self.wave == "entropy")
        rho, momentum = 1 + change[0], change[1:4] + np.array([[flow], [0], [0]])
        field = change[5:] + np.array(exact.WAVE_FIELD[1:])[:, None]
        kinetic = (np.sum(momentum**2, axis=0) / rho - flow) / 2
        magnetic = (np.sum(field**2, axis=0) - 2.25) / 2
        pressure = 0.6 + (exact.GAMMA - 1) * (change[4] - kinetic - magnetic)
        return np.array([rho, *((-1) ** int(self.forwards) * momentum / rho), pressure, *field])


class CircularWave(ObliqueWave):
    def state(self, phase: Array) -> Array:
        one, field = np.ones_like(phase), 0.1 * np.array([np.sin(phase), np.cos(phase)])
        return np.array([one, 0 * one, *-field, one, *field])


class Loop:
    """A ring of poloidal field around r = 1."""

    def f_b_vector_potential(self, pos: Array, out: Array) -> None:
        out[:] = 0
        out[:, 1] = 1e-3 * np.maximum(0.3 - np.hypot(pos[:, 0] - 1, pos[:, 2]), 0)


class RotatingPinch:
    def c_c_bulk_velocity(self, pos: Array, out: Array) -> None:
        out[:, 1] = pos[:, 0]

    def c_m_pressure(self, pos: Array, out: Array) -> None:
        out[:] = 2 + pos[:, 0] ** 2 / 4

    def f_b_bfield(self, pos: Array, out: Array) -> None:
        out[:, 0], out[:, 1], out[:, 2] = 0, pos[:, 0] / 2, 1


class Filament:
    """All the current runs along the axis."""

    def f_b_bfield(self, pos: Array, out: Array) -> None:
        out[:] = 0
        out[:, 1] = 1 / np.maximum(abs(pos[:, 0]), 1e-9)


class Rotor:
    def c_c_bulk_velocity(self, pos: Array, out: Array) -> None:
        out[:, 0], out[:, 1] = -20 * pos[:, 1], 20 * pos[:, 0]


class MagnetisedNoh:
    def c_m_rho(self, pos: Array, out: Array) -> None:
        out[:] = exact.NOH_DENSITY * pos[:, 0] ** 2

    def c_m_pressure(self, pos: Array, out: Array) -> None:
        out[:] = 1e-6 * (exact.NOH_GAUSS * pos[:, 0]) ** 2

    def f_b_bfield(self, pos: Array, out: Array) -> None:
        out[:] = 0
        out[:, 1] = exact.NOH_GAUSS * pos[:, 0]


def spreading_sheet(x: Array, time: float) -> Array:
    """With a diffusivity of 1/4."""
    return np.asarray(1e-6 * np.exp(-(x**2) / time) / math.sqrt(math.pi * time))


class Sheet:
    def f_b_bfield(self, pos: Array, out: Array) -> None:
        out[:] = 0
        out[:, 1] = spreading_sheet(pos[:, 0], 0.5)


class Helix:
    """A field of this size, with no force, that turns once along a wave's oblique direction."""

    size: float
    dimensions: int

    def f_b_vector_potential(self, pos: Array, out: Array) -> None:
        along, across, last = wave_axes(int(self.dimensions))
        phase = 2 * np.pi * pos @ along
        turning = np.outer(np.sin(phase), across) + np.outer(np.cos(phase), last)
        out[:] = self.size / (2 * np.pi) * turning


class CrossedGradients:
    """The density varies along x, and the temperature along this axis."""

    axis: int

    def c_m_rho(self, pos: Array, out: Array) -> None:
        out[:] = 1e-3 * (1 + 0.1 * np.cos(2 * np.pi * pos[:, 0]))

    def c_m_temperature(self, pos: Array, out: Array) -> None:
        out[:] = 1e6 * (1 + 0.1 * np.cos(2 * np.pi * pos[:, int(self.axis)]))


class ObliqueSlab:
    def mask(self, pos: Array) -> Array:
        return np.asarray(abs((pos @ wave_axes(2)[0]) % 1 - 0.5) < 0.1)
