"""A steady Mach 2 shock in hydrogen, started from its exact profile.

The jump heats the ions, and the electrons conduct heat ahead of it. The units make the density,
temperatures and sound speed upstream all 1.
"""

import numpy as np
from numpy.typing import NDArray

import riot
from tumult.exact_plasma import TwoTemperatureShock

Array = NDArray[np.float64]
SHOCK = TwoTemperatureShock()
PROFILE = SHOCK.profile()


class Shock:
    def c_m_rho(self, pos: Array, out: Array) -> None:
        out[:] = np.interp(pos[:, 0], PROFILE.x, PROFILE.rho)

    def c_m_temperature(self, pos: Array, out: Array) -> None:
        out[:] = np.interp(pos[:, 0], PROFILE.x, PROFILE.ions)

    def c_c_bulk_electron_temperature(self, pos: Array, out: Array) -> None:
        out[:] = np.interp(pos[:, 0], PROFILE.x, PROFILE.electrons)

    def c_c_bulk_velocity(self, pos: Array, out: Array) -> None:
        out[:, 0] = SHOCK.mach / np.interp(pos[:, 0], PROFILE.x, PROFILE.rho)


riot.input("riot", problem="region_pgen")
riot.input("physics", ionization=True)
riot.input(
    "ionization",
    fully_ionized=True,
    electron_ion_coupling=True,
    electron_ion_coupling_model="constant_per_volume",
    coupling_per_volume=SHOCK.coupling,
    electron_thermal_conduction=True,
    electron_conductivity_model="constant",
    electron_conductivity=SHOCK.conductivity,
)
riot.input("parthenon/job", problem_id="electron_ion_shock")
riot.input("parthenon/time", tlim=20, ncycle_out=500)
riot.input("parthenon/mesh", nx1=512, x1min=-12.0, x1max=20.0, ix1_bc="inflow")
FIELDS = ["c.c.bulk.rho", "c.c.bulk.temperature", "c.c.bulk.electron_temperature"]
riot.input("parthenon/output1", file_type="hdf5", dt=10, variables=FIELDS)
riot.input("material0", eos_type="IdealGas", Gamma=SHOCK.gamma, Cv=2 * SHOCK.cv, zsplit=True)
riot.input("region0", name="Shock", mask_type="background", matid=0)
riot.input(
    "inflow/ix1", matid=0, c_m_rho=1, c_m_temperature=1, c_c_bulk_velocity=[SHOCK.mach, 0, 0]
)
riot.input.generate_input()
