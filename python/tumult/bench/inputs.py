"""The text of the files that some benchmarks read."""

import numpy as np
from numpy.typing import ArrayLike

from tumult.matter import eos


def _rows(*columns: ArrayLike) -> str:
    rows = np.column_stack([np.ravel(column) for column in columns])
    return "".join(" ".join(f"{value:.9e}" for value in row) + "\n" for row in rows)


def metal_waves() -> str:
    """A profile for copper, so that no two neighbours have the same state."""
    radius = np.linspace(0, 1, 401)
    wave = np.sin(8 * np.pi * radius)
    return "radius c_m_rho c_m_temperature velocity\n" + _rows(
        radius, 9.8 + 0.7 * wave, 2000 + 1000 * wave, 3e4 * wave
    )


def copper_table() -> str:
    """The built-in copper on 200 by 100 nodes, in SWIFT's format and so in SI units."""
    rho, temperature = np.geomspace(6, 16, 200), np.geomspace(200, 2e4, 100)
    state = eos(material="copper").at(rho[None, :], temperature[:, None])
    axes = (" ".join(f"{value:.9e}" for value in axis) for axis in (1e3 * rho, temperature))
    header = "\n".join(["# Material copper", "20260101", f"{rho.size} {temperature.size}", *axes])
    unused = np.ones(rho.size * temperature.size)
    return f"{header}\n" + _rows(state.energy / 1e4, state.pressure / 10, unused, unused)
