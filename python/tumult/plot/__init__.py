"""Pictures of snapshots: profiles in 1D, maps in 2D, and maps of the mid-plane in 3D."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from tumult._core import InputError
from tumult.plot.maps import draw_maps
from tumult.plot.profiles import draw_profiles
from tumult.plot.style import Style, save
from tumult.results import Results, load
from tumult.snapshot import Snapshot

__all__ = ["Style", "draw", "plot"]

_USUAL_FIELDS = ("rho", "velocity_0", "pressure", "temperature")
_DEFAULT_STYLE = Style()


def draw(
    source: Snapshot | Results,
    fields: Sequence[str] = (),
    style: Style = _DEFAULT_STYLE,
    frames: int = 6,
) -> Figure:
    """A figure of one snapshot, or of up to `frames` snapshots spread over a run."""
    snapshots = [source] if isinstance(source, Snapshot) else _frames(source, fields, frames)
    last = snapshots[-1]
    usual = [name for name in _USUAL_FIELDS if name in last] or last.fields[:1]
    if not usual:
        raise InputError(f"{last.path} holds no field")
    if last.dimensions == 1:
        return draw_profiles(snapshots, fields or usual, style)
    return draw_maps(snapshots, fields or usual[:1], style)


def plot(
    path: str | os.PathLike[str],
    output: str | os.PathLike[str] | None = None,
    fields: Sequence[str] = (),
    style: Style = _DEFAULT_STYLE,
    frames: int = 6,
) -> Path:
    """Draws a snapshot or a folder to `output`, by default `path` + ".png", and returns that."""
    target = Path(output or f"{Path(path).resolve()}.png")
    return save(lambda: draw(load(path), fields, style, frames), target)


def _frames(results: Results, fields: Sequence[str], count: int) -> list[Snapshot]:
    """Snapshots evenly spread over the longest series that has the fields, ending with its last."""
    if not results.snapshots:
        raise InputError(f"{results.directory} holds no snapshot (.phdf)")
    series = max(
        results.series.values(),
        key=lambda series: (all(name in series[-1] for name in fields or ["rho"]), len(series)),
    )
    picks = np.linspace(len(series) - 1, 0, min(count, len(series))).round().astype(int)
    return [series[pick] for pick in picks[::-1]]
