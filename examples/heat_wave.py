"""Zel'dovich and Barenblatt's wave of heat, in matter whose conductivity goes as T^2.5.

For the spherical wave, set `parthenon/mesh/coordinates=spherical` and `Wave/params/dimensions=3`.
"""

import numpy as np
from numpy.typing import NDArray

import riot
from tumult.exact_plasma import HeatWave


class Wave:
    dimensions: int

    def c_m_temperature(self, pos: NDArray[np.float64], out: NDArray[np.float64]) -> None:
        wave = HeatWave(self.dimensions)
        out[:] = wave.temperature(pos[:, 0], wave.start) + 1e-6


riot.input("riot", problem="region_pgen")
riot.input("physics", ionization=True, fixed_fluid=True)
riot.input(
    "ionization",
    fully_ionized=True,
    electron_thermal_conduction=True,
    electron_conductivity_model="power_law",
    electron_conductivity=1,
    electron_conductivity_Tpower=2.5,
    T_scale_floor=0.001,
    fractional_change_scale=0.4,
)
riot.input("parthenon/job", problem_id="heat_wave")
riot.input("parthenon/time", tlim=10, ncycle_out=200)
riot.input("parthenon/mesh", nx1=400, x1min=0.0, x1max=1.0, ix1_bc="reflecting")
riot.input(
    "parthenon/output1",
    file_type="hdf5",
    times=[0.1, 1],
    variables=["c.c.bulk.electron_temperature"],
)
riot.input("material0", eos_type="IdealGas", Gamma=5 / 3, Cv=2, zsplit=True)
riot.input("region0", name="Wave", mask_type="background", matid=0, c_m_rho=1)
riot.input("Wave/params", dimensions=1)
riot.input.generate_input()
