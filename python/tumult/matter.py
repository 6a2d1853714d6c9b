"""Equations of state and mixed cells over NumPy arrays, in CGS and kelvin."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tumult import _core
from tumult.deck import format_value
from tumult.resample import Array

Species = Literal["all", "ions", "electrons"]
SOLVERS = ("auto", "RhoT", "RhoU", "PT", "FixedT", "FixedP")


class State(NamedTuple):
    """Everything at once. Energy is per gram, and the bulk modulus is the isentropic one."""

    density: Array
    temperature: Array
    energy: Array
    pressure: Array
    specific_heat: Array
    bulk_modulus: Array
    gruneisen: Array
    off_table: NDArray[np.bool_]

    @property
    def sound_speed(self) -> Array:
        return np.sqrt(self.bulk_modulus / self.density)


class Hugoniot(NamedTuple):
    particle_speed: Array
    shock_speed: Array
    state: State


def stacked(*arrays: ArrayLike) -> tuple[Array, tuple[int, ...]]:
    """The arrays, broadcast together, as the columns of one; and their common shape."""
    columns = np.broadcast_arrays(*(np.asarray(array, dtype=np.float64) for array in arrays))
    return np.stack([column.ravel() for column in columns], axis=1), columns[0].shape


def deck_keys(keys: Mapping[str, object]) -> dict[str, str]:
    return {key: format_value(value) for key, value in keys.items()}


def warn(messages: list[str]) -> None:
    for message in messages:
        warnings.warn(message, stacklevel=3)


class Eos:
    """Arguments broadcast. `ionisation`, in free electrons an ion, matters to split models."""

    def __init__(self, substance: _core.Substance) -> None:
        self.substance = substance

    @property
    def preferred_input(self) -> tuple[str, str]:
        return "density", "energy" if self.substance.prefers_energy else "temperature"

    def _state(self, given: str, *arrays: ArrayLike) -> State:
        inputs, shape = stacked(*arrays)
        rho, t, e, p, cv, b, g, off = self.substance.evaluate(given, inputs).T.reshape(8, *shape)
        return State(rho, t, e, p, cv, b, g, off != 0)

    def at(self, rho: ArrayLike, T: ArrayLike, ionisation: ArrayLike = 0) -> State:
        return self._state("rho T", rho, T, ionisation)

    def at_energy(self, rho: ArrayLike, e: ArrayLike, ionisation: ArrayLike = 0) -> State:
        return self._state("rho e", rho, e, ionisation)

    def at_pressure(self, p: ArrayLike, T: ArrayLike, ionisation: ArrayLike = 0) -> State:
        """On the rising part of the isotherm, or at the end of that if it never has `p`."""
        return self._state("pT", p, T, ionisation)

    def pressure(self, rho: ArrayLike, T: ArrayLike, ionisation: ArrayLike = 0) -> Array:
        return self.at(rho, T, ionisation).pressure

    def energy(self, rho: ArrayLike, T: ArrayLike, ionisation: ArrayLike = 0) -> Array:
        return self.at(rho, T, ionisation).energy

    def specific_heat(self, rho: ArrayLike, T: ArrayLike, ionisation: ArrayLike = 0) -> Array:
        return self.at(rho, T, ionisation).specific_heat

    def bulk_modulus(self, rho: ArrayLike, T: ArrayLike, ionisation: ArrayLike = 0) -> Array:
        return self.at(rho, T, ionisation).bulk_modulus

    def gruneisen(self, rho: ArrayLike, T: ArrayLike, ionisation: ArrayLike = 0) -> Array:
        return self.at(rho, T, ionisation).gruneisen

    def sound_speed(self, rho: ArrayLike, T: ArrayLike, ionisation: ArrayLike = 0) -> Array:
        return self.at(rho, T, ionisation).sound_speed

    def temperature(self, rho: ArrayLike, e: ArrayLike, ionisation: ArrayLike = 0) -> Array:
        return self.at_energy(rho, e, ionisation).temperature

    def density(self, p: ArrayLike, T: ArrayLike, ionisation: ArrayLike = 0) -> Array:
        return self.at_pressure(p, T, ionisation).density

    def hugoniot(self, rho: float, T: float, particle_speeds: ArrayLike) -> Hugoniot:
        """The states behind shocks that set matter at rest moving at these speeds.

        Each is the least compressed that meets the jump conditions, or NaN if none does.
        """
        speeds = np.asarray(particle_speeds, dtype=np.float64)
        if not (speeds > 0).all():
            raise _core.InputError("particle speeds must be positive")
        ahead, u = self.at(rho, T), speeds[..., None]

        def behind(strain: Array) -> State:
            energy = ahead.energy + ahead.pressure * strain / rho + u**2 / 2
            return self.at_energy(rho / (1 - strain), energy)

        def too_stiff(strain: Array) -> NDArray[np.bool_]:
            return behind(strain).pressure - ahead.pressure >= rho * u**2 / strain

        grid = np.linspace(0, 1, 257)
        crossed = too_stiff(grid[1:-1])
        first = crossed.argmax(axis=-1, keepdims=True)
        low, high = (
            grid[first],
            np.where(crossed.any(axis=-1, keepdims=True), grid[first + 1], np.nan),
        )
        for _ in range(80):
            middle = (low + high) / 2
            stiff = too_stiff(middle)
            low, high = np.where(stiff, low, middle), np.where(stiff, middle, high)
        state = behind(high)
        return Hugoniot(
            speeds, speeds / high[..., 0], State(*(np.take(q, 0, axis=-1) for q in state))
        )


def eos(eos_type: str | None = None, *, species: Species = "all", **keys: object) -> Eos:
    """The equation of state that a deck's block with these keys describes.

    Give `eos_type`, or `material`. `zsplit` and `use_subtable` act for "ions" and "electrons".
    """
    kinds = ("all", "ions", "electrons")
    if species not in kinds:
        raise _core.InputError(f"species is one of {', '.join(kinds)}, not {species!r}")
    named = {} if eos_type is None else {"eos_type": eos_type}
    substance, messages = _core.read_eos(deck_keys(named | keys), kinds.index(species), False)
    warn(messages)
    return Eos(substance)


class Equilibrium(NamedTuple):
    """By cell; the last two by cell and model, and 0 where that is absent."""

    pressure: Array
    temperature: Array
    converged: NDArray[np.bool_]
    iterations: NDArray[np.int64]
    volume_fractions: Array
    energies: Array  # per gram


def equilibrate(
    models: Sequence[Eos],
    partial_densities: ArrayLike,
    energy: ArrayLike | None = None,
    *,
    solver: str = "auto",
    pressure: ArrayLike | None = None,
    temperature: ArrayLike | None = None,
    tolerance: float = 1e-6,
) -> Equilibrium:
    """Brings the materials of each cell to one pressure and temperature.

    `partial_densities` is (cells, models), and `energy` is per volume. "auto" is the chain of
    solvers that a run uses. FixedT takes `temperature` in place of the energy, and FixedP
    `pressure`; to the others these are first guesses.
    """
    masses = np.ascontiguousarray(partial_densities, dtype=np.float64)
    if solver not in SOLVERS:
        raise _core.InputError(f"solver is one of {', '.join(SOLVERS)}, not {solver!r}")
    if masses.ndim != 2 or masses.shape[1] != len(models):
        raise _core.InputError(f"partial_densities needs the shape (cells, {len(models)})")
    present = np.count_nonzero(masses, axis=1)
    faulty = ~(np.isfinite(masses) & (masses >= 0)).all(axis=1) | (present < 1)
    if (bad := np.flatnonzero(faulty | (present > _core.MOST_MIXED))).size:
        raise _core.InputError(
            f"cell {bad[0]} needs 1 to {_core.MOST_MIXED} positive partial densities, the rest 0"
        )
    given = {"energy": energy, "pressure": pressure, "temperature": temperature}
    needed = {"FixedT": "temperature", "FixedP": "pressure"}.get(solver, "energy")
    if given[needed] is None:
        raise _core.InputError(f"the solver {solver} needs the {needed}")
    columns = np.zeros((len(masses), 3))
    for column, (name, values) in zip(columns.T, given.items(), strict=True):
        if np.shape(0 if values is None else values) not in ((), (len(masses),)):
            raise _core.InputError(f"{name} needs the shape ({len(masses)},)")
        column[:] = 0 if values is None else values
    rows = _core.equilibrate([m.substance for m in models], masses, columns, solver, tolerance)
    fractions, energies = np.hsplit(rows[:, 4:], 2)
    return Equilibrium(
        rows[:, 0], rows[:, 1], rows[:, 2] != 0, rows[:, 3].astype(np.int64), fractions, energies
    )
