"""A shear layer with a tanh profile rolls up at Mach 0.1. A scalar dyes its upper side."""

import numpy as np
from numpy.typing import NDArray

import riot

Array = NDArray[np.float64]
WAVENUMBER = 0.4446  # the fastest to grow, in units of the layer's thickness


class Shear:
    amplitude: float

    def c_c_bulk_velocity(self, pos: Array, out: Array) -> None:
        """The disturbance comes from a stream function, so it sends out no sound."""
        x, y = WAVENUMBER * pos[:, 0], pos[:, 1]
        bump = self.amplitude * np.exp(-(y**2) / 4)
        out[:, 0] = np.tanh(y) - y / (2 * WAVENUMBER) * bump * np.cos(x)
        out[:, 1] = bump * np.sin(x)


riot.input("riot", problem="region_pgen")
riot.input("parthenon/job", problem_id="kelvin_helmholtz")
riot.input("parthenon/time", tlim=55.0, integrator="rk3", ncycle_out=1000)
riot.input(
    "parthenon/mesh",
    nghost=3,
    nx1=40,
    x1min=0.0,
    x1max=2 * np.pi / WAVENUMBER,
    ix1_bc="periodic",
    ox1_bc="periodic",
    nx2=72,
    x2min=-10.0,
    x2max=10.0,
    ix2_bc="reflecting",
    ox2_bc="reflecting",
)
riot.input("parthenon/meshblock", nx1=40, nx2=36)
riot.input("parthenon/output1", file_type="hdf5", dt=5.0, variables=["c.c.bulk.velocity", "dye"])
riot.input("hydro", recon="weno5", riemann="lhllc", cfl=1.2)
riot.input("physics", scalars=True)
riot.input("scalars0", label="dye")
riot.input("material0", eos_type="IdealGas", Gamma=1.4, Cv=2.5)
riot.input("regions", name="Shear", c_m_rho=1.0, c_m_pressure=100 / 1.4)
riot.input("Shear/params", amplitude=1e-3)
riot.input("region0", mask_type="background", matid=0)
riot.input("region1", mask_type="inside_rectangle", y0=0.0, matid=0, passive_scalars="dye")
riot.input.generate_input()
