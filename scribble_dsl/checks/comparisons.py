"""One of our points beside cvxpy's answer: a pass, a failure, or neither."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from scribble_dsl.arrays import Floats
from scribble_dsl.cones import barrier
from scribble_dsl.expressions.description import Description
from scribble_dsl.geometry.body import Body
from scribble_dsl.geometry.membership import Membership
from scribble_dsl.geometry.own import OwnBody

if TYPE_CHECKING:
    from scribble_dsl.checks.region import Region

PASS, FAIL, INCONCLUSIVE = "pass", "fail", "inconclusive"

BEST_LIMIT = 1e-5  # of what the best point gains over x1
MEMBER_LIMIT = 1e-6  # in Dikin half-widths
_SURELY_OUTSIDE = 1e-3
_OBJECTIVE_ROUNDING = 1e-13  # for each slack


@dataclass(frozen=True)
class Comparison:
    name: str
    verdict: str
    error: float  # NaN if there is nothing to compare with
    remark: str

    def __str__(self) -> str:
        return f"{self.name}: {self.remark}"


class Judge:
    """A disagreement is our failure only if something besides the solver's word shows it."""

    def __init__(self, description: Description, body: Body) -> None:
        self._description, self._body = description, body
        # The statements can be read at a point only if it gives all their variables.
        self._all_played = not description.graph.variables(played=False)[0]
        self._membership = Membership(description, body.scales[: body.conic.played])

    def argmin(self, name: str, point: Floats, linear: Floats, limit: float) -> Comparison:
        """Judges our minimiser of a linear term plus the barrier, in the local norm.

        Where the two points differ, ours is wrong only if cvxpy's has the lower objective: within
        a distance d of the minimiser, the objective is at most about d^2 / 2 above its least.
        """
        from scribble_dsl.checks import own_reference, reference, stated

        body, program = self._body, self._body.program
        if fault := self._violation(point[: program.played]):
            return Comparison(name, FAIL, math.inf, f"is not inside the set: {fault}")
        if barrier.value(program.cones, program.slack(point)) == math.inf:
            return Comparison(name, FAIL, math.inf, "the barrier is infinite there")
        slacks = len(program.offset)
        noise = program.noise(point, np.abs(point)) * math.sqrt(slacks)
        excusable = (limit + noise) ** 2 / 2 + _OBJECTIVE_ROUNDING * slacks
        if isinstance(body, OwnBody):
            answers = own_reference.answers(body, point, linear)
        else:
            answers = reference.answers(body, point, linear)
        distances = []
        try:
            for answer in answers:
                remark = f"{answer.distance:.2g} from cvxpy's (limit {limit:g})"
                if answer.distance <= limit:
                    return Comparison(name, PASS, answer.distance, remark)
                if answer.gain > excusable:
                    return Comparison(name, FAIL, answer.distance, f"{remark}, which is better")
                distances.append(answer.distance)
        except stated.NoForm:
            return Comparison(name, INCONCLUSIVE, math.nan, "the barrier has no DCP form")
        if not distances:
            return Comparison(name, INCONCLUSIVE, math.nan, "cvxpy found no minimiser")
        cause = "rounding alone can move it so far" if noise > limit else "cvxpy's is no better"
        remark = f"{min(distances):.2g} from cvxpy's (limit {limit:g}), but {cause}"
        return Comparison(name, INCONCLUSIVE, min(distances), remark)

    def member(self, name: str, point: Floats) -> Comparison:
        if fault := self._violation(point):
            return Comparison(name, FAIL, math.inf, f"is not in the set: {fault}")
        found = Comparison(name, INCONCLUSIVE, math.nan, "cvxpy could not tell if it is in K")
        for form, distance in self._region.distances(point):
            remark = f"{distance:.2g} from {form} (limit {MEMBER_LIMIT:g})"
            if distance <= MEMBER_LIMIT:
                return Comparison(name, PASS, distance, remark)
            if distance > _SURELY_OUTSIDE and not self._all_played:
                return Comparison(name, FAIL, distance, remark)
            found = Comparison(name, INCONCLUSIVE, distance, remark)
        return found

    def best(self, name: str, point: Floats, cost: Floats) -> Comparison:
        """Judges our minimiser of `cost . x` by its value, since it need not be the only one."""
        inside = self.member(name, point)
        if inside.verdict != PASS:
            return inside
        center, units = self._body.center[: len(point)], self._body.scales[: len(point)]
        least_gain = 1e-4 * float(np.abs(cost) @ units)  # a cost may be constant on K
        found = Comparison(name, INCONCLUSIVE, math.nan, "cvxpy found no minimiser")
        for form, theirs in self._region.minimizers(cost):
            gain = max(float(cost @ (center - theirs)), least_gain) or 1.0
            excess = float(cost @ (point - theirs)) / gain
            remark = f"{abs(excess):.2g} from cvxpy's value over {form} (limit {BEST_LIMIT:g})"
            if abs(excess) <= BEST_LIMIT:
                return Comparison(name, PASS, abs(excess), remark)
            # A solver's point may be a little outside. Drawn in halfway, it is still the better.
            witness = theirs + excess / 2 * (center - theirs)
            surely = not self._violation(witness) if self._all_played else excess > _SURELY_OUTSIDE
            if excess > 0 and surely:
                return Comparison(name, FAIL, excess, f"{remark}, which is better")
            found = Comparison(name, INCONCLUSIVE, abs(excess), f"{remark}, which is in doubt")
        return found

    @cached_property
    def _region(self) -> "Region":
        from scribble_dsl.checks.region import Region

        return Region(self._description, self._body)

    def _violation(self, x: Floats) -> str:
        """The first of the user's constraints that is seen to fail; or nothing."""
        violations = self._membership.violations(x) if self._all_played else []
        return str(violations[0]) if violations else ""
