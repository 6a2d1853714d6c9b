"""`tumult example` and `tumult params`: what there is to start from."""

import os
import re
import textwrap
from pathlib import Path

from tumult import _core
from tumult.overwrite import Kind, write_file
from tumult.runner import EXAMPLES, example_path

# A copy is there to be edited, so it carries no mark.
_EXAMPLE = Kind(
    "an unchanged copy of the example", lambda _: False, "choose another folder with -d"
)


def list_examples() -> str:
    """Each with the first sentence of its deck."""
    lines = []
    for deck in sorted(path for path in EXAMPLES.iterdir() if path.suffix in (".rin", ".py")):
        opening = " ".join(
            line.strip('#" ') for line in deck.read_text().split("\n\n")[0].splitlines()
        )
        sentence = re.split(r"(?<=\w\w|\w\)|.\d)\. ", opening)[0].removesuffix(".")
        lines.append(f"{deck.stem:<22}{textwrap.shorten(sentence, 100, placeholder=' ...')}")
    return "\n".join(lines)


def copy_example(name: str, directory: str | os.PathLike[str] = ".") -> Path:
    """Never replaces a file that differs from the example."""
    source = example_path(name)
    return write_file(Path(directory, source.name), _EXAMPLE, source.read_bytes())


def search_parameters(word: str = "") -> str:
    """The keys in whose block, name, choices or help this is found, in any letter case."""
    found, block = [], ""
    for line in _core.parameter_reference("").splitlines():
        if heading := re.fullmatch(r"#+ `<(.*)>`", line):
            block = heading[1]
        if not line.startswith("| `") or word.lower() not in f"{block}/{line[3:]}".lower():
            continue
        plain = re.sub(r"\[(.*?)\]\(.*?\)", r"\1", line).replace("`", "").replace(" †", "")
        key, kind, default, unit, text = (cell.strip() for cell in plain.split("|")[1:6])
        facts = "; ".join(filter(None, (kind, default and f"default {default}", unit)))
        found.append(
            f"{block}/{key}  ({facts})\n{textwrap.indent(textwrap.fill(text, 96), '    ')}"
        )
    if not found:
        raise _core.InputError(f"no key mentions '{word}'")
    return "\n".join(found)
