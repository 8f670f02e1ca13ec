"""Holds x1, and argmins from a short run, against cvxpy's."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from scribble_dsl.arrays import Floats
from scribble_dsl.cones import barrier
from scribble_dsl.expressions.description import Description
from scribble_dsl.geometry import newton
from scribble_dsl.geometry.body import Body
from scribble_dsl.geometry.membership import Membership
from scribble_dsl.learners import loop, scribble
from scribble_dsl.learners.protocol import Options

PASS, FAIL, INCONCLUSIVE = "pass", "fail", "inconclusive"

CENTER_LIMIT = 1e-6
ARGMIN_LIMIT = 1e-3

_STRENGTHS = (1.0, 30.0, 1000.0)  # the linear terms' local norms at x1
_ROUNDS_BETWEEN = 50
_DECREMENT = 1e-8
_MOST_STEPS = 500
_OBJECTIVE_ROUNDING = 1e-13  # for each slack


@dataclass(frozen=True)
class Comparison:
    """One of our points beside cvxpy's."""

    name: str
    verdict: str
    error: float  # in the local norm; NaN if there is nothing to compare with
    remark: str

    def __str__(self) -> str:
        return f"{self.name}: {self.remark}"


@dataclass(frozen=True)
class Validation:
    center: Comparison
    argmins: list[Comparison]

    @property
    def verdict(self) -> str:
        verdicts = {comparison.verdict for comparison in [self.center, *self.argmins]}
        return next(verdict for verdict in (FAIL, INCONCLUSIVE, PASS) if verdict in verdicts)

    @property
    def ok(self) -> bool:
        return self.verdict == PASS

    @property
    def center_error(self) -> float:
        return self.center.error

    @property
    def argmin_error(self) -> float:
        return float(np.max([comparison.error for comparison in self.argmins], initial=0.0))

    def __str__(self) -> str:
        heading = f"{self.verdict}: distances from cvxpy's minimisers, in the local norm"
        return "\n  ".join([heading, *map(str, [self.center, *self.argmins])])


def validate(description: Description, body: Body, *, seed: int = 0) -> Validation:
    """Raises `UnboundedSet` for a set that has no centre."""
    judge = _Judge(description, body)
    center = judge.compare("x1", body.center, np.zeros(len(body.program.offset)), CENTER_LIMIT)
    if center.verdict == FAIL or not body.dimension:  # a run needs x1, and room to move
        return Validation(center, [])
    argmins = [
        judge.compare(f"argmin for a linear term of norm {strength:g}", point, linear, ARGMIN_LIMIT)
        for strength, point, linear in _argmins(body, seed)
    ]
    return Validation(center, argmins)


class _Judge:
    def __init__(self, description: Description, body: Body) -> None:
        self._body = body
        # The statements can be read at a point only if it gives all their variables.
        self._all_played = not description.graph.variables(played=False)[0]
        self._membership = Membership(description, body.scales[: body.conic.played])

    def compare(self, name: str, point: Floats, linear: Floats, limit: float) -> Comparison:
        """Judges our minimiser of `linear . slack + barrier`.

        Where the two points differ, ours is wrong only if cvxpy's has the lower objective: within
        a distance d of the minimiser, the objective is at most about d^2 / 2 above its least.
        """
        from scribble_dsl.checks import reference

        if fault := self._outside(point):
            return Comparison(name, FAIL, math.inf, f"is not inside the set: {fault}")
        noise = self._body.program.noise(point, np.abs(point)) * math.sqrt(len(linear))
        excusable = (limit + noise) ** 2 / 2 + _OBJECTIVE_ROUNDING * len(linear)
        distances = []
        for answer in reference.answers(self._body, point, linear):
            remark = f"{answer.distance:.2g} (limit {limit:g})"
            if answer.distance <= limit:
                return Comparison(name, PASS, answer.distance, remark)
            if answer.gain > excusable:
                return Comparison(name, FAIL, answer.distance, f"{remark}, and cvxpy's is better")
            distances.append(answer.distance)
        if not distances:
            return Comparison(name, INCONCLUSIVE, math.nan, "cvxpy found no minimiser")
        cause = "rounding alone can move it so far" if noise > limit else "cvxpy's is no better"
        remark = f"{min(distances):.2g} (limit {limit:g}), but {cause}"
        return Comparison(name, INCONCLUSIVE, min(distances), remark)

    def _outside(self, point: Floats) -> str:
        """Why the point is not in the set, as the user wrote it or as lowered; or nothing."""
        program = self._body.program
        if self._all_played:
            for violation in self._membership.violations(point[: program.played]):
                return str(violation)
        if barrier.value(program.cones, program.slack(point)) == math.inf:
            return "the barrier is infinite there"
        return ""


def _argmins(body: Body, seed: int) -> Iterator[tuple[float, Floats, Floats]]:
    """For each strength: the compiled argmin, and its linear term as weights on the slacks."""
    program = body.program
    at, at_center = (body.iterate() for _ in range(2))
    _, root = barrier.derivatives(program.cones, program.slack(body.center))
    for strength, estimates in zip(_STRENGTHS, _summed_estimates(body, seed), strict=False):
        linear = estimates * (strength / newton.minimize(at_center, estimates, 0.0, 0))
        newton.minimize(at, linear, _DECREMENT, _MOST_STEPS)
        # Any Newton step has H step = -(linear + g), which gives the same term on the slacks.
        newton.minimize(at_center, linear, 0.0, 0)
        step = at_center.step_image[: len(program.offset)]
        yield strength, at.point.copy(), -(root @ step) @ root - at_center.by_slack


def _summed_estimates(body: Body, seed: int) -> Iterator[Floats]:
    """The learner's sum of loss estimates, every so many rounds of a run on random losses."""
    rng, played = np.random.default_rng(seed), body.conic.played
    learner = scribble.create(body, Options(seed=seed))
    ask, tell = loop.bind(learner)
    play, ticket, mean = np.zeros(played), learner.blank_ticket(), rng.normal(size=played)
    while True:
        for vector in rng.normal(mean, size=(_ROUNDS_BETWEEN, played)) / body.scales[:played]:
            ask(play, ticket)
            tell(ticket, float(vector @ (play - body.center[:played])))
        yield learner.estimates
