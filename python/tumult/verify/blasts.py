"""Conservation, mirror symmetry and sparse storage, on the adaptive three-material blasts."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from tumult.snapshot import AXES, Snapshot
from tumult.verify.measure import Measure, run_example

MATERIALS = range(3)
SCALARS = ("rho", "pressure", "total_material_energy", *(f"c.c.mat.rho_{m}" for m in MATERIALS))
# Symmetry alone would keep the momentum at zero, so the blast is given a drift, and is moved off
# centre to send it through the periodic boundary.
LOPSIDED = {
    "regions/c_c_bulk_velocity": (-0.7, 0.4, 0.2),
    "parthenon/mesh/x1min": -0.27,
    "parthenon/mesh/x1max": 0.73,
}


def conservation(directory: Path) -> Iterator[Measure]:
    """Totals are summed here from the snapshots; only the tally of traces is the solver's."""
    for dimensions in (2, 3):
        summary, results = run_example(f"blast_{dimensions}d", LOPSIDED, directory)
        first, last = results.snapshots[0], results.final
        masses = [f"c.c.mat.rho_{m}" for m in MATERIALS]
        traces = [summary.final[f"material_traces_{m}"] for m in MATERIALS]
        for name, fields, lost, bound in (
            ("mass", ["rho"], [0.0], 1e-12),
            ("momentum", [f"momentum_{axis}" for axis in range(3)], [0.0] * 3, 1e-12),
            ("energy", ["total_material_energy"], [0.0], 1e-12),
            ("each material, traces counted", masses, traces, 1e-12),
            ("each material, traces ignored", masses, [0.0] * 3, 1e-8),
        ):
            changes = [
                abs((last.integral(field) + amount) / first.integral(field) - 1)
                for field, amount in zip(fields, lost, strict=True)
            ]
            yield Measure(f"{dimensions}D {name}", float(np.max(changes)), at_most=bound)
        remeshes = np.count_nonzero(np.diff(results.history["nbtotal"]))
        yield Measure(f"{dimensions}D changes of block count seen", float(remeshes), at_least=3)


def _asymmetric_values(snapshot: Snapshot) -> int:
    """How many values differ from their mirror image, over all the mesh's axes."""
    count = 0
    velocities = [f"velocity_{axis}" for axis in range(3)]
    for name in (*SCALARS, *velocities):
        grid = snapshot.uniform(name)
        for axis in range(snapshot.dimensions):
            sign = -1 if name == velocities[axis] else 1
            count += int(np.count_nonzero(grid != sign * np.flip(grid, -1 - axis)))
    return count


def symmetry(directory: Path) -> Iterator[Measure]:
    for dimensions in (2, 3):
        snapshots = run_example(f"blast_{dimensions}d", {}, directory).results.snapshots
        name = f"{dimensions}D values unlike their mirror image in {', '.join(AXES[:dimensions])}"
        yield Measure(name, sum(map(_asymmetric_values, snapshots)), at_most=0)


def _difference(a: Snapshot, b: Snapshot) -> float:
    """The largest difference in any field, over that field's largest value."""
    if not (np.array_equal(a.levels, b.levels) and np.array_equal(a.locations, b.locations)):
        return math.inf
    return float(np.max([abs(a[f] - b[f]).max() / abs(a[f]).max() for f in a.fields]))


def sparse_storage(directory: Path) -> Iterator[Measure]:
    for dimensions in (2, 3):
        sparse, dense = (
            run_example(f"blast_{dimensions}d", overrides, directory).results.final
            for overrides in ({}, {"parthenon/sparse/enable_sparse": False})
        )
        name = f"{dimensions}D difference with sparse storage off"
        yield Measure(name, _difference(sparse, dense), at_most=1e-12)
