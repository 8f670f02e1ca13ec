"""The barrier of a whole product of cones, as a function of the slack vector.

`blocks` is passed beside `cones` because numba drops the code behind `is not None` only for an
argument.
"""

import math
from typing import Any

from scribble_dsl.arrays import Floats
from scribble_dsl.compiled.jit import finite, inline, kernel
from scribble_dsl.cones import gaps, generated
from scribble_dsl.cones.layout import Cones


@kernel
def value(cones: Cones, blocks: Any, slack: Floats) -> float:
    """The barrier, at a point inside."""
    total = 0.0
    for i in range(cones.rows):
        total += generated.row(slack[i])[0]
    if blocks is not None:
        for block in blocks:
            total += _block_value(block, cones.weights, slack)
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
            if not _block_value(block, cones.weights, slack) < math.inf:
                return False
    return True


@kernel
def gradient(cones: Cones, blocks: Any, slack: Floats, out: Floats) -> None:
    for i in range(cones.rows):
        out[i] = generated.row(slack[i])[1]
    if blocks is not None:
        for block in blocks:
            own = slice(block.start, block.stop)
            gaps.gradient(block, cones.weights[own], slack[own], out[own])


@kernel
def root(cones: Cones, blocks: Any, slack: Floats, out: Floats) -> None:
    """The entries of R, where R'R is the Hessian (see `layout`)."""
    for i in range(cones.rows):
        out[i] = generated.row(slack[i])[2]
    if blocks is not None:
        for block in blocks:
            own = slice(block.start, block.stop)
            gaps.root(
                block, cones.weights[own], slack[own], out[cones.root_starts[block.root_start] :]
            )


@kernel
def movement(cones: Cones, blocks: Any, root: Floats, change: Floats) -> float:
    """The largest change of any one row or block, each in its own local norm."""
    falling, rising = _row_extremes(cones.rows, root, change)
    largest = max(-falling, rising)
    if blocks is not None:
        for block in blocks:
            squares = 0.0
            for row in range(block.root_start, block.root_stop):
                total = 0.0
                for k in range(cones.root_starts[row], cones.root_starts[row + 1]):
                    total += root[k] * change[cones.root_columns[k]]
                squares += total * total
            largest = max(largest, math.sqrt(squares))
    return largest


@inline
def chord(
    cones: Cones, blocks: Any, slack: Floats, gradient: Floats, change: Floats
) -> tuple[float, float]:
    """How far one may step along `change`, and against it, and stay in the cones."""
    behind, ahead = _row_extremes(cones.rows, gradient, change)  # a row's gradient is -1 / slack
    ahead, behind = abs(ahead), abs(behind)
    if blocks is not None:
        for block in blocks:
            own = slice(block.start, block.stop)
            block_ahead, block_behind = gaps.quadratic_pressure(slack[own], change[own])
            ahead, behind = max(ahead, block_ahead), max(behind, block_behind)
    return 1 / ahead, 1 / behind


@kernel
def _block_value(block: Any, weights: Floats, slack: Floats) -> float:
    own = slice(block.start, block.stop)
    return gaps.value(block, weights[own], slack[own])


@finite
def _row_extremes(rows: int, factors: Floats, change: Floats) -> tuple[float, float]:
    """The least and the greatest of 0 and the rows' `factors * change`."""
    least = greatest = 0.0
    for i in range(rows):
        scaled = factors[i] * change[i]
        least = scaled if scaled < least else least
        greatest = scaled if scaled > greatest else greatest
    return least, greatest
