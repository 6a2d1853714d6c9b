"""Three gases meet at a point. The shock runs ahead in the light one, and the shear rolls up.

Run it with `tumult run triple_point.py`; `python triple_point.py` writes the same deck as text.
"""

import riot

WIDTH, HEIGHT = 7.0, 3.0
LEVELS = 3
BLOCK = 8

# name: gamma, density, pressure, and the part of the box that the gas fills
GASES = {
    "driver": (1.5, 1.0, 1.0, {"x1": 1.0}),
    "dense": (1.4, 1.0, 0.1, {"x0": 1.0, "y1": HEIGHT / 2}),
    "light": (1.5, 0.125, 0.1, {"x0": 1.0, "y0": HEIGHT / 2}),
}

riot.input("riot", problem="region_pgen")
riot.input("parthenon/job", problem_id="triple_point")
riot.input("parthenon/time", tlim=5.0, ncycle_out=100)

riot.input("parthenon/mesh", refinement="adaptive", numlevel=LEVELS)
for axis, length in enumerate((WIDTH, HEIGHT), start=1):
    mesh = riot.input["parthenon/mesh"]
    mesh[f"nx{axis}"] = round(length) * BLOCK
    mesh[f"x{axis}min"], mesh[f"x{axis}max"] = 0.0, length
    mesh[f"ix{axis}_bc"] = mesh[f"ox{axis}_bc"] = "reflecting"
riot.input("parthenon/meshblock", nx1=BLOCK, nx2=BLOCK)
riot.input(
    "parthenon/refinement0",
    method="derivative_order_1",
    field="c.c.bulk.pressure",
    refine_tol=0.1,
    derefine_tol=0.03,
)

for number, (name, (gamma, rho, pressure, box)) in enumerate(GASES.items()):
    cv = pressure / ((gamma - 1) * rho)  # every gas starts at a temperature of 1
    riot.input(
        f"material{number}", name=name, eos_type="IdealGas", Gamma=gamma, Cv=cv, max_bnd_level=-1
    )
    riot.input(
        f"region{number}",
        mask_type="inside_rectangle",
        matid=number,
        c_m_rho=rho,
        c_m_pressure=pressure,
        **box,
    )

riot.input(
    "parthenon/output1",
    file_type="hdf5",
    dt=1.0,
    variables=["c.c.bulk.rho", "c.c.bulk.pressure", "c.c.mat.volume_fraction"],
)

if __name__ == "__main__":
    riot.input.generate_input()
