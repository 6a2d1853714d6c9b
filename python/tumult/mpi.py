"""A script on several ranks."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import TracebackType
from typing import Protocol


class Communicator(Protocol):
    """What Tumult needs of an mpi4py communicator."""

    def py2f(self) -> int: ...
    def Get_size(self) -> int: ...


def rank() -> int:
    """This process's place among the ranks. All ranks make the first call of this or `ranks`."""
    from tumult import _core

    _core.join_ranks()
    return _core.rank()


def ranks() -> int:
    """How many ranks were started."""
    from tumult import _core

    _core.join_ranks()
    return _core.ranks()


@contextmanager
def scratch_folder() -> Iterator[str]:
    """A temporary folder for all ranks. With several it is in the current one, which they share."""
    from tempfile import TemporaryDirectory

    from tumult import _core

    if rank() > 0:
        yield _core.first_text("")
        return
    with TemporaryDirectory(dir="." if ranks() > 1 else None) as folder:
        yield _core.first_text(folder)


def abort_on_uncaught_exceptions() -> None:
    """A rank that exits waits in MPI_Finalize for the others, which may be waiting for it."""
    report = sys.excepthook

    def report_and_abort(
        kind: type[BaseException], error: BaseException, traceback: TracebackType | None
    ) -> None:
        report(kind, error, traceback)
        if "tumult._core" in sys.modules or "mpi4py.MPI" in sys.modules:
            from tumult import _core

            sys.stdout.flush()
            sys.stderr.flush()
            _core.abort_ranks()

    sys.excepthook = report_and_abort
