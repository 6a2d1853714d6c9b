"""Tabulated water strikes a wall, is shocked, and then boils as it expands into helium.

The deck writes its own small table. For a real one, add `material0/filename=FILE`.
"""

import os
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import riot

Array = NDArray[np.float64]

# Liquid and vapour as stiffened gases, after Le Metayer, Massoni and Saurel, Int. J. Therm. Sci.
# 43, 265 (2004): gamma, p_inf, cv, q and q', in SI units.
LIQUID = (2.35, 1e9, 1816.0, -1167e3, 0.0)
VAPOUR = (1.43, 0.0, 1040.0, 2030e3, -23.4e3)


def phase(constants: tuple[float, ...], p: Array, t: Array) -> tuple[Array, Array, Array]:
    """Volume, energy and free enthalpy, each for one kilogram."""
    gamma, p_inf, cv, q, q_prime = constants
    volume = (gamma - 1) * cv * t / (p + p_inf)
    entropy = cv * np.log(t**gamma / (p + p_inf) ** (gamma - 1)) + q_prime
    return volume, cv * t + p_inf * volume + q, (gamma * cv - entropy) * t + q


def write_table(path: Path) -> None:
    """In SWIFT's layout. Inside the dome both phases share the volume at the boiling pressure."""
    rho = np.concatenate([np.geomspace(1e-3, 400, 80), np.linspace(405, 2400, 400)])
    t = np.linspace(270, 800, 107)[:, None]
    boiling = np.ones_like(t)
    for _ in range(60):
        liquid, vapour = phase(LIQUID, boiling, t), phase(VAPOUR, boiling, t)
        boiling *= np.exp((liquid[2] - vapour[2]) / (boiling * (vapour[0] - liquid[0])))
    p_liquid, p_vapour = ((g - 1) * cv * t * rho - p_inf for g, p_inf, cv, *_ in (LIQUID, VAPOUR))
    steam = np.clip((1 / rho - liquid[0]) / (vapour[0] - liquid[0]), 0, 1)
    p = np.where(steam == 0, p_liquid, np.where(steam == 1, p_vapour, boiling))
    e = (1 - steam) * phase(LIQUID, p, t)[1] + steam * phase(VAPOUR, p, t)[1]
    header = "\n".join(" ".join(map(str, row)) for row in ([len(rho), len(t)], rho, t[:, 0]))
    rows = np.stack([e, p, np.ones_like(p), np.zeros_like(p)], axis=-1).reshape(-1, 4)
    # Every rank runs this script, so the table appears whole or not at all.
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as draft:
        np.savetxt(draft, rows, "%.8e", header=f"# Material two-phase water\n{header}", comments="")
    os.replace(draft.name, path)


TABLE = Path(tempfile.gettempdir()) / f"tumult-{os.getuid()}-water.txt"
write_table(TABLE)

riot.input("riot", problem="region_pgen")
riot.input("parthenon/job", problem_id="water_release")
riot.input("parthenon/time", tlim=12e-6, ncycle_out=200)
riot.input("parthenon/mesh", nx1=600, x1min=0.0, x1max=3.0, ix1_bc="reflecting")
riot.input("parthenon/meshblock", nx1=50)
FIELDS = ["rho", "velocity", "pressure", "temperature"]
riot.input(
    "parthenon/output1",
    file_type="hdf5",
    dt=1.5e-6,
    variables=[*(f"c.c.bulk.{f}" for f in FIELDS), "c.c.mat.rho", "c.c.mat.volume_fraction"],
)
riot.input("material0", name="water", eos_type="Table", filename=TABLE)
riot.input("material1", name="helium", material="helium")
riot.input("regions", c_m_pressure=1e6, c_m_temperature=300.0, c_c_bulk_velocity=[-1e5, 0, 0])
riot.input("region0", mask_type="background", matid=1)
riot.input("region1", mask_type="inside_rectangle", x1=1.0, matid=0)
riot.input.generate_input()
