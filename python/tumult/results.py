"""Reads what a run left in its folder."""

import os
import re
import warnings
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tumult._core import InputError
from tumult.deck import keys_by_block
from tumult.resample import Array
from tumult.snapshot import Snapshot

_COLUMN_UNITS = {
    r"^(dt|time)$": "s",
    r"^KE$|\.(electron_)?pressure$|\.[a-z_]*energy$": "erg/cm^3",
    r"temperature$": "K",
    r"\.rho(_\d+)?$": "g/cm^3",
    r"\.velocity(_\d)?$": "cm/s",
    r"^ME$|energy|repaired|^vacuum_heat$": "erg",
    r"mass|traces": "g",
    r"momentum": "g*cm/s",
    r"^void_volume$": "cm^3",
    r"^current$": "A",
}

_RECORD = ".record.txt"


class _Record(NamedTuple):
    """What a run's record says of it. Records sort by age. Tumult 0.1.0 wrote no ids."""

    leg: int
    written: float
    run: int
    name: str

    @staticmethod
    def read(path: Path) -> "_Record":
        with open(path, "rb") as file:
            ids = re.search(rb"^# Run (\d+)\s+# Leg (\d+)", file.read(1000), re.MULTILINE)
        run, leg = map(int, ids.groups()) if ids else (0, 0)
        return _Record(leg, path.stat().st_mtime, run, path.name.removesuffix(_RECORD))


class Results:
    """The snapshots and history of a run. No file is opened until it is needed.

    If runs of several names share the folder, this is the one of `name`, or else the latest.
    """

    def __init__(self, directory: str | os.PathLike[str], name: str | None = None) -> None:
        self.directory = Path(directory)
        self._name = name

    def __repr__(self) -> str:
        return f"<Results in {self.directory}>"

    @cached_property
    def _record(self) -> _Record | None:
        """A folder without one is a collection that someone has made, and is taken whole."""
        if self._name is not None:
            return _Record.read(self.directory / f"{self._name}{_RECORD}")
        records = sorted(map(_Record.read, self.directory.glob(f"*{_RECORD}")))
        if len(records) > 1:
            warnings.warn(
                f"{self.directory} holds the runs {', '.join(r.name for r in records)}. This is "
                f"the last; for another, give a path such as {self.directory / records[0].name}",
                stacklevel=1,
            )
        return max(records, default=None)

    @cached_property
    def deck(self) -> dict[str, dict[str, str]]:
        """The keys of each block in the run's record, with the defaults filled in."""
        if self._record is None:
            raise InputError(f"{self.directory} holds no record of a run ({_RECORD})")
        record = self.directory / f"{self._record.name}{_RECORD}"
        return keys_by_block(record.read_text(errors="backslashreplace"))

    def _files(self, suffix: str, later_parts: int) -> list[Path]:
        """Those named `<problem_id>`, so many further parts, and the suffix."""
        return [
            path
            for path in sorted(self.directory.glob(f"*{suffix}"))
            if self._record is None or path.stem.rsplit(".", later_parts)[0] == self._record.name
        ]

    @cached_property
    def snapshots(self) -> list[Snapshot]:
        """The run's `.phdf` files, in order of time."""
        found = sorted(map(Snapshot, self._files(".phdf", 2)), key=lambda each: each.time)
        own = [each for each in found if self._record is None or each.run_id == self._record.run]
        if len(own) < len(found):
            stray = next(each for each in found if each not in own)
            warnings.warn(f"{stray.path} is from another run, and is left out", stacklevel=1)
        return own

    @property
    def series(self) -> dict[str, list[Snapshot]]:
        """Every snapshot in the folder, by the stem `<problem_id>.<id>` of its name."""
        return by_output_block(map(Snapshot, sorted(self.directory.glob("*.phdf"))))

    @property
    def final(self) -> Snapshot:
        """The snapshot of the latest time."""
        if not self.snapshots:
            raise InputError(f"{self.directory} holds no snapshot (.phdf)")
        return self.snapshots[-1]

    def probe(self, name: str, *position: float) -> tuple[Array, Array]:
        """The times of the snapshots that have a field, and its values at a point."""
        values = {s.time: s.probe(name, *position) for s in self.snapshots if name in s}
        if not values:
            raise InputError(f"no snapshot in {self.directory} has the field '{name}'")
        return np.array(list(values)), np.array(list(values.values()))

    @cached_property
    def history(self) -> dict[str, Array]:
        """The columns of the run's history file, by label."""
        files = self._files(".hst", 1)
        if not files:
            raise InputError(f"{self.directory} holds no history file (.hst)")
        if len(files) > 1:
            names = ", ".join(file.name for file in files)
            raise InputError(f"{self.directory} holds {names}: give one to read_history")
        return read_history(files[0])


def by_output_block(snapshots: Iterable[Snapshot]) -> dict[str, list[Snapshot]]:
    """Each list is in order of time, under the stem `<problem_id>.<id>` of its files' names."""
    series: dict[str, list[Snapshot]] = {}
    for snapshot in sorted(snapshots, key=lambda each: each.time):
        series.setdefault(snapshot.path.name.rsplit(".", 2)[0], []).append(snapshot)
    return series


def read_history(path: str | os.PathLike[str]) -> dict[str, Array]:
    """The columns of a `.hst` file by label. If it has several tables, the last one's."""
    labels: list[str] = []
    rows: list[list[float]] = []
    with open(path, encoding="utf-8", errors="backslashreplace") as lines:
        for number, line in enumerate(lines, start=1):
            if line.startswith("#"):
                if found := re.findall(r"\[\d+\]=(\S+)", line):
                    labels, rows = found, []
            elif line.strip() and line.endswith("\n"):  # a killed run may leave half a row
                try:
                    rows.append([float(word) for word, _ in zip(line.split(), labels, strict=True)])
                except ValueError:
                    raise InputError(f"{path}:{number}: expected {len(labels)} numbers") from None
    table = np.array(rows).reshape(len(rows), len(labels))
    return dict(zip(labels, table.T, strict=True))


def unit_of_column(column: str) -> str:
    """Of a history. A count has none."""
    return next((unit for pattern, unit in _COLUMN_UNITS.items() if re.search(pattern, column)), "")


def load(path: str | os.PathLike[str]) -> Snapshot | Results:
    """Opens a snapshot or checkpoint as a `Snapshot`, or a run's folder as `Results`.

    `FOLDER/PROBLEM_ID` picks one of several runs in a folder.
    """
    if not os.path.exists(path) and os.path.exists(f"{path}{_RECORD}"):
        return Results(Path(path).parent, Path(path).name)
    if not os.path.exists(path):
        raise InputError(f"{path}: no such file or folder")
    return Results(path) if os.path.isdir(path) else Snapshot(path)
