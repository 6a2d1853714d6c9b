"""Hands a deck to the solver."""

import os
import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from tumult import _core
from tumult.classes import class_loader
from tumult.deck import Deck, Entry, format_value
from tumult.script import entries_of_script

EXAMPLES = Path(__file__).parent / "examples"


def example_path(name: str) -> Path:
    """The deck of a shipped example, such as "sod"."""
    decks = {deck.stem: deck for deck in EXAMPLES.iterdir() if deck.suffix in (".rin", ".py")}
    if name not in decks:
        raise _core.InputError(f"no example '{name}'; there are {', '.join(sorted(decks))}")
    return decks[name]


def run(
    deck: str | os.PathLike[str] | Deck | None = None,
    overrides: Mapping[str, object] | Iterable[str] = (),
    *,
    directory: str | os.PathLike[str] = ".",
    lenient: bool = False,
    restart_file: str | os.PathLike[str] = "",
    resume: bool = False,
    wall_limit: str = "",
    layout_ranks: int = 0,
    watchdog: int = 0,
    analyse: bool = False,
    check_only: bool = False,
    quiet: bool = False,
    profile: bool = False,
    warn: bool = True,
    on_progress: "Callable[[_core.Progress], None] | None" = None,
) -> _core.Summary:
    """Runs a deck and returns the summary of the run.

    `deck` is a text deck, a `.py` deck or `tumult.input` itself; with `restart_file` it may be
    left out. `overrides` is `{"block/key": value}` or `["block/key=value"]`. The other arguments
    are the options of `tumult run`. Raises `InputError` or `RunError`.
    """
    deck_file = ""
    entries: list[Entry] = []
    if isinstance(deck, Deck):
        entries = deck.entries()
    elif deck is not None and Path(deck).suffix == ".py":
        entries = entries_of_script(Path(deck))
    elif deck is not None:
        deck_file = os.fspath(deck)
    if not (deck_file or entries or restart_file):
        raise _core.InputError("nothing to run: give a deck, or a checkpoint to restart from")

    if isinstance(overrides, Mapping):
        overrides = [f"{key}={format_value(value)}" for key, value in overrides.items()]
    elif isinstance(overrides, str):
        overrides = [overrides]

    sys.stdout.flush()  # what the deck printed belongs before the solver's own lines
    with class_loader() as load_class:
        return _core.run(
            deck_file=deck_file,
            entries=[*entries],
            overrides=list(overrides),
            directory=os.fspath(directory),
            lenient=lenient,
            restart_file=os.fspath(restart_file),
            resume=resume,
            wall_limit=wall_limit,
            layout_ranks=layout_ranks,
            watchdog=watchdog,
            analyse=analyse,
            check_only=check_only,
            quiet=quiet,
            profile=profile,
            warn=warn,
            on_progress=on_progress,
            load_class=load_class,
        )
