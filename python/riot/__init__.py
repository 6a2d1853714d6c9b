"""The module that RIOT's Python decks import. `riot.input` is `tumult.input`."""

from typing import Any

from riot._constants import Constants as constants
from riot._eos import EOS
from tumult.deck import input

__all__ = ["EOS", "constants", "input", "log", "material"]


class _Materials:
    """A script's notes on its materials. They add nothing to the deck."""

    def __call__(self, id: int, **properties: Any) -> None:
        input.materials.setdefault(id, {}).update(properties, id=id)

    def __getitem__(self, key: int | str) -> dict[str, Any]:
        """The notes on a material, by its id or its `name`."""
        if isinstance(key, str):
            for notes in input.materials.values():
                if notes.get("name") == key:
                    return notes
            raise KeyError(key)
        return input.materials[key]


material = _Materials()
log = input.log
