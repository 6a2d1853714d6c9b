"""Lowrie and Edwards's steady radiative shock, started from its exact profile.

`Shock/params/mach` may be 1.2 to 5; `inflow/ix1/c_c_bulk_velocity` must then match it. The units
make the density, temperature and sound speed upstream all 1.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

import riot
from tumult.exact_radiation import RadiativeShock, ShockProfile

Array = NDArray[np.float64]
MACH, GAMMA, LIGHT = 5.0, 5 / 3, 3e6**0.5


@cache
def profile(mach: float) -> ShockProfile:
    return RadiativeShock(mach).profile()


class Shock:
    mach: float

    def c_m_rho(self, pos: Array, out: Array) -> None:
        out[:] = np.interp(pos[:, 0], profile(self.mach).x, profile(self.mach).rho)

    def c_m_temperature(self, pos: Array, out: Array) -> None:
        out[:] = np.interp(pos[:, 0], profile(self.mach).x, profile(self.mach).temperature)

    def c_c_bulk_velocity(self, pos: Array, out: Array) -> None:
        self.c_m_rho(pos, out[:, 0])
        out[:, 0] = self.mach / out[:, 0]


riot.input("riot", problem="region_pgen")
riot.input("physics", multigroup_diffusion=True)
riot.input(
    "diffusion",
    model="diffusion",
    boundary_condition="zero_flux",
    a_radiation=1e-4,
    c_light=LIGHT,
)
riot.input("parthenon/job", problem_id="radiative_shock")
riot.input("parthenon/time", tlim=0.008, ncycle_out=1000)
riot.input(
    "parthenon/mesh",
    refinement="adaptive",
    numlevel=6,
    nx1=256,
    x1min=-0.05,
    x1max=0.03,
    ix1_bc="inflow",
)
riot.input("parthenon/meshblock", nx1=32)
riot.input(
    "parthenon/refinement0",
    method="derivative_order_2",
    field="c.c.bulk.temperature",
    refine_tol=1e-3,
    derefine_tol=2e-4,
)
FIELDS = ["c.c.bulk.rho", "c.c.bulk.temperature", "rmg.temperature"]
riot.input("parthenon/output1", file_type="hdf5", dt=0.004, variables=FIELDS)
riot.input(
    "material0",
    eos_type="IdealGas",
    Gamma=GAMMA,
    Cv=1 / (GAMMA * (GAMMA - 1)),
    opac_a="powerlaw",
    kappa0_a=1e6 / LIGHT,
    kappa_Rhopower_a=-1,
)
riot.input("region0", name="Shock", mask_type="background", matid=0)
riot.input("Shock/params", mach=MACH)
riot.input("inflow/ix1", matid=0, c_m_rho=1, c_m_temperature=1, c_c_bulk_velocity=[MACH, 0, 0])
riot.input.generate_input()
