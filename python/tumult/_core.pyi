"""The compiled solver."""

from collections.abc import Callable

class InputError(Exception):
    """The input is wrong, or the mesh cannot fit. The command exits with status 2."""

class RunError(Exception):
    """The run failed. The command exits with status 3."""

class Progress:
    cycle: int
    time: float
    dt: float
    fraction: float
    blocks: int
    zone_cycles_per_second: float
    done: bool

class Summary:
    stop_reason: str
    cycles: int
    time: float
    blocks: int
    cells: int
    wall_seconds: float
    zone_cycles_per_second: float
    peak_bytes: int
    initial: dict[str, float]
    final: dict[str, float]
    files: list[str]

def run(
    *,
    deck_file: str = "",
    entries: list[tuple[str, str, str, str, int]] = ...,
    overrides: list[str] = ...,
    directory: str = ".",
    lenient: bool = False,
    restart_file: str = "",
    resume: bool = False,
    wall_limit: str = "",
    layout_ranks: int = 0,
    check_only: bool = False,
    quiet: bool = False,
    on_progress: Callable[[Progress], None] | None = None,
) -> Summary: ...
def rank() -> int: ...
def ranks() -> int: ...
def build_info() -> dict[str, str]: ...
