"""What cvxpy says of K itself: how far a point is from it, and where a linear function is least."""

import contextlib
from collections.abc import Iterator
from typing import Any

import cvxpy as cp
import numpy as np

from scribble_dsl.arrays import Floats
from scribble_dsl.checks import reference, stated
from scribble_dsl.expressions.description import Description
from scribble_dsl.geometry.body import Body

SOLVERS: dict[str, dict[str, Any]] = {
    "CLARABEL": {"chordal_decomposition_enable": False},
    "SCS": {"eps_abs": 1e-8, "eps_rel": 1e-8, "max_iters": 5000},
}


class Region:
    """K as the user stated it; then, for where cvxpy cannot take or solve that, as lowered.

    Each answer comes with the name of the form that gave it. A variable is measured from x1, in
    units of its Dikin half-width.
    """

    def __init__(self, description: Description, body: Body) -> None:
        played = body.conic.played
        self._center, self._units = body.center[:played], body.scales[:played]
        self._forms: dict[str, tuple[Any, list[Any]]] = {}
        move = cp.Variable(played)
        with contextlib.suppress(stated.NoForm):
            point = self._center + cp.multiply(self._units, move)
            self._forms["K as stated"] = move, stated.constraints(description, point)
        posed = reference.Posed(body, body.center)
        lowered = cp.multiply(1 / self._units, (posed.axes @ posed.move)[:played])
        self._forms["K as lowered"] = lowered, posed.constraints()

    def distances(self, point: Floats) -> Iterator[tuple[str, float]]:
        """In the variable that has to move most."""
        target = (point - self._center) / self._units
        for form, (move, constraints) in self._forms.items():
            problem = cp.Problem(cp.Minimize(cp.norm_inf(move - target)), constraints)
            for distance in reference.minima(problem, SOLVERS):
                if problem.status == cp.OPTIMAL:
                    yield form, distance

    def minimizers(self, cost: Floats) -> Iterator[tuple[str, Floats]]:
        scaled = cost * self._units
        scaled /= np.abs(scaled).max() or 1.0
        for form, (move, constraints) in self._forms.items():
            for _ in reference.minima(cp.Problem(cp.Minimize(scaled @ move), constraints), SOLVERS):
                yield form, self._center + self._units * move.value
