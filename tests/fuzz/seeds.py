"""Writes the first inputs of the fuzzers under a folder, with the tests' own writers of files."""

import shutil
import sys
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(TESTS / "python"))

import stl_files  # noqa: E402
import table_files as tables  # noqa: E402

import tumult  # noqa: E402

TABLES = [
    *(tables.ionmix(), tables.sesame(), tables.cards(), tables.swift(), tables.multi_eos()),
    *(tables.tops(), tables.tops(grey=True), "time (ns), velocity (km/s)\n0, 1\n2, 3\n"),
    "x c_m_rho velocity\ncm g/cm^3 cm/s\n0 1 2\n1 3 4\n",
]
SHAPES = stl_files.box(0, 1), stl_files.octahedron(1), stl_files.torus(count=4)
SURFACES = [spell(shape) for shape in SHAPES for spell in (stl_files.text, stl_files.binary)]

folder = Path(sys.argv[1])
(folder / "deck").mkdir(parents=True, exist_ok=True)
for deck in (TESTS.parent / "examples").glob("*.rin"):
    shutil.copy(deck, folder / "deck")
    tumult.run(deck, check_only=True, quiet=True)  # for its tables, which the fuzzer does not make
for name, seeds in (("table", [text.encode() for text in TABLES]), ("stl", SURFACES)):
    (folder / name).mkdir(exist_ok=True)
    for number, seed in enumerate(seeds):
        (folder / name / f"seed-{number}").write_bytes(seed)
