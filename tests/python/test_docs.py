"""The manual says what the product does."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_parameter_reference_is_current():
    solver = Path(sys.executable).with_name("tumult-solve")
    listed = subprocess.run([solver, "--parameters"], capture_output=True, text=True, check=True)
    assert (ROOT / "docs/parameters.md").read_text() == listed.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


def test_the_deck_in_the_manual_runs(command, write, tmp_path):
    deck = re.search(r"```ini\n(.*?)```", (ROOT / "docs/decks.md").read_text(), re.DOTALL)[1]
    assert command("run", write("manual.rin", deck)).stderr == ""
    assert (tmp_path / "parthenon.out1.final.phdf").exists()
