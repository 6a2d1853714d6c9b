"""Group-mean opacities over NumPy arrays."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from tumult import _core
from tumult.matter import deck_keys, stacked, warn
from tumult.resample import Array

Mean = Literal["rosseland", "planck", "emission"]
MEANS = ("rosseland", "planck", "emission")


class Opacity:
    """Coefficients are density times opacity, in 1/cm, with a last axis for the groups."""

    def __init__(self, models: _core.Opacities) -> None:
        self._models = models
        self.group_bounds: Array = np.array(models.group_bounds)  # Hz
        self.groups = len(self.group_bounds) - 1

    def group_of(self, frequency: float) -> int:
        """-1 outside the bounds."""
        return self._models.group_of(frequency)

    def absorption(self, rho: ArrayLike, T: ArrayLike, mean: Mean = "rosseland") -> Array:
        return self._coefficients(False, rho, T, mean)

    def scattering(self, rho: ArrayLike, T: ArrayLike, mean: Mean = "rosseland") -> Array:
        return self._coefficients(True, rho, T, mean)

    def _coefficients(self, scattering: bool, rho: ArrayLike, T: ArrayLike, mean: Mean) -> Array:
        if mean.lower() not in MEANS:
            raise _core.InputError(f"the mean is rosseland, planck or emission, not {mean!r}")
        states, shape = stacked(rho, T)
        values = self._models.coefficients(scattering, MEANS.index(mean.lower()), states)
        return values.reshape(*shape, self.groups)


def opacity(**keys: object) -> Opacity:
    """The opacities of a deck's block with these keys; `group_bounds` is one of them."""
    models, messages = _core.read_opacities(deck_keys(keys))
    warn(messages)
    return Opacity(models)
