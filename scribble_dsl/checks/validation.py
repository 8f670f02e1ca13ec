"""Holds a run against cvxpy: x1, argmins and plays along the way, and the best in hindsight."""

import copy
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from scribble_dsl.arrays import Floats
from scribble_dsl.checks.comparisons import FAIL, INCONCLUSIVE, PASS, Comparison, Judge
from scribble_dsl.cones import barrier
from scribble_dsl.expressions.description import Description
from scribble_dsl.geometry import newton
from scribble_dsl.geometry.body import Body
from scribble_dsl.geometry.own import OwnBody
from scribble_dsl.learners import hybrid, loop, paper, routed, scribble
from scribble_dsl.learners.protocol import Options, State
from scribble_dsl.wording import counted

Minimize = Callable[[Floats], Floats]

CENTER_LIMIT = 1e-6
ARGMIN_LIMIT = 1e-3

_CHECKPOINTS = 4
_TRIAL_ROUNDS = 5000
_DECREMENT = 1e-8
_MOST_STEPS = 500


@dataclass(frozen=True)
class Validation:
    center: Comparison
    argmins: list[Comparison]
    plays: list[Comparison]
    best: Comparison | None  # None where there were no loss vectors

    @property
    def comparisons(self) -> list[Comparison]:
        return [self.center, *self.argmins, *self.plays, *filter(None, [self.best])]

    @property
    def verdict(self) -> str:
        verdicts = {comparison.verdict for comparison in self.comparisons}
        return next(verdict for verdict in (FAIL, INCONCLUSIVE, PASS) if verdict in verdicts)

    @property
    def ok(self) -> bool:
        return self.verdict == PASS

    @property
    def failed(self) -> bool:
        return self.verdict == FAIL

    @property
    def center_error(self) -> float:
        return self.center.error

    @property
    def argmin_error(self) -> float:
        return float(np.max([comparison.error for comparison in self.argmins], initial=0.0))

    def facts(self) -> dict[str, object]:
        """As plain data."""
        names = "ok", "verdict", "center_error", "argmin_error"
        checks = [vars(comparison) for comparison in self.comparisons]
        return {name: getattr(self, name) for name in names} | {"checks": checks}

    def __str__(self) -> str:
        heading = f"{self.verdict}: {counted(len(self.comparisons), 'comparison')} with cvxpy"
        return "\n  ".join([heading, *map(str, self.comparisons)])


class Audit:
    """Looks in on a run after each of the rounds in `due`, and changes nothing in it."""

    def __init__(self, description: Description, body: Body, rounds: int) -> None:
        """Raises `UnboundedSet` for a set that has no centre."""
        self._body, self._judge = body, Judge(description, body)
        self.due = sorted({round(rounds ** (k / _CHECKPOINTS)) for k in range(1, _CHECKPOINTS + 1)})
        terms = len(body.own.symbols) if isinstance(body, OwnBody) else len(body.program.offset)
        self.center = self._judge.argmin("x1", body.center, np.zeros(terms), CENTER_LIMIT)
        self._argmins: list[Comparison] = []
        self._plays: list[Comparison] = []

    def observe(self, round: int, learner: State, play: Floats) -> None:
        self._plays.append(self._judge.member(f"play {round:,}", play))
        learner = learner.inner if isinstance(learner, routed.Routed) else learner
        learner = learner.guard if isinstance(learner, hybrid.Hybrid) else learner
        if isinstance(learner, paper.Paper):
            eta, steps = learner.eta, 0 if learner.exact else _MOST_STEPS
        elif isinstance(learner, scribble.Scribble):
            eta, steps = learner.rate(), _MOST_STEPS
        else:
            return
        # A learner that only steps toward the argmin has its copy go the rest of the way.
        at, linear = copy.deepcopy(learner.at), eta * learner.estimates
        newton.minimize(at, linear, _DECREMENT, steps)
        name, point = f"argmin after round {round:,}", at.point.copy()
        weights = _weights(self._body, at, linear)
        self._argmins.append(self._judge.argmin(name, point, weights, ARGMIN_LIMIT))

    def report(self, total: Floats | None, minimize: Minimize) -> Validation:
        """`total` is the sum of the loss vectors, if they are known."""
        name = "best in hindsight"
        best = None if total is None else self._judge.best(name, minimize(total), total)
        return Validation(self.center, self._argmins, self._plays, best)


def validate(
    description: Description, body: Body, minimize: Minimize, *, seed: int = 0
) -> Validation:
    """Audits a run of the default learner on random losses."""
    audit = Audit(description, body, _TRIAL_ROUNDS)
    if audit.center.verdict == FAIL or not body.dimension:  # a run needs x1, and room to move
        return audit.report(None, minimize)
    rng, played = np.random.default_rng(seed), body.conic.played
    learner = scribble.create(body, Options(seed=seed))
    ask, tell = loop.bind(learner)
    play, total, ticket = np.zeros(played), np.zeros(played), learner.blank_ticket()
    mean, center, units = rng.normal(size=played), body.center[:played], body.scales[:played]
    for round in range(1, _TRIAL_ROUNDS + 1):
        vector = rng.normal(mean) / units
        total += vector
        ask(play, ticket)
        tell(ticket, float(vector @ (play - center)))
        if round in audit.due:
            audit.observe(round, learner, play)
    return audit.report(total, minimize)


def _weights(body: Body, at: newton.Iterate, linear: Floats) -> Floats:
    """A linear term in the learner's coordinates, as weights on the slacks; or on the variables,
    for a barrier of the user's own. This spoils the factor of `at`."""
    program, slacks = body.program, len(body.program.offset)
    if isinstance(body, OwnBody):
        maps = at.frame.maps[slacks : slacks + len(body.own.symbols)]
        return np.linalg.lstsq(maps.T, linear)[0]
    # The Newton step from x1 has H step = -(linear + g), with H = A'R'R A and g = A' by_slack.
    first = newton.start(program.cones, at.frame)
    newton.minimize(first, linear, 0.0, 0)
    _, root = barrier.derivatives(program.cones, first.image[:slacks])
    return -(root @ first.step_image[:slacks]) @ root - first.by_slack
