"""Sedov's point explosion, on an adaptive mesh in r and z.

`parthenon/mesh/coordinates=spherical parthenon/mesh/nx2=1` gives the same in one dimension.
"""

import math

import riot

ENERGY, RADIUS = 0.851072, 0.04  # the shock is at 1 when the time is 1

riot.input("riot", problem="region_pgen")
riot.input("parthenon/job", problem_id="sedov")
riot.input("parthenon/time", tlim=1.0, ncycle_out=500)
riot.input(
    "parthenon/mesh",
    coordinates="cylindrical",
    refinement="adaptive",
    numlevel=3,
    nx1=32,
    x1min=0.0,
    x1max=1.2,
    nx2=32,
    x2min=0.0,
    x2max=1.2,
    ix2_bc="reflecting",
)
riot.input("parthenon/meshblock", nx1=8, nx2=8)
riot.input(
    "parthenon/refinement0",
    method="derivative_order_1",
    field="c.c.bulk.pressure",
    refine_tol=0.2,
    derefine_tol=0.05,
)
FIELDS = ["rho", "velocity", "pressure", "total_material_energy"]
riot.input(
    "parthenon/output1", file_type="hdf5", dt=0.25, variables=[f"c.c.bulk.{f}" for f in FIELDS]
)
riot.input("hydro", riemann="chllc")
riot.input("material0", eos_type="IdealGas", Gamma=1.4, Cv=2.5)
riot.input("regions", nlev_max=6, c_m_rho=1.0)
riot.input("region0", mask_type="background", matid=0, c_m_sie=1e-8)
riot.input(
    "region1",
    mask_type="inside_sphere",
    radius=RADIUS,
    matid=0,
    c_m_sie=ENERGY / (4 / 3 * math.pi * RADIUS**3),
)
riot.input.generate_input()
