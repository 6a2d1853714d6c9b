"""Checks of cooling."""

from collections.abc import Callable, Iterator
from pathlib import Path

from tumult.verify.measure import Measure

CHECKS: dict[str, Callable[[Path], Iterator[Measure]]] = {}
