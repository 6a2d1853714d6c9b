"""Colour maps and schlieren pictures of a 2D run, or of the mid-plane of a 3D run."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap, LogNorm, Normalize
from matplotlib.figure import Figure

from tumult.plot.profiles import draw_profiles
from tumult.plot.style import Style, colour_scale, field_label, time_label, volume_fractions
from tumult.resample import Array, refine
from tumult.snapshot import AXES, Snapshot

_MOST_CELLS = 4096  # along a side of a map; finer levels are averaged


class Plane:
    """The part of a snapshot that a map shows."""

    def __init__(self, snapshot: Snapshot, style: Style) -> None:
        self.snapshot = snapshot
        self.normal = style.normal if snapshot.dimensions == 3 else "z"
        self.position = float(snapshot.domain[AXES.index(self.normal)].mean())
        self.axes = [index for index, axis in enumerate(AXES) if axis != self.normal]
        (left, right), (bottom, top) = snapshot.domain[self.axes]
        self.mirrored = style.mirror and snapshot.coordinates == "cylindrical" and left == 0
        self.extent = (-right if self.mirrored else left, right, bottom, top)
        affordable = math.floor(math.log2(_MOST_CELLS / snapshot.root_cells[self.axes].max()))
        self.level = max(0, min(snapshot.max_level, affordable))
        self.blocks = np.arange(len(snapshot.levels))
        if snapshot.dimensions == 3:
            self.blocks = snapshot.cut(self.normal, self.position)[0]

    def values(self, name: str, level: int | None = None) -> Array:
        level = self.level if level is None else level
        if self.snapshot.dimensions == 2:
            return self.snapshot.uniform(name, level)
        return self.snapshot.section(name, self.normal, self.position, level)

    def whole(self, image: Array) -> Array:
        """With its other side, if it lies around an axis."""
        return np.hstack([image[:, ::-1], image]) if self.mirrored else image

    def image(self, name: str, style: Style) -> Array:
        return self.whole(self.gradient(name) if style.schlieren else self.values(name))

    def centres(self, level: int) -> list[Array]:
        return [self.snapshot.uniform_centres(AXES[axis], level) for axis in self.axes]

    def boxes(self) -> Array:
        """(blocks, 4): left, right, bottom and top of each block."""
        return np.hstack([self.snapshot.faces[axis][self.blocks][:, [0, -1]] for axis in self.axes])

    def gradient(self, name: str) -> Array:
        """|grad| within the plane, each block on its own level: coarse cells are not steps."""
        x, y = self.centres(self.level)
        result = np.zeros((len(y), len(x)))
        levels = np.minimum(self.snapshot.levels[self.blocks], self.level)
        for level in np.unique(levels):
            slopes = np.gradient(self.values(name, level), *self.centres(level)[::-1])
            size = refine(np.hypot(*slopes), self.level - level)
            for box in self.boxes()[levels == level]:
                place = slice(*np.searchsorted(y, box[2:])), slice(*np.searchsorted(x, box[:2]))
                result[place] = size[place]
        return result


def draw_maps(snapshots: Sequence[Snapshot], fields: Sequence[str], style: Style) -> Figure:
    """For each field, a grid of maps in order of time that share one colour scale."""
    planes = [Plane(snapshot, style) for snapshot in snapshots]
    left, right, bottom, top = planes[0].extent
    aspect = float(np.clip((right - left) / (top - bottom), 0.2, 8))
    # The number of columns that brings the whole grid nearest to a landscape page.
    columns = min(
        range(1, len(planes) + 1),
        key=lambda n: abs(math.log(n * aspect / math.ceil(len(planes) / n) / 1.6)),
    )
    rows = math.ceil(len(planes) / columns)
    width = min(10.5 / columns, 6.5 * aspect / rows)
    size = (columns * width + 1.6, len(fields) * (rows * (width / aspect + 0.3) + 0.5))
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
        label = field_label(snapshots[-1], name)
        label = f"gradient of {label} per cm" if style.schlieren else label
        figure.colorbar(shown, ax=panels, label=label, aspect=30, pad=0.015)
        for unused in panels[len(planes) :]:
            unused.set_axis_off()
    return figure


def draw_materials(snapshot: Snapshot) -> Figure:
    """What fills most of each cell, and the blocks; in 1D, the density and the volume fractions."""
    style, materials = Style(blocks=True), volume_fractions(snapshot)
    if snapshot.dimensions == 1:
        return draw_profiles([snapshot], ["rho"], style)
    if not materials:
        return draw_maps([snapshot], ["rho"], style)
    plane = Plane(snapshot, style)
    main = np.argmax([np.nan_to_num(plane.image(field, style)) for field in materials], axis=0)
    figure = Figure(figsize=(9, 6), layout="compressed")
    panel, count = figure.subplots(), len(materials)
    colours = ListedColormap(colormaps["Set3"](np.arange(count) % 12))
    shown = panel.imshow(
        main, colours, Normalize(-0.5, count - 0.5), origin="lower", extent=plane.extent
    )
    _annotate(panel, plane, style)
    figure.colorbar(shown, ax=panel).set_ticks(range(count), labels=list(materials.values()))
    return figure


def _annotate(panel: Axes, plane: Plane, style: Style) -> None:
    snapshot = plane.snapshot
    if style.blocks:
        corners = plane.boxes()[:, [[0, 2], [1, 2], [1, 3], [0, 3], [0, 2]]]
        panel.add_collection(LineCollection(list(corners), colors="0.35", linewidths=0.25))
    if style.outlines:
        colour = "tab:red" if style.schlieren else "black"
        for field in volume_fractions(snapshot):
            fraction = np.nan_to_num(plane.values(field))
            if fraction.min() < 0.5 < fraction.max():
                x, y = plane.centres(plane.level)
                x = np.append(-x[::-1], x) if plane.mirrored else x
                panel.contour(x, y, plane.whole(fraction), [0.5], colors=colour, linewidths=0.5)
    place = f", {plane.normal} = {plane.position:.3g} cm" if snapshot.dimensions == 3 else ""
    panel.set_title(time_label(snapshot) + place, fontsize="medium", loc="left", pad=3)
    horizontal, vertical = (f"{snapshot.axis_labels[axis]} (cm)" for axis in plane.axes)
    panel.set(xlabel=horizontal, ylabel=vertical, xlim=plane.extent[:2], ylim=plane.extent[2:])
