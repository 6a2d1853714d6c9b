"""A bubble of thin air collapses in water at 20 bar. The mesh is spherical."""

import numpy as np
from numpy.typing import NDArray

import riot

RADIUS, INSIDE, FAR = 0.1, 1e5, 2e7


class Water:
    def c_m_pressure(self, pos: NDArray[np.float64], out: NDArray[np.float64]) -> None:
        """As in a liquid that cannot be compressed, so that the start sends out no wave."""
        out[:] = FAR + (INSIDE - FAR) * RADIUS / np.maximum(pos[:, 0], RADIUS)


riot.input("riot", problem="region_pgen")
riot.input("parthenon/job", problem_id="bubble_collapse")
riot.input("parthenon/time", tlim=24e-6, ncycle_out=2000)
riot.input(
    "parthenon/mesh", coordinates="spherical", refinement="static", nx1=128, x1min=0.0, x1max=3.2
)
riot.input("parthenon/meshblock", nx1=64)
riot.input("parthenon/static_refinement0", x1min=0.0, x1max=0.2, level=5)
FIELDS = ["c.c.bulk.rho", "c.c.bulk.velocity", "c.c.bulk.pressure", "c.c.mat.volume_fraction"]
riot.input("parthenon/output1", file_type="hdf5", dt=4e-6, variables=FIELDS)
riot.input("material0", name="water", material="water")
riot.input("material1", name="air", material="air")
riot.input("regions", c_m_temperature=300.0)
riot.input("region0", name="Water", mask_type="background", matid=0)
riot.input("region1", mask_type="inside_sphere", radius=RADIUS, matid=1, c_m_pressure=INSIDE)
riot.input.generate_input()
