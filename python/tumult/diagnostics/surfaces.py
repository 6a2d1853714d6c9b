"""What lies along a line of sight: the velocity of the first surface, and the areal density."""

import math
from collections.abc import Sequence

import numpy as np

from tumult._core import InputError
from tumult.curve import TIME, Curve, Quantity
from tumult.diagnostics import shocks
from tumult.diagnostics.sightline import (
    DEFAULT_LINE,
    PARTIAL_DENSITY,
    VOLUME_FRACTION,
    Line,
    Profile,
    Run,
    last_edge,
    snapshots_with,
    times_of,
)
from tumult.snapshot import Snapshot

_THIN = 0.01  # g/cm^3; ten times the density of air


def areal_density(
    run: Run, line: Line = DEFAULT_LINE, *, material: str | int | None = None
) -> Curve:
    """The integral of the density along the line, against time. In a sphere it is rho R."""
    field = "c.c.bulk.rho" if material is None else PARTIAL_DENSITY
    snapshots = snapshots_with(run, [field], "an areal density")
    numbers = [] if material is None else [snapshots[0].material_number(material)]

    def along(snapshot: Snapshot) -> float:
        parts = [line.of_material(snapshot, field, number) for number in numbers]
        parts = parts or [line.profile(snapshot, field)]
        return sum(float(rho @ np.diff(faces)) for faces, rho in parts)

    name = "areal density" if material is None else f"areal density of {material}"
    values = np.array([along(snapshot) for snapshot in snapshots])
    return Curve(times_of(snapshots), values, TIME, Quantity(name, "g/cm^2"))


def velocimeter(
    run: Run,
    line: Line = DEFAULT_LINE,
    *,
    windows: Sequence[str | int] | str | int = (),
    reflects_above: float = math.inf,
    direction: int = 0,
) -> Curve:
    """The velocity of the first reflecting surface towards an instrument that faces the shock.

    The instrument sees through the `windows`, and through void and materials that start as thin
    gases. A shock in them reflects if the pressure behind it exceeds `reflects_above`. Velocities
    are true ones, as after the correction for a window's refractive index. A surface beyond the
    side of the mesh is known only while it is at rest.
    """
    fields = (*shocks.FIELDS, VOLUME_FRACTION)
    snapshots = snapshots_with(run, fields, "a velocimeter")
    first = snapshots[0]
    names = [windows] if isinstance(windows, str | int) else windows
    clear = {first.material_number(name) for name in names}
    density, opaque = first.scalar("rho"), []
    for number in set(range(len(first.materials))) - clear:
        share = first[f"{VOLUME_FRACTION}_{number}"].reshape(len(density), -1, *density.shape[1:])
        if (density[share.sum(axis=1) > 0.99] > _THIN).any():
            opaque.append(number)
    if not opaque:
        raise InputError("a velocimeter needs a surface, but every material is a window or a gas")

    track = shocks.follow(snapshots, line, direction, shocks.LEAST_JUMP)
    way, seen = track.direction, shocks.speeds_of(track)
    for n, snapshot in enumerate(snapshots):
        parts = [line.of_material(snapshot, VOLUME_FRACTION, number) for number in opaque]
        solid = Profile(parts[0].faces, np.sum([part.values for part in parts], axis=0))
        surface, cell = last_edge(solid.facing(way))
        if track.pressures[n] > reflects_above and not track.positions[n] < surface:
            continue
        velocities = way * line.velocity(snapshot).facing(way).values
        is_outside = (
            cell == len(velocities) - 1 and abs(velocities[-1]) > 1e-3 * abs(velocities).max()
        )
        seen[n] = np.nan if cell < 0 or is_outside else velocities[cell]
    return Curve(track.times, seen, TIME, Quantity("surface velocity", "cm/s"))
