"""Runs a Python deck and takes the keys that it declares."""

import runpy
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tumult._core import InputError
from tumult.deck import Entry, input


def entries_of_script(path: Path) -> list[Entry]:
    """Runs `path` as `python path` would. Whatever goes wrong in it is an `InputError`."""
    if not path.is_file():
        raise InputError(f"{path}: no such deck")
    with input.collecting(), as_main_script(path):
        try:
            runpy.run_path(str(path), run_name="__main__")
        except SystemExit as stop:
            if stop.code not in (None, 0):
                raise InputError(f"{place_of(stop, path)}: the deck exited: {stop.code}") from stop
        except SyntaxError as error:
            raise InputError(
                f"{error.filename}:{error.lineno}: SyntaxError: {error.msg}"
            ) from error
        except Exception as error:
            raise InputError(f"{place_of(error, path)}: {type(error).__name__}: {error}") from error
        entries = input.entries()
    if not entries:
        raise InputError(f"{path}: the script declares no block: it never calls riot.input")
    return entries


@contextmanager
def as_main_script(path: Path) -> Iterator[None]:
    folder = path.resolve().parent
    argv, search_path, modules = sys.argv, list(sys.path), set(sys.modules)
    sys.argv = [str(path)]
    sys.path.insert(0, str(folder))
    try:
        yield
    finally:
        sys.argv, sys.path[:] = argv, search_path
        # The deck's own modules may declare keys on import, so the next deck must import them anew.
        for name in set(sys.modules) - modules:
            file = getattr(sys.modules[name], "__file__", None)
            if name != "riot" and file and _belongs_to(folder, name, Path(file)):
                del sys.modules[name]


def _belongs_to(folder: Path, module: str, file: Path) -> bool:
    top = module.partition(".")[0]
    return file == folder / f"{top}.py" or file.is_relative_to(folder / top)


def place_of(error: BaseException, path: Path) -> str:
    """`file:line` of the innermost frame in the deck or a module beside it, not in a library."""
    folder = path.resolve().parent
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        file = Path(frame.filename)
        if file.is_file() and file.resolve().parent == folder:
            return f"{frame.filename}:{frame.lineno}"
    return str(path)
