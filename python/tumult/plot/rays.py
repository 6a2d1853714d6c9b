"""The paths of laser rays, over a map or in a panel of their own."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from tumult._core import InputError
from tumult.exact_lasers import LIGHT_SPEED
from tumult.resample import Array
from tumult.snapshot import AXES, Snapshot
from tumult.units import W

SWARM = "laser_rays"


class Rays:
    """The straight pieces of the paths of the beams that are on, or with `aimed` of all beams."""

    def __init__(self, snapshot: Snapshot, aimed: bool = False) -> None:
        if SWARM not in snapshot.swarms:
            raise InputError(
                f"{snapshot.path} holds no rays: they need physics/lasers, and laser/rays_written "
                "above 0"
            )
        points = snapshot.swarm(SWARM)
        places = np.column_stack([points[f"swarm.{axis}"] for axis in AXES])
        # Where a ray passes a periodic boundary, it seems to outrun light.
        reach = 1.5 * LIGHT_SPEED * np.diff(points["time"]) + 1e-9 * np.ptp(snapshot.domain[0])
        joined = np.diff(points["ray"]) == 0
        joined &= np.linalg.norm(np.diff(places, axis=0), axis=1) <= reach
        if not aimed:
            joined &= points["power"][:-1] > 0
        first = np.flatnonzero(joined)
        self.ends: Array = np.stack([places[first], places[first + 1]], axis=1)
        values = points["power_share"] if aimed else points["power"] / W
        self.powers: Array = np.column_stack([values[first], values[first + 1]])
        self.label = "share of a ray's power" if aimed else "beam power along a ray (W)"

    def draw_over(self, panel: Axes, axes: Sequence[int], scale: Normalize) -> LineCollection:
        """They are projected onto these two axes of the mesh."""
        lines = LineCollection(
            list(self.ends[:, :, list(axes)]),
            array=self.powers.mean(axis=1),
            norm=scale,
            cmap="spring_r",
            linewidths=0.7,
            zorder=3,
        )
        panel.add_collection(lines, autolim=False)
        return lines

    def draw_along_x(self, panel: Axes, colour: object) -> None:
        pieces = np.stack([self.ends[:, :, 0], self.powers], axis=2)
        panel.add_collection(LineCollection(list(pieces), colors=[colour], linewidths=1.0))
        panel.autoscale_view()
        panel.set_ylabel(self.label.replace(" along", "\nalong"))


def draw_rays(
    figure: Figure, panels: Sequence[Axes], rays: Sequence[Rays], axes: Sequence[int]
) -> None:
    """One set over each panel, with one scale of colour."""
    highest = max(float(own.powers.max(initial=0)) for own in rays)
    if highest == 0:
        return
    lowest = min(float(own.powers.min(initial=highest)) for own in rays)
    scale = Normalize(min(lowest, 0.9 * highest), highest)
    lines = [own.draw_over(panel, axes, scale) for panel, own in zip(panels, rays, strict=False)]
    figure.colorbar(lines[-1], ax=panels, aspect=30, pad=0.015, label=rays[0].label)
