"""The barrier of a whole product of cones, as a function of the slack vector.

`blocks` is passed beside `cones` because numba drops the code behind `is not None` only for an
argument.
"""

import math
from typing import Any

from scribble_dsl.arrays import Floats
from scribble_dsl.compiled.jit import finite, inline, kernel
from scribble_dsl.cones import blocks as one
from scribble_dsl.cones import generated
from scribble_dsl.cones.layout import Cones


@kernel
def value(cones: Cones, blocks: Any, slack: Floats) -> float:
    """The barrier, at a point inside."""
    total = 0.0
    for i in range(cones.rows):
        total += generated.row(slack[i])[0]
    if blocks is not None:
        for block in blocks:
            total += one.value(cones, block, slack)
    return total


@kernel
def inside(cones: Cones, blocks: Any, slack: Floats) -> bool:
    satisfied = 0
    for i in range(cones.rows):
        satisfied += slack[i] > 0
    if satisfied < cones.rows:
        return False
    if blocks is not None:
        for block in blocks:
            if not one.value(cones, block, slack) < math.inf:
                return False
    return True


@kernel
def gradient(cones: Cones, blocks: Any, slack: Floats, out: Floats) -> None:
    for i in range(cones.rows):
        out[i] = generated.row(slack[i])[1]
    if blocks is not None:
        for block in blocks:
            one.gradient(cones, block, slack, out)


@kernel
def root(cones: Cones, blocks: Any, slack: Floats, out: Floats) -> None:
    """The entries of R, where R'R is the Hessian (see `layout`)."""
    for i in range(cones.rows):
        out[i] = generated.row(slack[i])[2]
    if blocks is not None:
        for block in blocks:
            one.root(cones, block, slack, out)


@kernel
def movement(cones: Cones, blocks: Any, root: Floats, change: Floats) -> float:
    """The largest change of any one row or block, each in its own local norm."""
    falling, rising = _row_extremes(cones.rows, root, change)
    largest = max(-falling, rising)
    if blocks is not None:
        for block in blocks:
            own = _norm(cones, block.root_start, block.root_stop, root, change)
            largest = max(largest, own)
    return largest


@kernel
def local_norm(cones: Cones, root: Floats, change: Floats) -> float:
    return _norm(cones, 0, len(cones.root_starts) - 1, root, change)


@kernel
def _norm(cones: Cones, first: int, stop: int, root: Floats, change: Floats) -> float:
    """The length of `R change`, over these rows of R."""
    squares = 0.0
    for row in range(first, stop):
        total = 0.0
        for k in range(cones.root_starts[row], cones.root_starts[row + 1]):
            total += root[k] * change[cones.root_columns[k]]
        squares += total * total
    return math.sqrt(squares)


@inline
def chord(
    cones: Cones, blocks: Any, slack: Floats, gradient: Floats, change: Floats, limit: float
) -> tuple[float, float]:
    """Steps along `change` and against it that stay in the cones, and within `limit`."""
    rising, falling = _row_extremes(cones.rows, gradient, change)  # a row's gradient is -1 / slack
    ahead, behind = 1 / max(falling, 1 / limit), 1 / max(-rising, 1 / limit)
    if blocks is not None:
        for block in blocks:
            ahead, behind = one.chord(cones, block, slack, change, ahead, behind)
    return ahead, behind


@finite
def _row_extremes(rows: int, factors: Floats, change: Floats) -> tuple[float, float]:
    """The least and the greatest of 0 and the rows' `factors * change`."""
    least = greatest = 0.0
    for i in range(rows):
        scaled = factors[i] * change[i]
        least = scaled if scaled < least else least
        greatest = scaled if scaled > greatest else greatest
    return least, greatest
