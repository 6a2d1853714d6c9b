"""Zalesak's slotted disc makes one turn in a prescribed flow, with THINC to keep it sharp."""

import numpy as np
from numpy.typing import NDArray

import riot

Array = NDArray[np.float64]


class Turning:
    def c_c_bulk_velocity(self, pos: Array, out: Array) -> None:
        out[:, 0], out[:, 1] = -2 * np.pi * pos[:, 1], 2 * np.pi * pos[:, 0]


class Disc:
    def mask(self, pos: Array) -> NDArray[np.bool_]:
        x, y = pos[:, 0], pos[:, 1]
        return np.asarray((np.hypot(x, y - 0.25) < 0.15) & ((abs(x) > 0.025) | (y > 0.35)))


riot.input("riot", problem="region_pgen")
riot.input("parthenon/job", problem_id="slotted_disc")
riot.input("parthenon/time", tlim=1.0, ncycle_out=500)
riot.input("parthenon/mesh", nx1=128, x1min=-0.5, x1max=0.5, nx2=128, x2min=-0.5, x2max=0.5)
riot.input("parthenon/meshblock", nx1=16, nx2=16)
FIELDS = ["c.c.bulk.rho", "c.c.mat.volume_fraction"]
riot.input("parthenon/output1", file_type="hdf5", dt=0.25, variables=FIELDS)
riot.input("physics", kinematic_advection=True, thinc=True)
riot.input("hydro", cfl=0.5)
riot.input("material0", name="gas", eos_type="IdealGas", Gamma=1.4, Cv=2.5)
riot.input("material1", name="disc", eos_type="IdealGas", Gamma=1.4, Cv=1.25)
riot.input("regions", name="Turning", nlev_max=4, c_m_pressure=1.0, c_m_temperature=1.0)
riot.input("region0", mask_type="background", matid=0)
riot.input("region1", name="Disc", mask_type="python", matid=1)
riot.input.generate_input()
