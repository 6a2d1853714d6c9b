"""Pictures with a time axis: x-t diagrams and histories."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from tumult._core import InputError
from tumult.plot.raster import pixel_centres, rasterize
from tumult.plot.style import Style, colour_scale, field_label
from tumult.resample import Array
from tumult.snapshot import AXES, Snapshot
from tumult.text import legible

_UNITS = {
    r"^dt$": "s",
    r"^KE$|\.(electron_)?pressure$|\.[a-z_]*energy$": "erg/cm³",
    r"temperature$": "K",
    r"\.rho(_\d+)?$": "g/cm³",
    r"\.velocity(_\d)?$": "cm/s",
    r"energy|repaired": "erg",
    r"mass|traces": "g",
    r"momentum": "g cm/s",
}
_BOOKKEEPING = ("time", "dt", "cycle", "nbtotal")
_MOST_COLUMNS = 800  # of an x-t diagram: fewer than its pixels, so that each column is seen


def draw_xt(snapshots: Sequence[Snapshot], fields: Sequence[str], style: Style) -> Figure:
    """Along x, through the middle of the mesh."""
    series = list({snapshot.time: snapshot for snapshot in snapshots}.values())
    if len(series) < 2:
        raise InputError("an x-t diagram needs a folder with snapshots at several times")
    last, level = series[-1], max(snapshot.max_level for snapshot in series)
    middle = {AXES[axis]: float(last.domain[axis].mean()) for axis in range(1, last.dimensions)}
    columns = min(int(last.root_cells[0]) << level, _MOST_COLUMNS)
    x, times = pixel_centres(last.domain[0], columns), [snapshot.time for snapshot in series]
    figure = Figure(figsize=(8, 0.5 + 3.6 * len(fields)), layout="constrained")
    for panel, name in zip(figure.subplots(len(fields), squeeze=False)[:, 0], fields, strict=True):
        rows = np.array([rasterize(s.blocks(name, middle), [columns]).with_peaks() for s in series])
        norm = colour_scale([rows], name, style)
        shown = panel.pcolormesh(x, times, rows, cmap="RdYlBu_r", norm=norm, rasterized=True)
        figure.colorbar(shown, ax=panel).set_label(field_label(last, name), parse_math=False)
        panel.set(
            xlabel=f"{last.axis_labels[0]} (cm)", ylabel="time (s)", ylim=(times[0], times[-1])
        )
    return figure


def draw_history(history: Mapping[str, Array], columns: Sequence[str], style: Style) -> Figure:
    """By default, the first six columns that change."""
    history = {legible(name): values for name, values in history.items()}
    columns = [legible(name) for name in columns]
    for name in columns:
        if name not in history:
            raise InputError(f"the history has no column '{name}'; it has {', '.join(history)}")
    changing = [name for name, q in history.items() if name not in _BOOKKEEPING and len(set(q)) > 1]
    names = columns or changing[:6] or ["dt"]
    figure = Figure(figsize=(8, 0.6 + 1.7 * len(names)), layout="constrained")
    panels = figure.subplots(len(names), sharex=True, squeeze=False)[:, 0]
    for panel, name in zip(panels, names, strict=True):
        unit = next(
            (unit for pattern, unit in _UNITS.items() if re.search(pattern, name)), "number"
        )
        panel.plot(history["time"], history[name], linewidth=1.2)
        panel.set_title(name, fontsize="medium", loc="right", pad=3, parse_math=False)
        panel.set(ylabel=unit, yscale="log" if style.log else "linear")
    panels[-1].set_xlabel("time (s)")
    return figure
