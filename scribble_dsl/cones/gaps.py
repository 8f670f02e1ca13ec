"""The barrier `-log(gap)` of a block: the chain rule over the generated derivatives."""

import math
from typing import Any

from scribble_dsl.arrays import Floats
from scribble_dsl.compiled.jit import inline, kernel
from scribble_dsl.compiled.vectors import dot
from scribble_dsl.cones import blocks, families, generated
from scribble_dsl.cones.blocks import own
from scribble_dsl.cones.layout import Cones, Gaps

_QUADRATIC = families.QUADRATIC.code

# A pivot this small beside the curvature that it came from is the rounding of a zero.
_FLAT = 1e-12


@blocks.value.register(Gaps)
def _value(gaps: Gaps, cones: Cones, slack: Floats) -> float:
    total = 0.0
    for i in range(len(gaps.table)):
        block = gaps.table[i]
        gap = gap_derivatives(block, cones.weights[own(block)], slack[own(block)])[0]
        total += generated.row(gap)[0] if gap > 0 else math.inf
    return total


@blocks.contains.register(Gaps)
def _contains(gaps: Gaps, cones: Cones, block: Any, entries: Floats) -> bool:
    return gap_derivatives(block, cones.weights[own(block)], entries)[0] > 0


@blocks.gradient.register(Gaps)
def _gradient(gaps: Gaps, cones: Cones, slack: Floats, out: Floats) -> None:
    for i in range(len(gaps.table)):
        block = gaps.table[i]
        weights, entries = cones.weights[own(block)], slack[own(block)]
        derivatives = gap_derivatives(block, weights, entries)
        slope = generated.row(derivatives[0])[1]
        _gap_gradient(block, weights, entries, derivatives, slope, out[own(block)])


@blocks.root.register(Gaps)
def _roots(gaps: Gaps, cones: Cones, slack: Floats, out: Floats) -> None:
    for i in range(len(gaps.table)):
        block = gaps.table[i]
        entries = out[cones.root_starts[block.root_start] :]
        _root(block, cones.weights[own(block)], slack[own(block)], entries)


@blocks.movement.register(Gaps)
def _movement(gaps: Gaps, cones: Cones, root: Floats, change: Floats) -> float:
    """Each block's own local norm."""
    largest = 0.0
    for i in range(len(gaps.table)):
        first, stop = gaps.table[i].root_start, gaps.table[i].root_stop
        largest = max(largest, blocks.scaled_length(cones, first, stop, root, change))
    return largest


@blocks.chord.register(Gaps)
def _chord(
    gaps: Gaps, cones: Cones, slack: Floats, change: Floats, ahead: float, behind: float
) -> tuple[float, float]:
    for i in range(len(gaps.table)):
        block = gaps.table[i]
        if block.family == _QUADRATIC:
            forward, backward = _quadratic_pressure(slack[own(block)], change[own(block)])
            ahead, behind = 1 / max(1 / ahead, forward), 1 / max(1 / behind, backward)
        else:
            ahead = blocks.longest_step(gaps, cones, block, slack, change, ahead)
            behind = -blocks.longest_step(gaps, cones, block, slack, change, -behind)
    return ahead, behind


@kernel
def gap_derivatives(block: Any, weights: Floats, slack: Floats) -> tuple[float, ...]:
    """The gap, and its derivatives in the three sums, from the block's own weights and slacks."""
    head = tail = 0.0
    for i in range(1, 1 + block.heads):
        head += generated.head_term(block.family, slack[i], weights[i])[0]
    for i in range(1 + block.heads, len(slack), block.width):
        tail += generated.tail_term(block.family, slack[i], slack[i + block.width - 1])[0]
    return generated.gap(block.family, slack[0], head, tail)


@kernel
def _root(block: Any, weights: Floats, slack: Floats, out: Floats) -> None:
    """The block's entries of R. With f = -log, R'R = f'' dgap dgap' + f' d2gap.

    The first term is the first row. The second, which is convex too, gets a Cholesky factor,
    with the tail eliminated before the heads so that nothing fills in.
    """
    family, heads, width = block.family, block.heads, block.width
    derivatives = gap_derivatives(block, weights, slack)
    gap, _, by_head, by_tail, by_head_head, by_head_tail = derivatives
    _, slope, root_of_curvature = generated.row(gap)
    _gap_gradient(block, weights, slack, derivatives, root_of_curvature, out)

    at = len(slack)
    explained = 0.0  # the part of the heads' curvature that the tail's rows account for
    for i in range(1 + heads, len(slack), width):
        _, by_first, _, curvature, mixed = generated.tail_term(
            family, slack[i], slack[i + width - 1]
        )
        pivot = math.sqrt(slope * by_tail * curvature)
        out[at + width - 1] = slope * by_tail * mixed / pivot
        out[at] = pivot
        coupling = slope * by_head_tail * by_first / pivot
        explained += coupling * coupling
        for j in range(heads):
            out[at + width + j] = (
                coupling * generated.head_term(family, slack[1 + j], weights[1 + j])[1]
            )
        at += width + heads

    # What is left over the heads is diagonal + rank_one * d d', with d the slopes of their terms.
    rank_one = slope * by_head_head - explained
    for i in range(1, 1 + heads):
        _, own_slope, curvature = generated.head_term(family, slack[i], weights[i])
        diagonal = slope * by_head * curvature
        pivot = diagonal + rank_one * own_slope**2
        flat = pivot <= _FLAT * (abs(diagonal) + explained * own_slope**2)
        out[at] = 0.0 if flat else math.sqrt(pivot)
        coupling = 0.0 if flat else rank_one * own_slope / out[at]
        for j in range(i + 1, 1 + heads):
            out[at + j - i] = coupling * generated.head_term(family, slack[j], weights[j])[1]
        rank_one -= coupling * coupling
        at += 1 + heads - i


@kernel
def _gap_gradient(
    block: Any,
    weights: Floats,
    slack: Floats,
    derivatives: tuple[float, ...],
    factor: float,
    out: Floats,
) -> None:
    """out = factor * the gap's gradient in the block's entries."""
    _, by_top, by_head, by_tail, _, _ = derivatives
    out[0] = factor * by_top
    for i in range(1, 1 + block.heads):
        out[i] = factor * by_head * generated.head_term(block.family, slack[i], weights[i])[1]
    for i in range(1 + block.heads, len(slack), block.width):
        last = i + block.width - 1
        _, by_first, by_second, _, _ = generated.tail_term(block.family, slack[i], slack[last])
        out[last] = factor * by_tail * by_second
        out[i] = factor * by_tail * by_first


@inline
def _quadratic_pressure(slack: Floats, change: Floats) -> tuple[float, float]:
    """1 / (the step to the cone's boundary), along `change` and against it; 0 if it is not met.

    Along the line, top * head - |tail|^2 = constant + 2 linear a + square a^2.
    """
    tail, tail_change = slack[2:], change[2:]
    constant = slack[0] * slack[1] - dot(tail, tail)
    linear = (slack[0] * change[1] + slack[1] * change[0]) / 2 - dot(tail, tail_change)
    square = change[0] * change[1] - dot(tail_change, tail_change)
    spread = math.sqrt(max(linear * linear - constant * square, 0.0))
    return (spread - linear) / constant, (spread + linear) / constant
