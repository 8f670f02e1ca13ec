"""What each kind of block gives: `gaps` and `semidefinite` register their own versions.

Each function takes a table of blocks, and the whole slack vector. The versions here are for a set
with no block of that kind, whose table is None, so that its kernels are compiled without them.
"""

import math
from typing import Any

from scribble_dsl.arrays import Floats
from scribble_dsl.compiled.jit import generic, inline, kernel
from scribble_dsl.compiled.vectors import combine
from scribble_dsl.cones.layout import Cones

_REFINEMENTS = 2  # leave a step within a fifth of the longest


@generic
def value(blocks: Any, cones: Cones, slack: Floats) -> Any:
    """The sum of the barriers; infinite outside."""
    return 0.0


@generic
def gradient(blocks: Any, cones: Cones, slack: Floats, out: Floats) -> None:
    """Writes the blocks' entries of the gradient."""


@generic
def root(blocks: Any, cones: Cones, slack: Floats, out: Floats) -> None:
    """Writes the blocks' entries of R."""


@generic
def movement(blocks: Any, cones: Cones, root: Floats, change: Floats) -> Any:
    """The largest relative change of any block. A change below 1 stays inside."""
    return 0.0


@generic
def chord(
    blocks: Any, cones: Cones, slack: Floats, change: Floats, ahead: float, behind: float
) -> Any:
    """The steps along `change` and against it, shortened until they stay in the blocks."""
    return ahead, behind


@generic
def contains(blocks: Any, cones: Cones, block: Any, entries: Floats) -> Any:
    """Whether one block's own entries, which may be overwritten, are inside."""


@kernel
def longest_step(
    blocks: Any, cones: Cones, block: Any, slack: Floats, change: Floats, step: float
) -> float:
    """Up to `step`, by bisection. It returns only a step that it has found to be inside, which may
    fall short of the boundary: the estimates are unbiased on any chord."""
    trial = cones.work[: block.stop - block.start]
    entries, move = slack[own(block)], change[own(block)]
    inner, outer, refinements = 0.0, step, 0
    while refinements <= _REFINEMENTS and step != 0:
        combine(trial, entries, step, move)
        inside = contains(blocks, cones, block, trial)
        if inside and step == outer:
            return step
        inner, outer = (step, outer) if inside else (inner, step)
        refinements += inner != 0
        step = (inner + outer) / 2 if inner else math.copysign(min(abs(outer) / 2, 2.0), outer)
    return inner


@inline
def own(block: Any) -> slice:
    """A block's stretch of the slacks."""
    return slice(block.start, block.stop)


@inline
def scaled_entry(cones: Cones, row: int, root: Floats, change: Floats) -> float:
    """One entry of `R change`."""
    total = 0.0
    for k in range(cones.root_starts[row], cones.root_starts[row + 1]):
        total += root[k] * change[cones.root_columns[k]]
    return total


@kernel
def scaled_length(cones: Cones, first: int, stop: int, root: Floats, change: Floats) -> float:
    """The length of `R change`, over these rows of R."""
    squares = 0.0
    for row in range(first, stop):
        entry = scaled_entry(cones, row, root, change)
        squares += entry * entry
    return math.sqrt(squares)
