"""The barrier of a whole product of cones, as a function of the slack vector."""

import math

from scribble_dsl.arrays import Floats
from scribble_dsl.compiled.jit import inline, kernel
from scribble_dsl.compiled.vectors import extremes
from scribble_dsl.cones import blocks, gaps, generated, semidefinite  # noqa: F401 (they register)
from scribble_dsl.cones.layout import Cones


@kernel
def value(cones: Cones, slack: Floats) -> float:
    """The barrier, at a point inside."""
    total = _value_of_blocks(cones, slack)
    for i in range(cones.rows):
        total += generated.row(slack[i])[0]
    return total


@kernel
def inside(cones: Cones, slack: Floats) -> bool:
    satisfied = 0
    for i in range(cones.rows):
        satisfied += slack[i] > 0
    return satisfied == cones.rows and _value_of_blocks(cones, slack) < math.inf


@inline
def _value_of_blocks(cones: Cones, slack: Floats) -> float:
    return blocks.value(cones.gaps, cones, slack) + blocks.value(cones.matrices, cones, slack)


@kernel
def gradient(cones: Cones, slack: Floats, out: Floats) -> None:
    for i in range(cones.rows):
        out[i] = generated.row(slack[i])[1]
    blocks.gradient(cones.gaps, cones, slack, out)
    blocks.gradient(cones.matrices, cones, slack, out)


@kernel
def root(cones: Cones, slack: Floats, out: Floats) -> None:
    """The entries of R, where R'R is the Hessian (see `layout`)."""
    for i in range(cones.rows):
        out[i] = generated.row(slack[i])[2]
    blocks.root(cones.gaps, cones, slack, out)
    blocks.root(cones.matrices, cones, slack, out)


@kernel
def movement(cones: Cones, root: Floats, change: Floats) -> float:
    """The largest relative change of any one row or block."""
    falling, rising = extremes(root, change, cones.rows)
    of_gaps = blocks.movement(cones.gaps, cones, root, change)
    of_matrices = blocks.movement(cones.matrices, cones, root, change)
    return max(max(-falling, rising), max(of_gaps, of_matrices))


@inline
def local_norm(cones: Cones, root: Floats, change: Floats) -> float:
    return blocks.scaled_length(cones, 0, len(cones.root_starts) - 1, root, change)


@inline
def chord(
    cones: Cones, slack: Floats, gradient: Floats, change: Floats, limit: float
) -> tuple[float, float]:
    """Steps along `change` and against it that stay in the cones, and within `limit`."""
    # A row's gradient is -1 / slack, so these are the shares of the slacks that a step uses up.
    least, greatest = extremes(gradient, change, cones.rows)
    ahead, behind = 1 / max(greatest, 1 / limit), 1 / max(-least, 1 / limit)
    ahead, behind = blocks.chord(cones.gaps, cones, slack, change, ahead, behind)
    return blocks.chord(cones.matrices, cones, slack, change, ahead, behind)
