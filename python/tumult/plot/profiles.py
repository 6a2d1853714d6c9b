"""Fields of a 1D run against x."""

from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from tumult._core import InputError
from tumult.plot.rays import Rays
from tumult.plot.style import (
    DPI,
    Style,
    field_label,
    require_positive,
    time_label,
    volume_fractions,
)
from tumult.snapshot import Snapshot


def draw_profiles(
    snapshots: Sequence[Snapshot], fields: Sequence[str], style: Style, rays: Sequence[Rays] = ()
) -> Figure:
    """One panel for each field and for any rays, with a line for each time; then the materials at
    the last time."""
    if style.schlieren:
        raise InputError("a schlieren picture needs a 2D or 3D run")
    last = snapshots[-1]
    materials = volume_fractions(last) if style.outlines else {}
    rays = rays or [Rays(snapshot) for snapshot in snapshots if style.rays]
    rows = len(fields) + bool(rays) + bool(materials)
    figure = Figure(figsize=(8, 0.8 + 1.9 * rows), layout="constrained")
    panels = figure.subplots(rows, sharex=True, squeeze=False)[:, 0]
    colours = colormaps["Blues"](np.linspace(1.0, 0.35, len(snapshots))[::-1])

    for panel, name in zip(panels, fields, strict=False):
        for snapshot, colour in zip(snapshots, colours, strict=True):
            _line(panel, snapshot, name, color=colour, label=time_label(snapshot))
        panel.set_ylabel(field_label(last, name), parse_math=False)
        if scale := style.scales.get(name):
            panel.update_datalim([(0, scale.vmin or 0), (0, scale.vmax or 0)], updatex=False)
        if style.log and not last.full_name(name).startswith("c.c.bulk.velocity"):
            require_positive(last[name], name)
            panel.set_yscale("log", nonpositive="mask")
    for own, colour in zip(rays, colours, strict=False):
        own.draw_along_x(panels[len(fields)], colour)
    panels[0].legend(loc="lower center", bbox_to_anchor=(0.5, 1.0), ncols=3, frameon=False)
    if materials:
        for field, material in materials.items():
            _line(panels[-1], last, field, label=material)
        panels[-1].set_ylabel("volume fraction")
        _name_lines(panels[-1], list(materials.values()), time_label(last))
    if style.blocks:
        edges, (low, high) = last.faces[0][1:, 0], last.domain[0]
        pixels = np.round((edges - low) / (high - low) * figure.get_figwidth() * DPI)
        edges = edges[np.unique(pixels, return_index=True)[1]]
        for panel in panels:
            lines = LineCollection(
                [[(edge, 0), (edge, 1)] for edge in edges],
                colors="0.8",
                linewidths=0.5,
                zorder=0,
                transform=panel.get_xaxis_transform(),
            )
            panel.add_collection(lines, autolim=False)
    panels[-1].set(xlabel=f"{last.axis_labels[0]} (cm)", xlim=last.domain[0])
    return figure


def _name_lines(panel: Axes, names: list[str], title: str) -> None:
    """Matplotlib would leave out a name that starts with "_", and read one with "$" as TeX."""
    legend = panel.legend(panel.lines, ["line"] * len(names), title=title, frameon=False)
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set(text=name, parse_math=False)


def _line(panel: Axes, snapshot: Snapshot, name: str, label: str, color: object = None) -> None:
    """Each cell is drawn once, at its own centre, whatever its level."""
    x = snapshot.centres[0].ravel()
    panel.plot(x, snapshot.scalar(name).ravel(), linewidth=1.2, label=label, color=color)
