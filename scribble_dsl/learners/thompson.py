"""Linear Thompson sampling: play the best point for a slope drawn from the posterior.

Where losses are steady it learns far faster than SCRiBLe. It has no worst-case guarantee: it cannot
see a change in what it has stopped trying.
"""

import copy
from typing import Any, NamedTuple

import numpy as np

from scribble_dsl.arrays import Floats, Integers
from scribble_dsl.compiled import random
from scribble_dsl.compiled.jit import entry, kernel
from scribble_dsl.compiled.vectors import accumulate, assign, dot
from scribble_dsl.geometry import oracles
from scribble_dsl.geometry.body import Body
from scribble_dsl.learners import protocol, regression

_WIDTH = 0.85  # of a draw, as a share of the posterior's
# Some draws are much wider, and are played once: they look again at what had been ruled out.
_BOLD_SHARE, _BOLD_WIDTH = 0.1, 4.0
_LONGEST_HOLD = 16.0  # plays of one draw
_PLEASANT = -2.0  # standard deviations: a play that surprises so is made again, to find out more


class Thompson(NamedTuple):
    model: regression.Regression
    oracle: Any
    center: Floats  # x1, in all the columns
    free: Integers  # the played columns that fix the others
    coordinates: Floats  # take their change from x1 to the features
    basis: Floats  # takes the features back to the played variables' change
    target: Floats  # the best point for the last draw
    base: Floats  # where a shortened step starts
    held: Integers  # for how many more plays that draw is kept
    slope: Floats
    cost: Floats
    stream: random.Stream
    exploration: float
    retention: float

    def absorb(self, evidence: protocol.Evidence) -> None:
        """The old plays give the scatter. The level is left to be learnt again."""
        model, moments = self.model, self.model.moments
        features = evidence.moves[:, self.free] @ self.coordinates.T
        model.scatter[:] = features.T @ features
        slope = evidence.slope @ self.basis
        model.cross[:] = model.scatter @ slope
        moments["age"], moments["count"] = len(features), evidence.rounds
        moments["squares"] = model.cross @ slope + evidence.rounds * evidence.noise**2

    def blank_ticket(self) -> Floats:
        """The play's features."""
        return np.zeros_like(self.slope)

    def recommend(self) -> Floats:
        model, cost = copy.deepcopy(self.model), np.zeros_like(self.cost)
        _fit(model)
        cost[self.free] = model.slope @ self.coordinates
        return self.oracle.best(cost, len(self.center))


def create(body: Body, options: protocol.Options) -> Thompson:
    chart, n = body.dense_chart, body.dimension
    free = chart.free[chart.hidden :].astype(np.int64)
    return Thompson(
        regression.create(n),
        oracles.create(body),
        body.center.copy(),
        free,
        chart.coordinates[:, free].copy(),
        chart.basis[: body.conic.played, chart.hidden :].copy(),
        body.center.copy(),
        body.center.copy(),
        np.zeros(1, dtype=np.int64),
        np.zeros(n),
        np.zeros(body.conic.played),
        random.seeded(options.seed, branch=2),
        options.exploration,
        options.retention,
    )


@protocol.ask.register(Thompson)
def _ask(learner: Thompson, play: Floats, ticket: Floats) -> None:
    is_new = learner.held[0] == 0
    is_bold = is_new and random.uniform(learner.stream) < _BOLD_SHARE
    if is_new:
        _redraw(learner, _BOLD_WIDTH if is_bold else _WIDTH)
    share, base, target = learner.exploration, learner.base, learner.target
    assign(play, 1 - share, base)
    accumulate(play, share, target)
    for j in range(len(base)):
        base[j] += share * share * (target[j] - base[j])
    describe(learner, play, ticket)
    if is_new:
        learner.held[0] = 1 if is_bold else _hold(learner.model, ticket)
    learner.held[0] -= 1


@protocol.tell.register(Thompson)
def _tell(learner: Thompson, ticket: Floats, loss: float) -> None:
    surprise = regression.update(learner.model, ticket, loss, learner.retention)
    if surprise < _PLEASANT and learner.held[0] < 2:
        learner.held[0] = 2
    if learner.model.moments[0].age == 0:  # it has started again
        learner.held[0] = 0


@kernel
def describe(learner: Thompson, play: Floats, out: Floats) -> None:
    """Writes the features of any play."""
    move = learner.slope
    for j in range(len(move)):
        move[j] = play[learner.free[j]] - learner.center[learner.free[j]]
    for j in range(len(move)):
        out[j] = dot(move, learner.coordinates[j])


@kernel
def _redraw(learner: Thompson, width: float) -> None:
    """The best point is found the more exactly, the more is known."""
    model = learner.model
    regression.fit(model)
    regression.draw(model, learner.stream, width, learner.slope)
    for j in range(len(learner.free)):
        learner.cost[learner.free[j]] = dot(learner.slope, learner.coordinates[:, j])
    accuracy = max(1e-5, 0.1 / (30 + model.moments[0].count))
    oracles.lowest(learner.oracle, learner.cost, accuracy, learner.target)


@kernel
def _hold(model: regression.Regression, features: Floats) -> int:
    """How often to make a play: more than once only if that would hardly change the posterior."""
    settled = model.moments[0].count / (2 * len(features) + 20)
    familiar = 0.5 / regression.leverage(model, features)
    return int(min(_LONGEST_HOLD, 1 + min(settled, familiar)))


@entry
def _fit(model: regression.Regression) -> None:
    regression.fit(model)
