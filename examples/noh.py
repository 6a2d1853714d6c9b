"""Noh's implosion: cold gas streams towards the origin, here in a quarter of the plane.

With plain HLLC the shock grows a bulge on each axis, the carbuncle.
"""

import numpy as np
from numpy.typing import NDArray

import riot


class Inward:
    def c_c_bulk_velocity(self, pos: NDArray[np.float64], out: NDArray[np.float64]) -> None:
        out[:] = -pos / np.linalg.norm(pos, axis=1, keepdims=True)


riot.input("riot", problem="region_pgen")
riot.input("parthenon/job", problem_id="noh")
riot.input("parthenon/time", tlim=0.6, ncycle_out=200)
for axis in (1, 2):
    keys = {f"nx{axis}": 320, f"x{axis}min": 0.0, f"x{axis}max": 1.0, f"ix{axis}_bc": "reflecting"}
    riot.input("parthenon/mesh", **keys)
riot.input("parthenon/meshblock", nx1=32, nx2=32)
FIELDS = ["c.c.bulk.rho", "c.c.bulk.velocity", "c.c.bulk.pressure"]
riot.input("parthenon/output1", file_type="hdf5", dt=0.3, variables=FIELDS)
riot.input("material0", eos_type="IdealGas", Gamma=5 / 3, Cv=1.5)
riot.input("region0", name="Inward", mask_type="background", matid=0, c_m_rho=1, c_m_pressure=1e-6)
riot.input.generate_input()
