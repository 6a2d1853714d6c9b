"""A joule of infrared light ablates 20 microns of aluminium in helium, after FLASH's LaserSlab.

The beam comes in at 43 degrees to the axis. On a mesh in r and z it stands for a cone of beams.
"""

import riot
from tumult.units import eV_photon, ns, um

riot.input("riot", problem="region_pgen")
riot.input("physics", lasers=True, ionization=True, multigroup_diffusion=True)
riot.input("laser", coulomb_logarithm="debye", critical_level=-1)
riot.input(
    "laser0",
    wavelength_nm=1053,
    time_ns=[0, 0.1, 1, 1.1],
    power_watts=[0, 1e9, 1e9, 0],
    lens_x=[1000 * um, 0, -1000 * um],
    target_x=[0, 0, 60 * um],
    distribution="super",
    power_super_exp=4,
    power_semi_major_axis=7.5 * um,
    spot_cutoff=10 * um,
    ntarget=4096,
)
riot.input("diffusion", model="diffusion", flux_limiter="levermore_pomraning", nr_tolerance=1e-3)
riot.input("diffusion", boundary_condition=["zero_flux", "vacuum", "vacuum", *["zero_flux"] * 3])
riot.input("diffusion/linear_solver_params", residual_tolerance=1e-8)
riot.input("ionization", flux_limiter_form="larsen")
riot.input("ionization/linear_solver_params", residual_tolerance=1e-10)
riot.input("parthenon/job", problem_id="laser_slab")
riot.input("parthenon/time", tlim=2 * ns, ncycle_out=500)
riot.input("parthenon/mesh", coordinates="cylindrical", refinement="adaptive", numlevel=4)
riot.input("parthenon/mesh", nx1=16, x1min=0, x1max=40 * um, ox1_bc="diode")
riot.input("parthenon/mesh", nx2=32, x2min=0, x2max=80 * um, ix2_bc="diode", ox2_bc="diode")
riot.input("parthenon/meshblock", nx1=8, nx2=8)
riot.input("parthenon/refinement0", method="derivative_order_1", field="c.c.bulk.rho")
NAMES = "rho velocity pressure temperature electron_temperature electron_number_density laser_dep"
FIELDS = [f"c.c.bulk.{name}" for name in NAMES.split()] + ["c.c.mat.rho", "c.c.mat.volume_fraction"]
riot.input("parthenon/output1", file_type="hdf5", dt=0.25 * ns, variables=FIELDS)
riot.input("parthenon/output2", file_type="hst", dt=0.01 * ns)
riot.input("material0", name="helium", material="helium")
riot.input("material1", name="aluminium", material="aluminium")
riot.input("materials", group_bounds=[eV_photon * 10.0**n for n in range(-1, 6)])
riot.input("regions", c_m_temperature=290)
riot.input("region0", mask_type="background", matid=0, c_m_rho=1e-6)
riot.input("region1", mask_type="inside_rectangle", z0=60 * um, matid=1, c_m_pressure=6e3)
if __name__ == "__main__":
    riot.input.generate_input()
