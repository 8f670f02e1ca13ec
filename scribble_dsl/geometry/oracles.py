"""Linear minimisers over K for compiled learners, which call them round after round."""

import copy
import math
from typing import Any, NamedTuple

import numpy as np

from scribble_dsl.arrays import Floats
from scribble_dsl.compiled.jit import generic, kernel
from scribble_dsl.compiled.vectors import assign, dot
from scribble_dsl.geometry import dense, newton, routes
from scribble_dsl.geometry.body import Body

_RETREAT = 0.125  # of the way back to x1, for a cost that the last answer does not suit
_WARM = 3.0  # the Newton decrement below which the last answer is a good start
_GROWTH, _CAREFUL_GROWTH = 25.0, 3.0
_NEAR = 0.9  # a decrement below 1 bounds the distance from the path
_MOST_STEPS = 40  # for each weight
_ALL_THE_WAY = np.geomspace(1, 1e8, 18)


class PathOracle(NamedTuple):
    """Follows the barrier's central path."""

    at: newton.Iterate  # the last answer
    linear: Floats

    def best(self, cost: Floats, columns: int) -> Floats:
        """For Python, which asks once: from x1 in short strides, leaving the oracle as it is."""
        at = newton.start(self.at.cones, copy.deepcopy(self.at.frame))
        linear = at.pull(cost)
        for weight in _ALL_THE_WAY / (np.linalg.norm(linear) or 1.0):
            newton.minimize(at, weight * linear, _NEAR, _MOST_STEPS)
        return at.point


class RouteOracle(NamedTuple):
    """A dynamic program over the arcs."""

    arcs: routes.Arcs

    def best(self, cost: Floats, columns: int) -> Floats:
        return self.arcs.cheapest(cost[self.arcs.links], columns)


def create(body: Body) -> PathOracle | RouteOracle:
    if body.network:
        return RouteOracle(routes.Arcs.of(body.network))
    at = body.iterate(body.dense_chart)
    return PathOracle(at, np.zeros_like(at.z))


@generic
def lowest(oracle: Any, cost: Floats, accuracy: float, out: Floats) -> None:
    """Writes all the columns of a point at which `cost . x` is least, to within about
    `accuracy * theta` times the cost's spread over the Dikin ellipsoid at x1."""


@lowest.register(RouteOracle)
def _cheapest_route(oracle: RouteOracle, cost: Floats, accuracy: float, out: Floats) -> None:
    arcs = oracle.arcs
    for arc in range(len(arcs.costs)):
        arcs.costs[arc] = cost[arcs.links[arc]]
    routes.cheapest(arcs, out)


@lowest.register(PathOracle)
def _end_of_path(oracle: PathOracle, cost: Floats, accuracy: float, out: Floats) -> None:
    at, linear, slacks = oracle.at, oracle.linear, len(oracle.at.by_slack)
    dense.pull(at.frame, slacks, cost, linear)
    spread = math.sqrt(dot(linear, linear))  # the chart is whitened at x1
    if not spread > 0:
        assign(out, 1.0, at.frame.origin[slacks:])
        return
    assign(linear, 1 / spread, linear)
    last = 1 / accuracy
    if newton.newton_decrement(at, last, linear) < _WARM:
        arrived = _climb(at, linear, 0.0, last, last, _GROWTH)
    else:
        arrived = _climb(at, linear, _RETREAT, 2 / _RETREAT, last, _GROWTH)
    if not arrived:  # long strides can leave Newton creeping along a curved boundary
        _climb(at, linear, 1.0, 1.0, last, _CAREFUL_GROWTH)
    assign(out, 1.0, at.image[slacks:])


@kernel
def _climb(
    at: newton.Iterate, linear: Floats, retreat: float, weight: float, last: float, growth: float
) -> bool:
    """Goes some of the way back to x1, then follows the path from `weight` to the `last` one."""
    if retreat:
        assign(at.step, -1.0, at.z)
        newton.advance(at, retreat)
        newton.refactor(at)
    while newton.argmin(at, min(weight, last), linear, _NEAR, _MOST_STEPS) <= _NEAR:
        if weight >= last:
            return True
        weight *= growth
    return False
