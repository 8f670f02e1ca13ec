"""The point of a body at which a linear function is least."""

from functools import cached_property

import numpy as np
from scipy import sparse

from scribble_dsl.arrays import Floats
from scribble_dsl.geometry import paths
from scribble_dsl.geometry.body import Body
from scribble_dsl.geometry.linear import LinearProgram, unit_rows


class Optimizer:
    """Gives a polytope's vertex, by HiGHS; any other set's optimum, along its central path."""

    def __init__(self, body: Body) -> None:
        self._body = body

    def minimize(self, cost: Floats, accuracy: float = 1e-11) -> Floats:
        """Takes and returns played variables. `accuracy` is relative to the cost's spread."""
        body = self._body
        cost = np.append(cost, np.zeros(len(body.center) - len(cost)))
        cost /= np.abs(cost).max() or 1.0
        spread = body.chart.spread(cost)
        if spread <= 1e-14 * (np.abs(cost) @ self._body.scales):
            return body.center[: body.conic.played].copy()
        point = None if body.conic.blocks else self._vertex(cost)
        if point is None:
            point = self._end_of_path(cost, accuracy * spread)
        return point[: body.conic.played].copy()

    def _end_of_path(self, cost: Floats, gap: float) -> Floats:
        path = paths.follow(self._body.chart, cost, np.zeros_like(cost))
        chart, weight = next(path)
        while weight * gap < 1 and (further := next(path, None)):
            chart, weight = further
        return chart.origin

    def _vertex(self, cost: Floats) -> Floats | None:
        """None where HiGHS's tolerances are too coarse for the set's shape."""
        program, center = self._body.program, self._body.center
        move = self._program.minimize(cost * self._body.scales)
        if move is None:
            return None
        point = center + self._body.scales * move
        point[np.abs(point) <= 1e-13 * np.abs(center)] = 0.0
        allowed = 1e-13 * program.slack(center) + program.rounding(np.abs(point))
        return point if (program.slack(point) >= -allowed).all() else None

    @cached_property
    def _program(self) -> LinearProgram:
        program = self._body.program
        matrix = program.stacked @ sparse.diags_array(self._body.scales)
        factors, fixed = unit_rows(matrix), program.equalities.shape[0]
        lowest = factors * np.append(-program.slack(self._body.center), np.zeros(fixed))
        highest = np.repeat([np.inf, 0.0], [len(program.offset), fixed])
        return LinearProgram(
            sparse.csr_array(sparse.diags_array(factors) @ matrix), lowest, highest
        )
