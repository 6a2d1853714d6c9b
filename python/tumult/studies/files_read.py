"""The modules and data that a run's Python code reads, which its deck does not name."""

import hashlib
import json
import os
import site
import sys
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any

LISTING = ".files-read"

_INSTALLED = (sys.prefix, sys.base_prefix, site.getusersitepackages(), Path(__file__).parents[1])


def record(folder: Path, deck: Path) -> None:
    """Lists each file of the user's that this process goes on to read, with its checksum. Of the
    deck itself, only the keys count."""
    seen = {deck.resolve()}
    foreign = [Path(place).resolve() for place in (*_INSTALLED, "/proc", "/sys", folder)]
    listing = (folder / LISTING).resolve()

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event != "open" or isinstance(arguments[0], int):
            return
        path = Path(os.fsdecode(arguments[0])).resolve()
        if path.parent.name == "__pycache__" and path.suffix == ".pyc":
            path = Path(source_from_cache(path))
        if path in seen or any(path.is_relative_to(place) for place in foreign):
            return
        seen.add(path)
        if arguments[2] & os.O_ACCMODE == os.O_RDONLY and path.is_file():
            with listing.open("a") as lines:
                lines.write(json.dumps([str(path), _checksum(path)]) + "\n")

    sys.addaudithook(hook)


def have_changed(folder: Path) -> bool:
    listing = folder / LISTING
    lines = listing.read_text().splitlines() if listing.exists() else []
    return any(_checksum(Path(path)) != checksum for path, checksum in map(json.loads, lines))


def _checksum(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else ""
