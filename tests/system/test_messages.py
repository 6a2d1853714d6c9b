"""What the ranks say to each other in a step, as messages.cpp counts it."""

import re
import subprocess
from collections import Counter, namedtuple
from pathlib import Path

import h5py
import pytest
from solver import BLAST, EXAMPLES, ROOT, run

import tumult

Call = namedtuple("Call", "kind bytes to")
RANKS, FIRST, STEPS = 6, 10, 20
CHECKPOINT = ("parthenon/output9/file_type=rst",)

# A shock tube of two materials along a strip of the plane, with sleeping blocks and tracers. Its
# criteria are measured in every step, and ask for the levels that it has.
STRIP = (
    EXAMPLES / "air_helium.rin",
    *("parthenon/mesh/nx2=16", "parthenon/mesh/x2min=0", "parthenon/mesh/x2max=0.1"),
    *(f"parthenon/meshblock/nx{axis}=8" for axis in "12"),
    *("parthenon/mesh/refinement=adaptive", "parthenon/mesh/numlevel=2"),
    "parthenon/mesh/derefine_count=100",
    "parthenon/refinement0/method=magnitude",
    "parthenon/refinement0/field=c.c.bulk.pressure",
    "parthenon/refinement0/refine_tol=100",
    "parthenon/static_refinement0/level=1",
    *("parthenon/static_refinement0/x1min=0.3", "parthenon/static_refinement0/x1max=0.7"),
    *("parthenon/static_refinement0/x2min=0", "parthenon/static_refinement0/x2max=0.1"),
    "material1/max_bnd_level=1",
    *("physics/tracers=true", "tracers/dust/lattice=400,5"),
    *("parthenon/loadbalancing/interval=1", "parthenon/loadbalancing/tolerance=100"),
    *CHECKPOINT,
)


@pytest.fixture(scope="module")
def listen(tmp_path_factory):
    """Gives a function that runs the solver, and returns each rank's calls."""
    library = tmp_path_factory.mktemp("messages") / "messages.so"
    source = Path(__file__).with_name("messages.cpp")
    subprocess.run(["mpicxx", "-std=c++20", "-shared", "-fPIC", source, "-o", library], check=True)

    def calls(folder, *words, ranks=RANKS):
        folder.mkdir()
        variables = {"LD_PRELOAD": str(library), "MESSAGES": str(folder / "calls")}
        run(folder, *words, ranks=ranks, variables=variables)
        lines = [(folder / f"calls{rank}").read_text().splitlines() for rank in range(ranks)]
        return [[Call(k, int(n), int(to)) for k, n, to in map(str.split, own)] for own in lines]

    return calls


def steps_of(listen, folder, *words):
    """Each rank's calls in STEPS steps, which a shorter run lacks. None may gather."""
    short, long = (
        listen(folder / str(cycles), *words, f"parthenon/time/nlim={cycles}")
        for cycles in (FIRST, FIRST + STEPS)
    )
    assert len({changes(path) for path in folder.glob("*/*.final.rhdf")}) == 1
    for few, many in zip(short, long, strict=True):  # what the files gather differs in its size
        assert sum(call.kind == "gather" for call in few) == sum(c.kind == "gather" for c in many)
    return [
        [call for call in (Counter(many) - Counter(few)).elements() if call.kind != "gather"]
        for few, many in zip(short, long, strict=True)
    ]


def changes(checkpoint):
    with h5py.File(checkpoint) as file:
        return int(file["Info"].attrs["NBNew"]), int(file["Info"].attrs["NBDel"])


def test_every_way_of_talking_is_counted():
    used = set(re.findall(r"MPI_[A-Z][a-z]\w*", (ROOT / "src/mesh/ranks/mpi.cpp").read_text()))
    talking = "send|reduce|gather|scatter|alltoall|bcast|barrier|scan|put|accumulate|win"
    counted = re.findall(
        r"^int (MPI_\w+)", Path(__file__).with_name("messages.cpp").read_text(), re.M
    )
    assert {name for name in used if re.search(talking, name.lower())} == set(counted)


def test_a_step_talks_to_neighbours_and_makes_two_small_reductions(listen, tmp_path):
    reduced = set()
    for cells in (160, 1600):
        (tmp_path / str(cells)).mkdir()
        steps = steps_of(listen, tmp_path / str(cells), *STRIP, f"parthenon/mesh/nx1={cells}")
        for rank, calls in enumerate(steps):
            collectives = [call for call in calls if call.kind != "send"]
            assert [call.kind for call in collectives] == ["reduce"] * 2 * STEPS
            reduced.add(sum(call.bytes for call in collectives) / STEPS)
            peers = {call.to - rank for call in calls if call.kind == "send"}
            assert peers == {step for step in (-1, 1) if 0 <= rank + step < RANKS}
    assert len(reduced) == 1 and reduced.pop() < 1000


def test_a_remesh_gathers_only_what_changes(listen, tmp_path):
    """The blast is the same in a box with nine times the blocks."""
    gathered = []
    for size in (1, 3):
        words = [BLAST[0], "parthenon/output1/dt=-1", "parthenon/output2/dt=-1", *CHECKPOINT]
        for axis in "12":
            words += [
                f"parthenon/mesh/x{axis}m{end}={x * size}" for end, x in (("in", -1), ("ax", 1))
            ]
            words.append(f"parthenon/mesh/nx{axis}={96 * size}")
        sums = []
        for cycles in (10, 60):
            folder = tmp_path / f"{size}-{cycles}"
            calls = listen(folder, *words, f"parthenon/time/nlim={cycles}", ranks=3)[0]
            sums.append(sum(call.bytes for call in calls if call.kind == "gather"))
        gathered.append(sums[1] - sums[0])
    assert 1000 < gathered[1] < 1.1 * gathered[0]


def test_a_step_reads_from_the_device_once(tmp_path):
    keys = dict(word.split("=") for word in STRIP[1:]) | {"parthenon/mesh/nx1": 160}
    reads = []
    for cycles in (FIRST, FIRST + STEPS):
        keys["parthenon/time/nlim"] = cycles
        summary = tumult.run(
            STRIP[0], keys, directory=tmp_path / str(cycles), profile=True, quiet=True
        )
        reads.append(sum(part.calls for part in summary.profile if part.kernel == "(reading back)"))
    assert reads[1] - reads[0] == STEPS
