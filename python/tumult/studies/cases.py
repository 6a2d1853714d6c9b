"""Makes the runs of a study side by side, each in its own folder, and skips those that are done."""

import hashlib
import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from queue import SimpleQueue

from tumult import _core
from tumult._core import InputError
from tumult.classes import find_script
from tumult.deck import Deck, format_value, input
from tumult.overwrite import Kind, marked_by, write_file
from tumult.script import entries_of_script
from tumult.studies import files_read
from tumult.text import legible, stored_bytes

DeckSource = str | os.PathLike[str] | Deck

_MARK = "# A study of Tumult's wrote this deck, and replaces it if this line stays."
_DECK = Kind("a deck that a study wrote", marked_by(_MARK), "choose another folder")
_ENTRY = re.compile(r"(\w*)[ \t]*=[ \t]*([^#\r\n]*)")


@dataclass
class Case:
    """One run. Its `facts` are empty unless it reached its end."""

    label: str
    overrides: dict[str, str]
    folder: Path
    facts: dict[str, float] = field(default_factory=dict)
    failure: str = ""

    @property
    def log(self) -> Path:
        return self.folder / "tumult.log"


def folder_name(values: Mapping[str, object]) -> str:
    """It depends only on the case's own values, so that a scan can be extended."""
    whole = ",".join(f"{key}={format_value(value)}" for key, value in values.items())
    short = ",".join(f"{key.rpartition('/')[2]}={_brief(value)}" for key, value in values.items())
    digest = hashlib.sha256(stored_bytes(whole)).hexdigest()[:6]
    return f"{re.sub(r'[^A-Za-z0-9=,.+_-]', '_', short)[:80]}-{digest}"


def _brief(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else format_value(value)


def _named_files(inputs: str) -> Iterator[Path]:
    """The files that a deck's text names. The script of a class may be named as a module."""
    entries = _ENTRY.findall(inputs)
    lists = [value for key, value in entries if key == "python_path"]
    folders = [folder.strip() for listed in lists for folder in listed.split(",")]
    for key, value in entries:
        if os.path.isfile(value.strip()):
            yield Path(value.strip())
            if key == "laser_file":
                yield from _files_beside(Path(value.strip()))
        elif key == "file":
            with suppress(InputError):  # the run itself reports a script that is missing
                yield find_script(value.strip(), folders)


def _files_beside(deck: Path) -> Iterator[Path]:
    entries = _ENTRY.findall(deck.read_text(errors="surrogateescape"))
    return (deck.parent / v.strip() for _, v in entries if os.path.isfile(deck.parent / v.strip()))


class Study:
    """A deck and the machine that runs it. Without `jobs`, every core or GPU gets work."""

    def __init__(self, deck: DeckSource, directory: Path, jobs: int | None, quiet: bool) -> None:
        if input.is_collecting:
            raise InputError('a deck starts a study: put that under `if __name__ == "__main__"`')
        if _core.ranks() > 1 or "OMPI_COMM_WORLD_SIZE" in os.environ or "PMI_SIZE" in os.environ:
            raise InputError("a study starts its own processes: run it without mpiexec")
        if jobs is not None and jobs < 1:
            raise InputError("jobs must be at least 1")
        if isinstance(deck, Deck):
            text = stored_bytes(f"{_MARK}\n{deck.text()}")
            deck = write_file(directory / "deck.rin", _DECK, text)
        self._deck, self._jobs, self._quiet = Path(deck), jobs, quiet
        self._build: dict[str, str] = {}
        self._warned: set[str] = set()

    def check(self, case: Case, varied: Sequence[str]) -> None:
        """Finds a bad deck before any run, and a varied key that would make all runs alike."""
        request = {"overrides": case.overrides, "check_only": True, "quiet": True}
        done = self._start(request, {}, subprocess.PIPE)
        if done.returncode != 0:
            raise InputError(done.stderr.strip())
        self._build = json.loads(done.stdout.splitlines()[-1])
        for key in varied:
            idle = (f"{key}: ignored", f"<{key.rpartition('/')[0]}>: nothing uses")
            for line in done.stderr.splitlines():
                if any(words in line for words in idle):
                    raise InputError(f"{key} has no effect: {line.partition('line: ')[2] or line}")
        self._warned = set(done.stderr.splitlines())
        print(done.stderr, end="", file=sys.stderr)

    def run(self, cases: Sequence[Case]) -> None:
        """Fills in their facts or failures."""
        deck = self._deck_text()
        reports = {case.folder: self._report(case, deck) for case in cases}
        for folder, report in reports.items():
            if files_read.have_changed(folder):
                report.unlink(missing_ok=True)
        pending = [case for case in cases if not self._recall(case, reports[case.folder])]
        self._say(
            f"{len(cases) - len(pending)} of {len(cases)} runs are done already.", pending != cases
        )
        if not pending:
            return
        places: SimpleQueue[dict[str, str]] = SimpleQueue()
        on_gpus = self._build["gpu"] == "yes"
        for place in environments(len(pending), self._jobs, on_gpus=on_gpus):
            places.put(place)

        def work(case: Case) -> None:
            place = places.get()
            try:
                self._run_one(case, reports[case.folder], place)
            finally:
                places.put(place)

        pool = ThreadPoolExecutor(places.qsize())
        try:
            list(pool.map(work, pending))
        finally:  # An interrupt reaches the live runs too, and they write checkpoints.
            pool.shutdown(cancel_futures=True)

    def _run_one(self, case: Case, report: Path, place: Mapping[str, str]) -> None:
        """An empty report marks a run that was begun with these inputs, and so can be resumed."""
        begun = report.exists()
        case.folder.mkdir(parents=True, exist_ok=True)
        for earlier in case.folder.glob(".case-*.json"):
            earlier.unlink()
        if not begun:
            (case.folder / files_read.LISTING).unlink(missing_ok=True)
        report.touch()
        request = {"overrides": case.overrides, "directory": str(case.folder), "resume": begun}
        with case.log.open("a") as log:
            done = self._start(request | {"report": str(report)}, place, log.fileno())
            log.write(done.stderr)
        news = [line for line in done.stderr.splitlines() if line not in self._warned]
        if self._recall(case, report):
            self._say(
                f"{case.label}: {case.facts['cycles']} cycles in {case.facts['seconds']:.3g} s"
            )
        else:
            errors = [line.removeprefix("error: ") for line in news if line.startswith("error: ")]
            case.failure = [f"it ended with status {done.returncode}", *news, *errors][-1]
        for line in news or ([case.failure] if case.failure else []):
            print(legible(f"{case.label}: {line}"), file=sys.stderr)

    def _start(
        self, request: Mapping[str, object], place: Mapping[str, str], output: int
    ) -> "subprocess.CompletedProcess[str]":
        return subprocess.run(
            [sys.executable, "-m", "tumult.studies"],
            input=json.dumps({"deck": str(self._deck), **request}),
            env={**os.environ, **place},
            stdout=output,
            stderr=subprocess.PIPE,
            errors="backslashreplace",
            check=False,
        )

    def _deck_text(self) -> str:
        """For a script, the keys that it declares."""
        if self._deck.suffix != ".py":
            return self._deck.read_text(errors="surrogateescape")
        return "".join(f"{e.block}/{e.key} = {e.value}\n" for e in entries_of_script(self._deck))

    def _report(self, case: Case, deck: str) -> Path:
        """Its name changes with the deck, the overrides, the files that they name, or the build."""
        inputs = deck + "".join(f"\n{key} = {value}" for key, value in case.overrides.items())
        digest = hashlib.sha256(
            stored_bytes(inputs + self._build["version"] + self._build["precision"])
        )
        for path in _named_files(inputs):
            digest.update(path.read_bytes())
        return case.folder / f".case-{digest.hexdigest()[:16]}.json"

    @staticmethod
    def _recall(case: Case, report: Path) -> bool:
        case.facts = json.loads(report.read_text() or "{}") if report.exists() else {}
        return bool(case.facts)

    def _say(self, text: str, wanted: bool = True) -> None:
        if wanted and not self._quiet:
            print(legible(text), flush=True)


def environments(runs: int, jobs: int | None, *, on_gpus: bool) -> list[dict[str, str]]:
    """One for each run that is made at the same time."""
    cores, threads = len(os.sched_getaffinity(0)), os.environ.get("OMP_NUM_THREADS", "")
    gpus = _gpus() if on_gpus else []
    usual = len(gpus) or max(cores // (int(threads) if threads.isdecimal() else 1), 1)
    count = min(jobs or usual, runs)
    own = {"OMP_NUM_THREADS": threads or str(max(cores // count, 1))}
    if not gpus:
        return [own] * count
    return [own | {"CUDA_VISIBLE_DEVICES": gpus[n % len(gpus)]} for n in range(count)]


def _gpus() -> list[str]:
    if listed := os.environ.get("CUDA_VISIBLE_DEVICES"):
        return listed.split(",")
    query = ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"]
    return subprocess.run(query, capture_output=True, text=True, check=True).stdout.split()


def as_overrides(overrides: Mapping[str, object] | Sequence[str]) -> dict[str, str]:
    if isinstance(overrides, Mapping):
        return {key: format_value(value) for key, value in overrides.items()}
    listed = [overrides] if isinstance(overrides, str) else overrides
    return {key: value for key, _, value in (word.partition("=") for word in listed)}
