"""A spinning cloud of one solar mass collapses into a pair of cores, refined on the Jeans length.

This is the test of Boss and Bodenheimer, with the weak bar of Burkert and Bodenheimer (1993). The
gas stays at 10 K. Only the half above the equator is followed. Soon after the end of this run, the
cores collapse without limit.
"""

import math

import numpy as np
from numpy.typing import NDArray

import riot

RADIUS, DENSITY, SPIN, SOUND = 5e16, 3.82e-18, 7.2e-13, 1.66e4
FREE_FALL = math.sqrt(3 * math.pi / (32 * riot.constants("CGS").g_newt * DENSITY))
GAMMA, TEMPERATURE = 1.0001, 10.0  # so large a heat capacity keeps the temperature


class Cloud:
    def c_m_rho(self, pos: NDArray[np.float64], out: NDArray[np.float64]) -> None:
        out[:] = DENSITY * (1 + 0.1 * np.cos(2 * np.arctan2(pos[:, 1], pos[:, 0])))

    def c_c_bulk_velocity(self, pos: NDArray[np.float64], out: NDArray[np.float64]) -> None:
        out[:, 0], out[:, 1] = -SPIN * pos[:, 1], SPIN * pos[:, 0]


riot.input("riot", problem="region_pgen")
riot.input("physics", self_gravity=True)
riot.input("self_gravity", jeans_cells=8)
riot.input("parthenon/job", problem_id="collapsing_cloud")
riot.input("parthenon/time", tlim=1.245 * FREE_FALL, ncycle_out=50)
riot.input("parthenon/mesh", refinement="adaptive", numlevel=9)
riot.input("parthenon/mesh", nx1=32, x1min=-6e16, x1max=6e16, nx2=32, x2min=-6e16, x2max=6e16)
riot.input("parthenon/mesh", nx3=16, x3min=0.0, x3max=6e16, ix3_bc="reflecting")
riot.input("parthenon/meshblock", nx1=8, nx2=8, nx3=8)
FIELDS = [f"c.c.bulk.{f}" for f in ("rho", "velocity", "pressure", "gravitational_potential")]
riot.input("parthenon/output1", file_type="hdf5", dt=0.25 * FREE_FALL, variables=FIELDS)
riot.input("parthenon/output2", file_type="hst", dt=0.01 * FREE_FALL)
riot.input("material0", eos_type="IdealGas", Gamma=GAMMA, Cv=SOUND**2 / ((GAMMA - 1) * TEMPERATURE))
riot.input("regions", nlev_max=3, c_m_temperature=TEMPERATURE)
riot.input("region0", mask_type="background", matid=0, c_m_rho=0.01 * DENSITY)
riot.input("region1", name="Cloud", mask_type="inside_sphere", radius=RADIUS, matid=0)
riot.input.generate_input()
