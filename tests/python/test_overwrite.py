"""No command replaces a file that it did not make, and each can be repeated."""

import json
import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest
import table_files
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure
from PIL import Image

import tumult
from tumult.overwrite import Kind, marked_by, write_file
from tumult.plot.files import save

SOD = tumult.example_path("sod")
BENCH = ("bench", "one_gas_16", "--cells", 16, "--cycles", 1, "--repeats", 1)
NOTE = Kind("a note", marked_by("# note"))
# PGF needs LaTeX, and bare pixels have no room for a mark.
ENDINGS = sorted(set(FigureCanvasBase.get_supported_filetypes()) - {"pgf", "raw", "rgba"})


def figure(title):
    drawn = Figure(figsize=(1, 1))
    drawn.suptitle(title)
    return drawn


@pytest.mark.parametrize(
    ("words", "target"),
    [
        (("plot", "run"), "run.png"),
        (("plot", "run", "-o", "movie.gif"), "movie.gif"),
        (("check", SOD), "sod.initial.png"),
        (("table", "plot", "gas"), "gas.png"),
        (("table", "convert", "gas"), "gas.h5"),
        (("example", "sod"), "sod.rin"),
        (("verify", "sod"), "verification.html"),
        ((*BENCH, "--json", "figures.json"), "figures.json"),
    ],
    ids=lambda value: value if isinstance(value, str) else value[0],
)
def test_a_command_replaces_only_its_own_file(words, target, command, write, tmp_path):
    write("gas", table_files.swift())
    tumult.run(SOD, {"parthenon/time/nlim": 2}, directory=tmp_path / "run", quiet=True)
    mine = write(target, "a week of work")
    refused = command(*words, status=2)
    assert f"{target} exists" in refused.stderr and "move or delete it" in refused.stderr
    assert mine.read_text() == "a week of work"
    if words[0] in ("verify", "bench"):
        assert refused.stdout == ""

    mine.unlink()
    command(*words)
    first = mine.stat().st_ino
    command(*words)
    assert mine.stat().st_ino != first and not list(tmp_path.glob(".*"))
    if mine.suffix == ".json":
        assert json.loads(mine.read_text())["written_by"] == "tumult bench"


@pytest.mark.parametrize("ending", ENDINGS)
def test_every_format_of_picture_is_told_from_the_users_own(ending, tmp_path):
    ours, theirs = (tmp_path / f"{name}.{ending}" for name in ("ours", "theirs"))
    before = save(lambda: figure("a"), ours).read_bytes()
    assert save(lambda: figure("b"), ours).read_bytes() != before
    if f".{ending}" in Image.registered_extensions() and ending not in ("pdf", "ps", "eps"):
        Image.open(ours).load()

    figure("mine").savefig(theirs)
    before = theirs.read_bytes()
    with pytest.raises(tumult.InputError, match="not a picture that Tumult drew"):
        save(lambda: pytest.fail("drawn before the name was checked"), theirs)
    assert theirs.read_bytes() == before


def test_bare_pixels_replace_only_the_same_pixels(tmp_path):
    for _ in range(2):
        save(lambda: figure("a"), tmp_path / "pixels.raw")
    with pytest.raises(tumult.InputError, match=r"pixels\.raw exists"):
        save(lambda: figure("b"), tmp_path / "pixels.raw")


def test_a_mark_of_another_kind_or_of_an_included_file_does_not_count(command, write, tmp_path):
    picture = save(lambda: figure("a"), tmp_path / "picture.eps")
    assert "not a report" in command("verify", "sod", "-o", picture, status=2).stderr
    paper = write("paper.ps", "% text\n" * 200 + picture.read_text() + "% text\n" * 200)
    with pytest.raises(tumult.InputError, match=r"paper\.ps exists"):
        save(lambda: figure("a"), paper)


def test_a_table_replaces_neither_a_snapshot_nor_its_source(small_runs, write, tmp_path):
    table = tumult.read_table(write("gas", table_files.swift()))
    snapshot = tmp_path / "snapshot.h5"
    snapshot.write_bytes(small_runs[1].results.final.path.read_bytes())
    with pytest.raises(tumult.InputError, match="not a table"):
        table.write(snapshot)
    converted = tumult.read_table(table.write(tmp_path / "gas.h5"))
    (tmp_path / "link.h5").symlink_to("gas.h5")
    with pytest.raises(tumult.InputError, match="its source"):
        converted.write(tmp_path / "link.h5")


def test_a_deck_script_replaces_only_the_deck_and_log_that_it_wrote(write):
    text = "import riot, sys\nriot.input('a', b=sys.argv[1])\nriot.log(sys.argv[1])\n"
    script = write("tube.py", text + "riot.input.generate_input()")

    def generate(value):
        return subprocess.run([sys.executable, script, value], capture_output=True, text=True)

    deck, log = write("tube.rin", "<a>\nb = 1\n"), script.with_suffix(".log")
    assert "tube.rin exists" in generate("2").stderr and not log.exists()
    for value in "12":  # the first gives the same deck, as an earlier version wrote it
        assert generate(value).stdout == str(deck)
        assert deck.read_text().splitlines()[1:] == ["<a>", f"b = {value}"]
        assert log.read_text().splitlines()[1:] == [value]
    log.write_text("the output of a long run")
    assert "tube.log exists" in generate("3").stderr
    assert log.read_text() == "the output of a long run" and "b = 2" in deck.read_text()


def test_a_failed_write_loses_nothing(write, tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    note = write("note", "# note\nold")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match=r"No space.*note"):
        write_file(note, NOTE, b"# note\nnew")
    assert note.read_text() == "# note\nold" and list(tmp_path.iterdir()) == [note]


def test_links_permissions_empty_files_and_pipes_are_respected(write, tmp_path):
    note, link, pipe = write("note", ""), tmp_path / "link", tmp_path / "pipe"
    note.chmod(0o640)
    link.symlink_to(note)
    write_file(link, NOTE, b"# note")
    assert link.is_symlink() and note.read_text() == "# note"
    assert stat.S_IMODE(note.stat().st_mode) == 0o640

    os.mkfifo(pipe)
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_file(pipe, NOTE, b"# note")
        assert reader.read() == b"# note" and pipe.is_fifo()


@pytest.mark.parametrize(("name", "said"), [(".", "is a folder"), ("note/a/b", "not a folder")])
def test_a_name_that_cannot_be_a_file_is_refused(name, said, write, tmp_path):
    write("note", "# note")
    with pytest.raises(tumult.InputError, match=said):
        write_file(Path(tmp_path, name), NOTE, b"# note")
