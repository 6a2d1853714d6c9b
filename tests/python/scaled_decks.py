"""Decks whose values know their dimensions, so that one deck can be written at any scale.

Length and time take one factor, and density and pressure another. Velocities, temperatures,
specific energies and the frequencies of photon groups stay as they are.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np


class Scale(NamedTuple):
    """The two factors, as powers of two, by which scaling rounds nothing."""

    name: str
    length: int
    density: int

    def factor(self, length=0, density=0):
        """For a quantity that goes as these powers of length and density."""
        return 2.0 ** (self.length * length + self.density * density)


ORIGINAL = Scale("original", 0, 0)
MICRONS = Scale("microns", -14, 0)
PARSECS = Scale("parsecs", 62, -80)


@dataclass(frozen=True)
class Scaled:
    """A number or an array, with the powers of length (or time) and density that it goes as."""

    value: object
    length: int = 0
    density: int = 0

    def at(self, scale):
        return np.multiply(self.value, scale.factor(self.length, self.density))


@dataclass(frozen=True)
class Columns:
    """A file that a key names: a heading, then sections that each list their columns."""

    heading: str
    sections: list

    def text(self, scale):
        lines = [self.heading]
        for columns in self.sections:
            rows = np.column_stack([np.ravel(column.at(scale)) for column in columns])
            lines += [" ".join(map(repr, row)) for row in rows.tolist()]
        return "\n".join(lines) + "\n"


def write_deck(keys, scale, path: Path) -> Path:
    """Writes `{"block/key": value}` as a text deck, and beside it the files that it names."""
    blocks = {}
    for name, value in keys.items():
        block, key = name.rsplit("/", 1)
        if isinstance(value, Scaled):
            value = value.at(scale)
        elif isinstance(value, Columns):
            file = path.with_name(f"{scale.name}.{block}.txt")
            file.write_text(value.text(scale))
            value = str(file)
        spelled = ", ".join(map(str, np.ravel(value).tolist()))
        blocks.setdefault(block, [f"<{block}>"]).append(f"{key} = {spelled}")
    path.write_text("\n\n".join("\n".join(lines) for lines in blocks.values()) + "\n")
    return path
