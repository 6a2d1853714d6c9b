"""No command replaces a file that it did not make.

What Tumult writes carries a mark of its kind. A file is replaced only if it has the mark of the
same kind, or if nothing is lost because it is empty or already holds the same content.
"""

import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, NoReturn

from tumult.text import legible

_MARK_WITHIN = 1024  # bytes from either end of a file


class Kind(NamedTuple):
    noun: str  # completes "it is not ..."
    has_mark: Callable[[Path], bool]
    remedy: str = "choose another name with -o"


def marked_by(mark: str) -> Callable[[Path], bool]:
    """A mark deep inside a file does not count: it belongs to something that the file includes."""

    def has_mark(path: Path) -> bool:
        with path.open("rb") as file:
            head = file.read(_MARK_WITHIN)
            file.seek(max(path.stat().st_size - _MARK_WITHIN, 0))
            return mark.encode() in head or mark.encode() in file.read()

    return has_mark


def require_writable(target: Path, kind: Kind, *same: bytes) -> None:
    """Raises `InputError` unless `write_file` would succeed. Call it before any long work.

    A file without the mark may be replaced if it holds one of the contents in `same`.
    """
    if os.path.isdir(target):
        _refuse(f"{target} is a folder: {kind.remedy}")
    if _is_stream(target):
        return
    path = Path(os.path.realpath(target))
    if os.path.isfile(path):
        if not os.access(path, os.R_OK | os.W_OK):
            _refuse(f"{target} exists and is protected: change its permissions, or {kind.remedy}")
        if not (any(_holds(path, content) for content in (b"", *same)) or kind.has_mark(path)):
            _refuse(f"{target} exists and is not {kind.noun}: move or delete it, or {kind.remedy}")
    folder = next(parent for parent in path.parents if os.path.exists(parent))
    if not (folder.is_dir() and os.access(folder, os.W_OK | os.X_OK)):
        _refuse(f"{target}: {folder} is not a folder that can be written to")


def write_file(target: Path, kind: Kind, content: bytes, *same: bytes) -> Path:
    """Writes under another name and then renames, so that a failure leaves the old file whole."""
    require_writable(target, kind, content, *same)
    if _is_stream(target):
        target.write_bytes(content)
        return target
    path = Path(os.path.realpath(target))  # a link stays a link
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".tumult-{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    except OSError as error:  # the draft's name would mean nothing to the user
        raise OSError(error.errno, error.strerror, legible(target)) from error
    finally:
        draft.unlink(missing_ok=True)
    return target


def _is_stream(target: Path) -> bool:
    """A pipe or a device, such as /dev/stdout, has nothing to lose and must not be renamed over."""
    return os.path.exists(target) and not os.path.isfile(target)


def _holds(path: Path, content: bytes) -> bool:
    return path.stat().st_size == len(content) and path.read_bytes() == content


def _refuse(message: str) -> NoReturn:
    from tumult._core import InputError  # writing a deck does not otherwise load the solver

    raise InputError(legible(message))
