import pytest

pytest.register_assert_rewrite("solver")

from solver import BLAST, run  # noqa: E402


@pytest.fixture(scope="session")
def unbroken(tmp_path_factory):
    """The folder of the blast, run on one thread of one rank without a stop."""
    folder = tmp_path_factory.mktemp("unbroken")
    run(folder, *BLAST)
    return folder
