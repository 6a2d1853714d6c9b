"""Columns of a history against time."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from tumult._core import InputError
from tumult.curve import TIME, Curve, Quantity
from tumult.plot.curves import Panel, draw_panels, line_colours
from tumult.plot.scales import ROUNDING
from tumult.plot.style import Style
from tumult.resample import Array
from tumult.results import unit_of_column
from tumult.snapshot import AXES, material_number
from tumult.text import legible

_NAMES = {"dt": "time step", "nbtotal": "blocks", "KE": "kinetic energy", "ME": "magnetic energy"}
_NAMES |= {"mass": "total mass"}
_OF_MATERIAL = re.compile(r"material_(mass|internal_energy|traces)(?:_sums)?_(\d+)")
_BOOKKEEPING = re.compile(r"^(time|dt|cycle|nbtotal)$")
_REPAIRS = re.compile(r"traces|floor|repair")
_MOST_PANELS = 5


class History(NamedTuple):
    label: str
    columns: Mapping[str, Array]
    materials: Sequence[str] = ()
    axes: Sequence[str] = AXES


def draw_history(history: Mapping[str, Array], columns: Sequence[str], style: Style) -> Figure:
    return compare_histories([History("".join(style.labels[:1]), history)], columns, style)


def compare_histories(runs: Sequence[History], columns: Sequence[str], style: Style) -> Figure:
    """A panel for each column. In a lone run, the materials share the panel of a quantity."""
    style.refuse("a history", "rays", "along")
    runs = [r._replace(columns={legible(n): q for n, q in r.columns.items()}) for r in runs]
    if not all(len(run.columns.get("time", ())) for run in runs):
        raise InputError("the history holds no rows")
    curves: dict[tuple[Quantity, bool], list[Curve]] = {}
    for name in dict.fromkeys(map(legible, columns)) or _telling(runs):
        for run in runs:
            column = _column(run, name)
            quantity, material = _quantity(column, run)
            if run.label and material:
                quantity = quantity._replace(name=f"{quantity.name} of {material}")
            curve = Curve(
                run.columns["time"], run.columns[column], TIME, quantity, run.label or material
            )
            curves.setdefault((quantity, bool(material)), []).append(curve)
    shown = list(curves.values())[: None if columns else _MOST_PANELS]
    colours = line_colours(
        list(dict.fromkeys(c.label for own in shown for c in own if c.label)), style
    )
    colours[""] = "0.15" if colours else line_colours([""], style)[""]
    panels = [Panel(own[0].y_is, own, colours, style.log) for own in shown]
    return draw_panels(panels, TIME, style, len(runs), dashed=len(runs) > 1)


def _column(run: History, name: str) -> str:
    """Such as "material_mass_sums_1" for "copper:mass"."""
    material, colon, short = name.rpartition(":")
    if colon and name not in run.columns:
        number = material_number(run.materials, material)
        name = f"material_{short}{'' if short == 'traces' else '_sums'}_{number}"
    if name not in run.columns:
        whose = f" of {run.label}" if run.label else ""
        raise InputError(
            f"the history{whose} has no column '{name}'; it has {', '.join(run.columns)}"
        )
    return name


def _quantity(column: str, run: History) -> tuple[Quantity, str]:
    """With the name of the material, if the column has one."""
    unit = unit_of_column(column)
    if parts := _OF_MATERIAL.fullmatch(column):
        label = run.materials[int(parts[2])] if run.materials else f"material {parts[2]}"
        return Quantity(parts[1].replace("_", " "), unit), label
    if parts := re.fullmatch(r"momentum_([012])", column):
        return Quantity(f"{run.axes[int(parts[1])]} momentum", unit), ""
    name = column.replace("c.c.bulk.", "")
    is_plain = re.fullmatch(r"[a-z][\w.]*", name)
    return Quantity(_NAMES.get(name, re.sub("[_.]", " ", name) if is_plain else name), unit), ""


def _telling(runs: Sequence[History]) -> list[str]:
    """The columns that change by more than rounding. Counters and repairs come in only if there
    is nothing else."""
    shared = [name for name in runs[0].columns if all(name in run.columns for run in runs)]
    changing = [
        n for n in shared if not _BOOKKEEPING.match(n) and any(_changes(r, n) for r in runs)
    ]
    physical = [n for n in changing if _quantity(n, runs[0])[0].unit and not _REPAIRS.search(n)]
    return physical or changing or ["dt"]


def _changes(run: History, name: str) -> bool:
    def size(column: str) -> float:
        return float(np.nanmax(abs(run.columns.get(column, np.zeros(1))), initial=0))

    scale = size(name)
    if name.startswith("momentum_"):  # where it cancels, only its rounding is left
        energy = max((size(column) for column in run.columns if "energy" in column), default=0)
        scale = max(*(size(f"momentum_{n}") for n in range(3)), (size("mass") * energy) ** 0.5)
    values = run.columns[name][np.isfinite(run.columns[name])]
    return bool(values.size and np.ptp(values) > 100 * ROUNDING * scale)
