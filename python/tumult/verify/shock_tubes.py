"""Shock tubes against the exact solution of the Riemann problem."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tumult.exact import Gas, riemann
from tumult.snapshot import Snapshot
from tumult.verify.measure import Measure, order_of_convergence, run_example

# A second-order scheme spreads a contact over cells^(1/3) cells, so the L1 error of a tube falls
# no faster than cells^(-2/3) in the end.
LEAST_ORDER = 0.6
REFINEMENT = 4


@dataclass(frozen=True)
class Tube:
    example: str
    left: Gas
    right: Gas
    diaphragm: float
    time: float
    cells: int
    density_error: float  # the bound at that many cells

    def errors(self, snapshot: Snapshot) -> dict[str, float]:
        """L1 errors over the L1 norms of the exact point values."""
        x, volumes = snapshot.centres[0], snapshot.volumes
        exact = riemann(self.left, self.right, x - self.diaphragm, self.time)
        fields = {"density": "rho", "velocity": "velocity_0", "pressure": "pressure"}
        return {
            name: float(np.sum(abs(snapshot[field] - q) * volumes) / np.sum(abs(q) * volumes))
            for (name, field), q in zip(fields.items(), exact, strict=True)
        }

    def __call__(self, directory: Path) -> Iterator[Measure]:
        meshes = [{"parthenon/mesh/nx1": n} for n in (self.cells // REFINEMENT, self.cells)]
        coarse, fine = (
            self.errors(run_example(self.example, mesh, directory).results.final) for mesh in meshes
        )
        name = f"L1 density error, {self.cells} cells"
        yield Measure(name, fine["density"], at_most=self.density_error)
        for field in fine:
            order = order_of_convergence(coarse[field], fine[field], REFINEMENT)
            yield Measure(f"order of {field}", order, at_least=LEAST_ORDER)


TUBES = (
    Tube("sod", Gas(1, 0, 1, 1.4), Gas(0.125, 0, 0.1, 1.4), 0.5, 0.2, 1000, 2e-3),
    # The plateau in the middle holds the gas of one cell in 440, which the first steps overheat.
    Tube("einfeldt_123", Gas(1, -2, 0.4, 1.4), Gas(1, 2, 0.4, 1.4), 0.5, 0.15, 8000, 2e-3),
    Tube("leblanc", Gas(1, 0, 0.2 / 3, 5 / 3), Gas(1e-3, 0, 2e-10 / 3, 5 / 3), 3, 6, 1080, 5e-3),
    Tube("air_helium", Gas(1, 0, 1, 1.4), Gas(0.125, 0, 0.1, 5 / 3), 0.5, 0.2, 1000, 2e-3),
)
