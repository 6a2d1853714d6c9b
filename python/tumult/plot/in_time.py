"""Pictures with a time axis: x-t diagrams, histories, and movies."""

import io
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from tumult._core import InputError
from tumult.plot.style import Style, colour_scale, field_label
from tumult.resample import Array
from tumult.snapshot import Snapshot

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


def draw_xt(snapshots: Sequence[Snapshot], fields: Sequence[str], style: Style) -> Figure:
    """Along x, through the middle of the mesh."""
    series = list({snapshot.time: snapshot for snapshot in snapshots}.values())
    if len(series) < 2:
        raise InputError("an x-t diagram needs a folder with snapshots at several times")
    last, level = series[-1], max(snapshot.max_level for snapshot in series)
    middle = [float(limits.mean()) for limits in last.domain[1 : last.dimensions]]
    figure = Figure(figsize=(8, 0.5 + 3.6 * len(fields)), layout="constrained")
    for panel, name in zip(figure.subplots(len(fields), squeeze=False)[:, 0], fields, strict=True):
        rows = np.array([snapshot.line(name, "x", *middle, level=level) for snapshot in series])
        x, times = last.uniform_centres("x", level), [snapshot.time for snapshot in series]
        norm = colour_scale([rows], name, style)
        shown = panel.pcolormesh(x, times, rows, cmap="RdYlBu_r", norm=norm, rasterized=True)
        figure.colorbar(shown, ax=panel, label=field_label(last, name))
        panel.set(
            xlabel=f"{last.axis_labels[0]} (cm)", ylabel="time (s)", ylim=(times[0], times[-1])
        )
    return figure


def draw_history(history: Mapping[str, Array], columns: Sequence[str], style: Style) -> Figure:
    """By default, the first six columns that change."""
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
        panel.set_title(name, fontsize="medium", loc="right", pad=3)
        panel.set(ylabel=unit, yscale="log" if style.log else "linear")
    panels[-1].set_xlabel("time (s)")
    return figure


def write_movie(
    snapshots: Sequence[Snapshot], draw: Callable[[Snapshot], Figure], target: Path
) -> Path:
    def frame(snapshot: Snapshot) -> Image.Image:
        picture = io.BytesIO()
        draw(snapshot).savefig(picture, format="png")
        return Image.open(picture).convert("RGB")

    first = frame(snapshots[0])
    target.parent.mkdir(parents=True, exist_ok=True)
    first.save(target, save_all=True, append_images=map(frame, snapshots[1:]), duration=150, loop=0)
    return target
