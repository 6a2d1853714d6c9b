"""From blocks of several levels to one uniform grid."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.int64]


class Blocks(NamedTuple):
    """Blocks that tile a line, a rectangle or a box. Their axes are in the order z, y, x."""

    values: Array  # (blocks, *block shape)
    levels: Indices
    locations: Indices  # (blocks, axes): the index of each block among those of its level
    root_shape: Indices  # cells on level 0


def resample(
    values: Array, levels: Indices, locations: Indices, root_shape: Indices, level: int
) -> Array:
    """Lays `Blocks` on the uniform grid of `level`.

    Coarser cells are repeated, and finer ones averaged.
    """
    grid = np.zeros(tuple(root_shape << level))
    for block, own_level, location in zip(values, levels.tolist(), locations, strict=True):
        if own_level <= level:
            # Each axis is split into the block's cells and their repeats, so nothing is copied.
            repeats = 1 << (level - own_level)
            split = grid.reshape([k for n in grid.shape for k in (n // repeats, repeats)])
            cells = [slice(i * n, (i + 1) * n) for i, n in zip(location, block.shape, strict=True)]
            place = tuple(part for along in cells for part in (along, slice(None)))
            split[place] = block.reshape([k for n in block.shape for k in (n, 1)])
        else:  # a cell of the grid may span several blocks, so shares are added up
            shift = own_level - level
            coarse = [
                (i * n + np.arange(n)) >> shift for i, n in zip(location, block.shape, strict=True)
            ]
            np.add.at(grid, np.ix_(*coarse), block * 0.5 ** (shift * block.ndim))
    return grid
