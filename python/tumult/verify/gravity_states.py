"""The region classes of the checks of self-gravity, in which Newton's constant is 1."""

import numpy as np

from tumult.exact_gravity import JeansWave, polytrope_density
from tumult.resample import Array


class Jeans:
    ratio: float

    def _wave(self, pos: Array) -> tuple[Array, Array]:
        return JeansWave(self.ratio).at(pos[:, 0], pos[:, 1], pos[:, 2], 0)

    def c_m_rho(self, pos: Array, out: Array) -> None:
        out[:] = 1 + self._wave(pos)[0]

    def c_m_pressure(self, pos: Array, out: Array) -> None:
        out[:] = 0.6 + self._wave(pos)[0]

    def c_c_bulk_velocity(self, pos: Array, out: Array) -> None:
        out[:] = np.outer(self._wave(pos)[1], [1 / 3, 2 / 3, 2 / 3])


class Polytrope:
    """Around it, gas of the density `thin` is held up by its own pressure."""

    thin: float

    def c_m_rho(self, pos: Array, out: Array) -> None:
        out[:] = np.maximum(polytrope_density(np.linalg.norm(pos, axis=1)), self.thin)

    def c_m_pressure(self, pos: Array, out: Array) -> None:
        r = np.linalg.norm(pos, axis=1)
        out[:] = 2 / np.pi * (polytrope_density(r) ** 2 + 2 * self.thin / np.maximum(r, 1))


class Evrard:
    def c_m_rho(self, pos: Array, out: Array) -> None:
        out[:] = 1 / (2 * np.pi * np.linalg.norm(pos, axis=1))
