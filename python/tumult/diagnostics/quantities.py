"""Quantities of a run as the command line names them, such as `shock_speed@2ns`."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tumult._core import InputError
from tumult.curve import TIME, Curve, Quantity
from tumult.diagnostics import shocks, surfaces
from tumult.diagnostics.sightline import DEFAULT_LINE, Line, snapshots_with, times_of
from tumult.readable import parse_quantity, readable
from tumult.results import Results, unit_of_column
from tumult.snapshot import Snapshot
from tumult.text import legible

_OF_FIELDS: dict[str, Callable[[Snapshot, str], float]] = {
    "max": lambda snapshot, name: float(np.nanmax(snapshot.scalar(name))),
    "min": lambda snapshot, name: float(np.nanmin(snapshot.scalar(name))),
    "integral": Snapshot.integral,
}
# How many words may follow each kind, after colons.
_KINDS = {
    **dict.fromkeys(("shock_position", "shock_speed"), (0, 0)),
    **dict.fromkeys(("breakout", "arrival", "history", *_OF_FIELDS), (1, 1)),
    **{"areal_density": (0, 1), "velocimeter": (0, 2), "probe": (2, 2)},
}
_UNSEEN = {
    **dict.fromkeys(
        ("shock_position", "shock_speed"),
        "the shock is then still forming, or has broken out or died",
    ),
    **dict.fromkeys(
        ("breakout", "arrival"),
        "it needs two snapshots in which a formed shock nears that place. Run for longer, "
        "write snapshots more often, or refine the mesh",
    ),
    "velocimeter": "no reflecting surface is then on the line of sight, inside the mesh",
}
_FORMS = (
    "shock_position, shock_speed, breakout:MATERIAL, arrival:POSITION, areal_density[:MATERIAL], "
    "velocimeter[:WINDOWS[:PRESSURE]], max:FIELD, min:FIELD, integral:FIELD, probe:FIELD:POINT "
    "and history:COLUMN, each with an optional @TIME or @peak"
)


@dataclass
class Observable:
    """A curve in time, or one number. `@TIME` or `@peak` picks a number from a curve."""

    text: str
    line: Line = DEFAULT_LINE
    shock: dict[str, Any] = field(default_factory=dict)  # further arguments of the shock's search

    def __post_init__(self) -> None:
        name, _, self._when = self.text.replace("::", "\0").partition("@")
        kind, *self._words = (word.replace("\0", "::").strip() for word in name.split(":"))
        self._kind = kind.lower()
        least, most = _KINDS.get(self._kind, (1, 0))
        if not least <= len(self._words) <= most:
            raise InputError(f"'{self.text}' is no quantity; there are {_FORMS}")
        if self._when and self._kind in ("breakout", "arrival"):
            raise InputError(f"{self._kind} is a time itself, and takes no @")
        self._time = None if self._when in ("", "peak") else parse_quantity(self._when, "s")

    @property
    def is_number(self) -> bool:
        return bool(self._when) or self._kind in ("breakout", "arrival")

    def value(self, run: Results) -> tuple[float, Quantity]:
        """A curve gives its last value, unless the text picks another. NaN comes with a warning."""
        value, quantity = self._value(run)
        if np.isnan(value):
            cause = _UNSEEN.get(self._kind, "the run has no record of it then")
            text = f"warning: {self.text} has no value in {run.directory}: {cause}"
            print(legible(text), file=sys.stderr)
        return value, quantity

    def _value(self, run: Results) -> tuple[float, Quantity]:
        if self._kind == "breakout":
            number = run.final.material_number(self._words[0])
            times = list(shocks.breakout_times(run, self.line, **self.shock).values())
            return times[number], Quantity(f"breakout from {self._words[0]}", "s")
        if self._kind == "arrival":
            place = parse_quantity(self._words[0], "cm")
            time = shocks.arrival_time(run, place, self.line, **self.shock)
            return time, Quantity(f"arrival at {self._words[0]}", "s")
        curve = self.curve(run)
        name, unit = curve.y_is
        if self._when == "peak":
            return float(np.fmax.reduce(curve.y)), Quantity(f"peak {name}", unit)
        if self._time is None:
            return float(curve.y[-1]), Quantity(f"final {name}", unit)
        if self._time > curve.x[-1] * (1 + 1e-9):
            raise InputError(f"{self.text}: {run.directory} ends at {readable(curve.x[-1], 's')}")
        value = np.interp(self._time, curve.x, curve.y, left=np.nan)
        return float(value), Quantity(f"{name} at {self._when}", unit)

    def curve(self, run: Results) -> Curve:
        kind, words = self._kind, self._words
        if kind == "shock_position":
            return shocks.shock_position(run, self.line, **self.shock)
        if kind == "shock_speed":
            return shocks.shock_speed(run, self.line, **self.shock)
        if kind == "areal_density":
            return surfaces.areal_density(run, self.line, material=words[0] if words else None)
        if kind == "velocimeter":
            return surfaces.velocimeter(
                run,
                self.line,
                windows=[name.strip() for name in "".join(words[:1]).split(",") if name],
                reflects_above=parse_quantity(words[1], "erg/cm^3") if words[1:] else np.inf,
                direction=self.shock.get("direction", 0),
            )
        if kind == "history":
            if words[0] not in run.history:
                raise InputError(f"the history has no '{words[0]}', but {', '.join(run.history)}")
            quantity = Quantity(words[0], unit_of_column(words[0]))
            return Curve(run.history["time"], run.history[words[0]], TIME, quantity)
        return self._of_field(run, "rho" if words[0] == "density" else words[0])

    def _of_field(self, run: Results, name: str) -> Curve:
        snapshots = snapshots_with(run, [name], f"'{self.text}'")
        unit = snapshots[0].units(name)
        if self._kind == "probe":
            point = [parse_quantity(word, "cm") for word in self._words[1].split(",")]
            values = [snapshot.probe(name, *point) for snapshot in snapshots]
            quantity = Quantity(f"{name} at {self._words[1]}", unit)
        else:
            values = [_OF_FIELDS[self._kind](snapshot, name) for snapshot in snapshots]
            unit = f"{unit}*cm**3" if self._kind == "integral" and unit else unit
            quantity = Quantity(f"{self._kind} {name}", unit)
        return Curve(times_of(snapshots), np.array(values), TIME, quantity)
