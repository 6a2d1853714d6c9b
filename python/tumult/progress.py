"""The progress bar of a run on a terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import progress
from rich.console import Console

from tumult._core import Progress


@contextmanager
def progress_bar() -> Iterator[Callable[[Progress], None]]:
    """Yields the solver's `on_progress` callback."""
    bar = progress.Progress(
        progress.BarColumn(bar_width=None),
        progress.TaskProgressColumn(),
        progress.TextColumn("{task.description}"),
        progress.TimeRemainingColumn(compact=True, elapsed_when_finished=True),
        # What a deck prints passes through this console, and must stay as it is.
        console=Console(markup=False, emoji=False, highlight=False),
        auto_refresh=False,  # a drawing thread would interleave with the solver's own output
    )
    task = bar.add_task("", total=1.0)

    def show(state: Progress) -> None:
        status = (
            f"cycle {state.cycle}  t {state.time:.3e}  {state.blocks} blocks  "
            f"{state.zone_cycles_per_second / 1e6:.1f} M zone-cycles/s"
        )
        bar.update(task, completed=state.fraction, description=status)
        bar.start()  # not before the first report, so that warnings about the deck stay above it
        bar.refresh()
        if state.done:
            bar.stop()

    try:
        yield show
    finally:
        if bar.live.is_started:
            bar.stop()
