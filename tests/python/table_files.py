"""One small gas, written in every format that Tumult reads."""

import numpy as np

KELVIN_PER_EV, AMU = 11604.518, 1.660538921e-24
RHO, T = np.array([1e-3, 4e-3, 0.03, 0.1]), np.array([300.0, 1e3, 4e3, 2e4, 1e5])
PRESSURE, ENERGY = 2e7 * np.outer(RHO, T), np.outer(np.ones_like(RHO), 3e7 * T - 2e10)
EDGES = np.array([1.0, 10.0, 100.0])  # eV
KAPPA = (RHO[:, None, None] * (T[:, None] / 1e3) ** -2) * [50.0, 2.0]


def columns(values, spell, per_line, end=""):
    words = [spell(value) for value in np.ravel(values)]
    return "".join(
        "".join(words[n : n + per_line]) + end + "\n" for n in range(0, len(words), per_line)
    )


def fortran(value):
    """Twelve columns, so that neighbours touch."""
    digits, exponent = f"{abs(value):.5e}".split("e")
    return f"{'-' if value < 0 else '0'}.{digits.replace('.', '')}E{int(exponent) + 1:+03d}"


def ionmix():
    p, e, zero = PRESSURE / 1e7, ENERGY / 1e7, 0 * ENERGY
    opacity = KAPPA.transpose(2, 0, 1)
    blocks = [T / KELVIN_PER_EV, RHO / (4.0026 * AMU), zero + 1, zero, p / 4, 3 * p / 4, zero, zero]
    blocks += [e / 4, 3 * e / 4, zero, zero, zero, zero, EDGES, opacity, 2 * opacity, 3 * opacity]
    header = f"{len(T):10}{len(RHO):10}\n atomic #s of gases: 2\n relative fractions: 1.0\n{2:12}\n"
    return header + "".join(columns(block, fortran, 4) for block in blocks)


def record(factor=1):
    return [len(RHO), len(T), *RHO, *T, *(factor * PRESSURE.T / 1e10).flat, *(ENERGY.T / 1e10).flat]


def sesame():
    def part(heading, values):
        return f"{heading} NWDS = {len(values)}\n" + columns(values, "{:16.8e}".format, 5)

    return (
        part(" INDEX  MATID = 7", [7, 1, 1, 1, 2, 201, 301, 5, len(record())])
        + part(" RECORD  TYPE = 201", [2, 4, 0.1, 0, 0])
        + part(" RECORD  TYPE = 301", record())
    )


def cards(material=7, factor=1, spell="{:15.8E}".format):
    return (
        f" 0{material:6}   101    12   r\nA made-up gas\n"
        f" 1{material:6}   301{len(record()):6}   r\n" + columns(record(factor), spell, 5, "11111")
    )


def swift():
    rows = np.stack([ENERGY.T / 1e4, PRESSURE.T / 10, 1 + 0 * ENERGY.T, 0 * ENERGY.T], axis=-1)
    spell = "{:.8e} ".format
    axes = columns(1e3 * RHO, spell, 99) + columns(T, spell, 99)
    return f"# Material gas\n20260101\n{len(RHO)} {len(T)}\n" + axes + columns(rows, spell, 4)


def tops():
    def rows(*values):
        return columns(np.transpose(values), " {:.5E}".format, len(values))

    kev, lower = T / (1e3 * KELVIN_PER_EV), EDGES[:-1] / 1e3
    text = f" Number of T = {len(T)}  Number of rho = {len(RHO)}  Number of materials = 1\n"
    text += " Normalized composition for requested elements\n 1.0E+00 1.0E+00 2 He 4675\n"
    for name, grid in (("Temperature", kev), ("Density", RHO), ("Photon", lower)):
        text += f" {name} grid used the following {len(grid)} points\n" + rows(grid)
    for t in kev:
        text += f" Rosseland and Planck opacities\n Density  Ross opa  Planck opa  T= {t:.4E}\n"
        text += rows(RHO, 7 * RHO, 8 * RHO, 0 * RHO + 1, 0 * RHO + 1)
    text += " Multigroup opacities\n"
    for j, i in np.ndindex(len(T), len(RHO)):
        text += f" Energy  Ross mg  Planck mg  for T, density = {kev[j]:.4E} {RHO[i]:.4E}\n"
        text += rows(lower, KAPPA[i, j], 2 * KAPPA[i, j])
    return text


EOS_FILES = {
    "ionmix": ionmix(),
    "sesame": sesame(),
    "cards": cards(),
    "wide_cards": cards(spell=lambda value: f"{value:22.15E}".replace("E", "D")),
    "swift": swift(),
}
FILES = EOS_FILES | {"tops": tops()}
