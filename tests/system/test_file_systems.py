"""File systems that behave as those of clusters can. faults.cpp stands in for them."""

import subprocess
from pathlib import Path

import pytest
from solver import BLAST, assert_same_run, run


@pytest.fixture(scope="module")
def fault(tmp_path_factory):
    library = tmp_path_factory.mktemp("faults") / "faults.so"
    source = Path(__file__).with_name("faults.cpp")
    subprocess.run(["c++", "-std=c++20", "-shared", "-fPIC", source, "-o", library], check=True)
    return lambda name: {"LD_PRELOAD": str(library), "FAULT": name}


def test_ranks_with_stale_pages_do_not_erase_each_others_rows(fault, unbroken, tmp_path):
    run(tmp_path, *BLAST, ranks=3, variables=fault("nfs"))
    assert_same_run(tmp_path, unbroken)
    assert "warning" not in run(tmp_path, *BLAST, "--resume").stderr


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_write_that_never_reached_the_disk_fails_the_checksum(ranks, fault, tmp_path):
    run(tmp_path, *BLAST, "parthenon/time/nlim=1", ranks=ranks, variables=fault("lost"))
    message = run(tmp_path, "-r", tmp_path / "blast_2d.out3.00000.rhdf", status=2).stderr
    assert "fails its checksum" in message
    run(tmp_path, "-r", tmp_path / "blast_2d.out3.final.rhdf")


def test_a_folder_that_cannot_be_synced_takes_a_run(fault, unbroken, tmp_path):
    run(tmp_path, *BLAST, variables=fault("no_sync"))
    assert_same_run(tmp_path, unbroken)


def test_a_folder_without_locks_takes_a_run_with_a_warning(fault, unbroken, tmp_path):
    assert "has no locks" in run(tmp_path, *BLAST, ranks=2, variables=fault("no_locks")).stderr
    assert_same_run(tmp_path, unbroken)
