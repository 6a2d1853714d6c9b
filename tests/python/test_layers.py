"""Each folder of the source uses only those that the architecture allows."""

import re
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[2] / "src"
ORDER = [
    "base",
    "exec",
    "deck",
    "matter",
    "mesh",
    "solvers",
    "package",
    "physics/common",
    "physics",
    "io",
    "driver",
    "programs",
]
FILES = {path.relative_to(SOURCE).as_posix(): path.read_text() for path in SOURCE.rglob("*.[ch]pp")}


def folder(name):
    """Relatives, such as the kinds of radiation, share a folder."""
    return "/".join(name.split("/")[: 2 if name.startswith("physics/") else 1])


def rank(name):
    return ORDER.index(name if name in ORDER else "physics")


def test_a_folder_uses_only_those_above_it_and_no_package_another():
    uses = {
        (folder(name), folder(header))
        for name, text in FILES.items()
        for header in re.findall(r'^#include "(.*)"', text, re.MULTILINE)
    }
    assert len(uses) > 50
    assert [(a, b) for a, b in uses if a != b and rank(b) >= rank(a)] == []
    assert [b for a, b in uses if a == "io" and b.startswith("physics")] == []


def test_the_kinds_of_radiation_share_only_their_coupling():
    for kind, others in (
        ("coupling", "diffusion|transport"),
        ("diffusion", "transport"),
        ("transport", "diffusion"),
    ):
        texts = [
            text for name, text in FILES.items() if name.startswith(f"physics/radiation/{kind}/")
        ]
        assert texts and not re.search(f'"physics/radiation/({others})/', "".join(texts))


@pytest.mark.parametrize(
    ("pattern", "homes"),
    [
        (r"<mpi\.h>", ("mesh/ranks/mpi",)),
        (r"<Kokkos|<cuda|<cub/|<omp\.h>|pragma omp", ("exec/",)),
        (r"<hdf5\.h>|base/hdf5\.hpp", ("base/hdf5", "io/", "matter/tables/")),
        (r'"physics/(?!common)', ("physics/", "driver/packages")),
        (r"topology/tree\.hpp|\bTree\b", ("mesh/topology/",)),
    ],
    ids=["mpi", "back_ends", "hdf5", "packages", "tree"],
)
def test_a_library_is_known_only_where_it_belongs(pattern, homes):
    users = [name for name, text in FILES.items() if re.search(pattern, text)]
    assert users and [name for name in users if not name.startswith(homes)] == []
