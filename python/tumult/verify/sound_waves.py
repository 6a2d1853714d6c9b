"""A sound wave along the diagonal of a cube, against linear acoustics."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from tumult.exact import Gas, sound_wave
from tumult.snapshot import Snapshot
from tumult.verify.measure import Measure, order_of_convergence, run_example

GAS = Gas(rho=1.0, velocity=0.0, pressure=1 / 1.4, gamma=1.4)
AMPLITUDE = 1e-6
WAVELENGTH = 1 / math.sqrt(3)
# Not a whole or half period, at which a wave that stood still or ran backwards would pass.
PERIODS = 0.75
CELLS = (32, 64)


def density_error(snapshot: Snapshot, periods: float) -> float:
    """The L1 error over the L1 norm of the wave."""
    x, y, z = snapshot.centres
    time = periods * WAVELENGTH / GAS.sound_speed
    exact = sound_wave(GAS, AMPLITUDE, WAVELENGTH, (x + y + z) / math.sqrt(3), time).rho
    volumes = snapshot.volumes
    error = np.sum(abs(snapshot["rho"] - exact) * volumes)
    return float(error / np.sum(abs(exact - GAS.rho) * volumes))


def _converge(example: str, blocks_per_side: int, directory: Path) -> Iterator[Measure]:
    errors = []
    for cells in CELLS:
        overrides: dict[str, object] = {"problem/nperiod": PERIODS}
        for axis in (1, 2, 3):
            overrides[f"parthenon/mesh/nx{axis}"] = cells
            overrides[f"parthenon/meshblock/nx{axis}"] = cells // blocks_per_side
        final = run_example(example, overrides, directory).results.final
        errors.append(density_error(final, PERIODS))
    coarse, fine = errors
    yield Measure(f"L1 error over the wave, {CELLS[1]}^3 cells", fine, at_most=0.02)
    order = order_of_convergence(coarse, fine, CELLS[1] / CELLS[0])
    yield Measure(f"order from {CELLS[0]}^3 cells", order, at_least=1.8)


def uniform(directory: Path) -> Iterator[Measure]:
    return _converge("sound_wave", 2, directory)


def through_patch(directory: Path) -> Iterator[Measure]:
    return _converge("sound_wave_patch", 4, directory)
