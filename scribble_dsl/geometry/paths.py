"""Following a barrier's central paths: into the set, to its centre, and out to an optimum."""

import math
from collections.abc import Iterator

import numpy as np

from scribble_dsl.arrays import Floats
from scribble_dsl.cones import barrier
from scribble_dsl.geometry import newton
from scribble_dsl.geometry.charts import Chart, chart_near
from scribble_dsl.geometry.program import Program

_STEPS_BETWEEN_CHARTS = 25
_NEAR = 0.25  # the Newton decrement within which a point counts as on its path
# Of the linear term's weight, from one point of a path to the next, and in all.
_GREATEST_GROWTH, _LEAST_GROWTH, _LONGEST_PATH = 20.0, 1.1, 1e35


def descend(chart: Chart, linear: Floats, tolerance: float, charts: int) -> tuple[Chart, float]:
    """Minimises `linear . x + barrier(x)` from a whitened chart's origin.

    Returns a whitened chart at the last point, and the Newton decrement there: above `tolerance`
    if the steps ran out, and infinite if rounding stopped them.
    """
    program = chart.program
    for _ in range(charts):
        at = newton.start(program.cones, chart.frame())
        decrement = newton.minimize(at, chart.pull(linear), tolerance, _STEPS_BETWEEN_CHARTS)
        if not at.z.any():
            return chart, decrement if decrement < 1 else math.inf
        if not program.holds(at.point):
            return chart, math.inf
        chart = chart.whitened(at.point)
        if not tolerance < decrement < math.inf:
            break
    return chart, math.inf if math.isnan(decrement) else decrement


def follow(chart: Chart, cost: Floats, tilt: Floats) -> Iterator[tuple[Chart, float]]:
    """Minimisers of `(tilt + weight * cost) . x + barrier(x)` as the weight grows, each with its
    weight, until rounding ends the path. The chart's origin is the minimiser for weight 0."""
    weight, growth = 1 / chart.spread(cost), _GREATEST_GROWTH
    yield chart, weight
    last_weight = weight * _LONGEST_PATH
    while growth > _LEAST_GROWTH and weight < last_weight:
        reached, decrement = descend(chart, tilt + growth * weight * cost, _NEAR, charts=2)
        if decrement == math.inf:
            return
        if decrement > _NEAR:  # too long a stride leaves Newton creeping along a curved boundary
            growth = math.sqrt(growth)
            continue
        chart, weight, growth = reached, growth * weight, min(growth**1.5, _GREATEST_GROWTH)
        yield chart, weight


def enter(
    program: Program,
    start: Floats,
    shift: Floats,
    widths: Floats,
    drift: Floats | None = None,
    pull: float = 1.0,
) -> Iterator[tuple[Chart, float]]:
    """Heads for the inside, from a start whose slacks plus `shift` are inside, and whose
    equalities plus `drift` hold.

    It lowers t in `slack + t * shift`. Each chart on the way has t for its last column, and comes
    with a bound on how much further t can fall: below zero is inside, and a limit of zero means
    that the set has no interior.

    A pull toward the start keeps the path bounded even where the set is not. At full strength it
    makes the start a minimiser, but may hold back a variable that has far to go.
    """
    drift = np.zeros_like(program.equality_offset) if drift is None else drift
    shifted = program.shifted(shift, drift)
    origin = np.append(start, 1.0)
    chart = chart_near(shifted, origin, np.append(widths, 1.0)).whitened(origin)
    tilt = -barrier.gradient(shifted.cones, shifted.slack(origin)) @ shifted.operator
    cost = np.zeros_like(origin)
    cost[-1] = 1.0
    if pull < 1:
        tilt = np.append(pull * tilt[:-1], shifted.matrix.shape[0])
        chart, _ = descend(chart, tilt, _NEAR, charts=8)
    for reached, weight in follow(chart, cost, tilt):
        yield reached, shifted.matrix.shape[0] / weight
