"""From blocks of several levels to one uniform grid."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.int64]


def resample(
    values: Array, levels: Indices, locations: Indices, root_shape: Indices, level: int
) -> Array:
    """Lays blocks that tile a box on the uniform grid of `level`.

    `values` is (blocks, *block shape), and `locations` is (blocks, axes): the index of each block
    among those of its level. Coarser cells are repeated, and finer ones averaged.
    """
    grid = np.zeros(tuple(root_shape << level))
    for block, own_level, location in zip(values, levels, locations, strict=True):
        if own_level <= level:
            block = refine(block, level - own_level)
            place = [slice(i * n, (i + 1) * n) for i, n in zip(location, block.shape, strict=True)]
            grid[tuple(place)] = block
        else:  # a cell of the grid may span several blocks, so shares are added up
            shift = own_level - level
            cells = [
                (i * n + np.arange(n)) >> shift for i, n in zip(location, block.shape, strict=True)
            ]
            np.add.at(grid, np.ix_(*cells), block / (1 << shift) ** block.ndim)
    return grid


def refine(grid: Array, levels: int) -> Array:
    """Repeats each cell of a uniform grid, to give the grid that is `levels` finer."""
    for axis in range(grid.ndim):
        grid = grid.repeat(1 << levels, axis)
    return grid
