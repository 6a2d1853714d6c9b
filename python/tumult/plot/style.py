"""Options and labels that all kinds of picture share."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np
from matplotlib.colors import LogNorm, Normalize, PowerNorm

from tumult._core import InputError
from tumult.resample import Array
from tumult.snapshot import Snapshot

DPI = 150  # pixels to the inch of a saved picture


@dataclass(frozen=True)
class Style:
    log: bool = False  # logarithmic scale
    schlieren: bool = False  # maps show the size of the gradient, in grey
    blocks: bool = False  # edges of the blocks
    outlines: bool = True  # where each material fills half of the volume
    normal: str = "z"  # axis normal to the plane that is drawn in 3D
    mirror: bool = True  # a map in r and z shows both sides of the axis
    scales: Mapping[str, Normalize] = field(default_factory=dict)  # by field, if not its own range
    position: float | None = None  # of the plane along its normal, if not in the middle
    rays: bool = False  # the paths of laser rays


def typeset(units: str) -> str:
    """Files spell units for yt: "g*cm**2" is printed "g cm²"."""
    raised = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
    return re.sub(r"\*\*(-?\d+)", lambda power: power[1].translate(raised), units).replace("*", " ")


def field_label(snapshot: Snapshot, name: str) -> str:
    """Such as "density (g/cm³)"."""
    short = snapshot.full_name(name).removeprefix("c.c.bulk.")
    plain = {f"velocity_{i}": f"{axis} velocity" for i, axis in enumerate(snapshot.axis_labels)}
    text, units = (plain | {"rho": "density"}).get(short, short), snapshot.units(name)
    return text if units in ("", "1") else f"{text} ({typeset(units)})"


def time_label(snapshot: Snapshot) -> str:
    return f"t = {snapshot.time:.3g} s"


def volume_fractions(snapshot: Snapshot) -> dict[str, str]:
    """The volume-fraction field of each material by its name; none for a lone material."""
    fields = {
        f"c.c.mat.volume_fraction_{number}": name or f"material {number}"
        for number, name in enumerate(snapshot.materials)
    }
    return {f: name for f, name in fields.items() if f in snapshot and len(fields) > 1}


def require_positive(values: Array, name: str) -> None:
    if not (values > 0).any():
        raise InputError(f"{name} is nowhere positive, so it has no logarithmic scale")


def _extremes(values: Array) -> Array:
    """The lowest, the lowest positive and the highest finite value, which set any colour scale."""
    finite = values[np.isfinite(values)]
    if not finite.size:
        return finite
    return np.array(
        [finite.min(), finite.min(where=finite > 0, initial=finite.max()), finite.max()]
    )


def colour_scale(images: Iterable[Array], name: str, style: Style) -> Normalize:
    values = np.concatenate([_extremes(image) for image in images])
    if style.log:
        require_positive(values, name)
        return LogNorm(max(values[values > 0].min(), 1e-12 * values.max()), values.max())
    if style.schlieren and values.any():
        # Interfaces saturate and the scale is stretched near zero, so that weak waves show.
        return PowerNorm(0.5, 0.0, 0.25 * values.max())
    return Normalize(values.min(), values.max()) if values.size else Normalize(0.0, 1.0)
