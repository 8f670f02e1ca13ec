"""One block's barrier, whatever its family. Each function takes the whole slack vector."""

import math
from typing import Any

from scribble_dsl.arrays import Floats
from scribble_dsl.compiled.jit import kernel
from scribble_dsl.compiled.vectors import combine
from scribble_dsl.cones import families, gaps, semidefinite
from scribble_dsl.cones.layout import Cones

_QUADRATIC, _SEMIDEFINITE = families.QUADRATIC.code, families.SEMIDEFINITE.code
_REFINEMENTS = 2  # leave a step within a fifth of the longest


@kernel
def value(cones: Cones, block: Any, slack: Floats) -> float:
    own = slice(block.start, block.stop)
    if block.family == _SEMIDEFINITE:
        return semidefinite.value(block.side, slack[own], cones.work)
    return gaps.value(block, cones.weights[own], slack[own])


@kernel
def gradient(cones: Cones, block: Any, slack: Floats, out: Floats) -> None:
    own = slice(block.start, block.stop)
    if block.family == _SEMIDEFINITE:
        semidefinite.gradient(block.side, slack[own], cones.work, out[own])
    else:
        gaps.gradient(block, cones.weights[own], slack[own], out[own])


@kernel
def root(cones: Cones, block: Any, slack: Floats, out: Floats) -> None:
    own, entries = slice(block.start, block.stop), out[cones.root_starts[block.root_start] :]
    if block.family == _SEMIDEFINITE:
        semidefinite.root(block.side, slack[own], cones.work, entries)
    else:
        gaps.root(block, cones.weights[own], slack[own], entries)


@kernel
def chord(
    cones: Cones, block: Any, slack: Floats, change: Floats, ahead: float, behind: float
) -> tuple[float, float]:
    """The steps along `change` and against it, shortened until they stay in the block."""
    own = slice(block.start, block.stop)
    if block.family == _QUADRATIC:
        forward, backward = gaps.quadratic_pressure(slack[own], change[own])
        return 1 / max(1 / ahead, forward), 1 / max(1 / behind, backward)
    return (
        _longest_step(cones, block, slack[own], change[own], ahead),
        -_longest_step(cones, block, slack[own], change[own], -behind),
    )


@kernel
def _longest_step(cones: Cones, block: Any, slack: Floats, change: Floats, step: float) -> float:
    """By bisection, which returns no step that it has not tried. A short one costs no bias."""
    trial, weights = cones.work[: len(slack)], cones.weights[block.start : block.stop]
    inner, outer, refinements = 0.0, step, 0
    while refinements <= _REFINEMENTS and step != 0:
        combine(trial, slack, step, change)
        if block.family == _SEMIDEFINITE:
            inside = semidefinite.cholesky(block.side, trial, trial)
        else:
            inside = gaps.gap_derivatives(block, weights, trial)[0] > 0
        if inside and step == outer:
            return step
        inner, outer = (step, outer) if inside else (inner, step)
        refinements += inner != 0
        step = (inner + outer) / 2 if inner else math.copysign(min(abs(outer) / 2, 2.0), outer)
    return inner
