"""Reads what a run left in its folder."""

import os
import re
from functools import cached_property
from pathlib import Path

import numpy as np

from tumult._core import InputError
from tumult.resample import Array
from tumult.snapshot import Snapshot


class Results:
    """The snapshots and history in a folder. No file is opened until it is needed."""

    def __init__(self, directory: str | os.PathLike[str]) -> None:
        self.directory = Path(directory)

    def __repr__(self) -> str:
        return f"<Results in {self.directory}>"

    @cached_property
    def snapshots(self) -> list[Snapshot]:
        """Every `.phdf` file, in order of time."""
        snapshots = [Snapshot(path) for path in sorted(self.directory.glob("*.phdf"))]
        return sorted(snapshots, key=lambda snapshot: snapshot.time)

    @property
    def series(self) -> dict[str, list[Snapshot]]:
        """The snapshots of each output block, by the stem `<problem_id>.<id>` of their names."""
        series: dict[str, list[Snapshot]] = {}
        for snapshot in self.snapshots:
            series.setdefault(snapshot.path.name.rsplit(".", 2)[0], []).append(snapshot)
        return series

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
        """The columns of the folder's history file, by label."""
        files = sorted(self.directory.glob("*.hst"))
        if not files:
            raise InputError(f"{self.directory} holds no history file (.hst)")
        if len(files) > 1:
            names = ", ".join(file.name for file in files)
            raise InputError(f"{self.directory} holds {names}: give one to read_history")
        return read_history(files[0])


def read_history(path: str | os.PathLike[str]) -> dict[str, Array]:
    """The columns of a `.hst` file by label. If runs appended to one another, the last run's."""
    labels: list[str] = []
    rows: list[list[float]] = []
    with open(path, encoding="utf-8", errors="replace") as lines:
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


def load(path: str | os.PathLike[str]) -> Snapshot | Results:
    """Opens a snapshot or checkpoint as a `Snapshot`, or a run's folder as `Results`."""
    if not os.path.exists(path):
        raise InputError(f"{path}: no such file or folder")
    return Results(path) if os.path.isdir(path) else Snapshot(path)
