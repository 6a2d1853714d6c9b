"""Colour maps and schlieren pictures of a 2D run, or of the mid-plane of a 3D run."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from contourpy import contour_generator
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.colors import ListedColormap, LogNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.path import Path

from tumult.plot.plane import PAGE, Plane
from tumult.plot.profiles import draw_profiles
from tumult.plot.rays import SWARM, Rays, draw_rays
from tumult.plot.style import Style, colour_scale, field_label, time_label, volume_fractions
from tumult.resample import Array
from tumult.snapshot import AXES, Snapshot


def draw_maps(snapshots: Sequence[Snapshot], fields: Sequence[str], style: Style) -> Figure:
    """For each field, a grid of maps in order of time that share one colour scale."""
    left, right, bottom, top = Plane(snapshots[0], style).extent
    aspect = float(np.clip((right - left) / (top - bottom), 0.2, 8))
    # The number of columns that brings the whole grid nearest to a landscape page.
    columns = min(
        range(1, len(snapshots) + 1),
        key=lambda n: abs(math.log(n * aspect / math.ceil(len(snapshots) / n) / 1.6)),
    )
    rows = math.ceil(len(snapshots) / columns)
    width = min(PAGE[0] / columns, PAGE[1] * aspect / rows)
    planes = [Plane(snapshot, style, (width, width / aspect)) for snapshot in snapshots]
    rays = [Rays(snapshot) for snapshot in snapshots if style.rays]
    size = (
        columns * width + (2.6 if rays else 1.6),
        len(fields) * (rows * (width / aspect + 0.3) + 0.5),
    )
    figure = Figure(figsize=size, layout="compressed")
    grid = figure.subplots(len(fields) * rows, columns, sharex=True, sharey=True, squeeze=False)

    for name, panels in zip(fields, grid.reshape(len(fields), -1), strict=True):
        images = [plane.image(name, style) for plane in planes]
        norm = style.scales.get(name) or colour_scale(images, name, style)
        colours = colormaps["Greys" if style.schlieren else "RdYlBu_r"]
        if isinstance(norm, LogNorm):  # zero lies below any such scale
            colours = colours.with_extremes(bad=colours(0.0))
        for at, (panel, plane, image) in enumerate(zip(panels, planes, images, strict=False)):
            shown = panel.imshow(image, colours, norm, origin="lower", extent=plane.extent)
            _annotate(panel, plane, style)
            horizontal = panel.get_xlabel()
            panel.label_outer()
            if at + columns >= len(planes):  # the lowest of its column, in a row that may be short
                panel.set_xlabel(horizontal)
                panel.tick_params(labelbottom=True)
        if rays:
            draw_rays(figure, list(panels), rays, planes[0].axes)
        label = field_label(snapshots[-1], name)
        label = f"gradient of {label} per cm" if style.schlieren else label
        figure.colorbar(shown, ax=panels, aspect=30, pad=0.015).set_label(label, parse_math=False)
        for unused in panels[len(planes) :]:
            unused.set_axis_off()
    return figure


def draw_materials(snapshot: Snapshot) -> Figure:
    """What fills most of each cell, the blocks and any beams; in 1D, the density and the volume
    fractions."""
    style, materials = Style(blocks=True), volume_fractions(snapshot)
    beams = [Rays(snapshot, aimed=True)] if SWARM in snapshot.swarms else []
    if snapshot.dimensions == 1:
        return draw_profiles([snapshot], ["rho"], style, beams)
    if beams and snapshot.dimensions == 3 and beams[0].ends.size:  # look across the beams
        style = replace(style, normal=AXES[np.ptp(beams[0].ends, axis=(0, 1)).argmin()])
    figure = _draw_main(snapshot, style) if materials else draw_maps([snapshot], ["rho"], style)
    if beams:
        draw_rays(figure, figure.axes[:1], beams, Plane(snapshot, style).axes)
    return figure


def _draw_main(snapshot: Snapshot, style: Style) -> Figure:
    size, materials = (9, 6), volume_fractions(snapshot)
    plane = Plane(snapshot, style, size)
    fractions = map(plane.fraction, materials)
    most = next(fractions)
    main = np.zeros(most.shape, dtype=np.int32)
    for number, fraction in enumerate(fractions, start=1):
        main[fraction > most] = number
        np.maximum(most, fraction, out=most)
    figure = Figure(figsize=size, layout="compressed")
    panel, count = figure.subplots(), len(materials)
    colours = ListedColormap(colormaps["Set3"](np.arange(count) % 12))
    shown = panel.imshow(
        main, colours, Normalize(-0.5, count - 0.5), origin="lower", extent=plane.extent
    )
    _annotate(panel, plane, style)
    key = figure.colorbar(shown, ax=panel)
    key.set_ticks(range(count), labels=list(materials.values()), parse_math=False)
    return figure


def _outline(plane: Plane, fraction: Array, colour: str) -> PathCollection:
    """Only the lines are kept: matplotlib's own contours would each hold on to three images."""
    x, y = plane.centres(plane.level)
    x = np.append(-x[::-1], x) if plane.mirrored else x
    lines = contour_generator(x, y, fraction, line_type="Separate").lines(0.5)
    path = Path.make_compound_path(*(Path(np.asarray(line)) for line in lines))
    return PathCollection([path], facecolors="none", edgecolors=colour, linewidths=0.5, zorder=2)


def _annotate(panel: Axes, plane: Plane, style: Style) -> None:
    snapshot = plane.snapshot
    if style.blocks:
        corners = plane.boxes()[:, [[0, 2], [1, 2], [1, 3], [0, 3], [0, 2]]]
        panel.add_collection(LineCollection(list(corners), colors="0.35", linewidths=0.25))
    if style.outlines:
        colour = "tab:red" if style.schlieren else "black"
        for field in volume_fractions(snapshot):
            fraction = plane.fraction(field)
            if fraction.min() < 0.5 < fraction.max():
                panel.add_collection(_outline(plane, fraction, colour))
    place = f", {plane.normal} = {plane.position:.3g} cm" if snapshot.dimensions == 3 else ""
    panel.set_title(time_label(snapshot) + place, fontsize="medium", loc="left", pad=3)
    horizontal, vertical = (f"{snapshot.axis_labels[axis]} (cm)" for axis in plane.axes)
    panel.set(xlabel=horizontal, ylabel=vertical, xlim=plane.extent[:2], ylim=plane.extent[2:])
