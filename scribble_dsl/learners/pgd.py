"""BanditPGD (Flaxman, Kalai and McMahan): projected gradient descent on a shrunken set.

With r the radius of a ball about x1 that lies in K, a point x of K stands for (1 - a) x + a x1,
and the play adds a step of length delta = a r. With R the radius of K, the regret is about
R n L sqrt(T) / delta + 2 a L T, which the settings below minimise: of order T^(3/4).
"""

import math
from typing import NamedTuple

import numpy as np

from scribble_dsl.arrays import Floats
from scribble_dsl.compiled import random
from scribble_dsl.compiled.vectors import accumulate, assign, clear, dot
from scribble_dsl.geometry import projection
from scribble_dsl.geometry.body import Body
from scribble_dsl.learners import protocol

_ACCURACY = 1e-2  # of a projection, as a share of the step that it undoes


class BanditPgd(NamedTuple):
    projector: projection.Projector
    point: Floats  # x, in all the columns
    center: Floats
    axes: Floats  # orthogonal, one a row, of length r in the played variables
    shrink: float  # a
    rate: float  # x moves by this times the loss times the step from x1
    stream: random.Stream
    draws: Floats
    target: Floats

    def absorb(self, evidence: protocol.Evidence) -> None:
        played = self.axes[:, : len(self.target)]
        drift = self.rate * self.shrink * evidence.rounds / len(played)
        target = self.center[: len(self.target)] - drift * (played @ evidence.slope) @ played
        projection.find_nearest(self.projector, target, _ACCURACY, self.point)

    def blank_ticket(self) -> Floats:
        return np.zeros_like(self.point)

    def recommend(self) -> Floats:
        return self.point


def create(body: Body, options: protocol.Options) -> BanditPgd:
    horizon, bound = options.horizon_and_bound("pgd")
    (axes, inner, outer), n = body.dense_chart.principal_axes(body.logarithms), body.dimension
    shrink = min(0.5, math.sqrt(outer * n / (2 * inner)) / horizon**0.25)
    delta = shrink * inner
    eta = outer * delta / (n * bound * math.sqrt(horizon))
    return BanditPgd(
        projection.create(body),
        body.center.copy(),
        body.center.copy(),
        axes * inner * (1 - body.margin),
        shrink,
        eta * n / (delta * inner * (1 - shrink)),
        random.seeded(options.seed),
        np.zeros(n),
        np.zeros(body.conic.played),
    )


@protocol.ask.register(BanditPgd)
def _ask(learner: BanditPgd, play: Floats, ticket: Floats) -> None:
    draws, shrink = learner.draws, learner.shrink
    random.fill_normal(learner.stream, draws)
    length = math.sqrt(dot(draws, draws))
    clear(ticket)
    for j in range(len(draws)):
        accumulate(ticket, draws[j] / length, learner.axes[j])
    assign(play, 1 - shrink, learner.point)
    accumulate(play, shrink, learner.center)
    accumulate(play, shrink, ticket)


@protocol.tell.register(BanditPgd)
def _tell(learner: BanditPgd, ticket: Floats, loss: float) -> None:
    assign(learner.target, 1.0, learner.point)
    accumulate(learner.target, -learner.rate * loss, ticket)
    projection.project(learner.projector, learner.target, _ACCURACY, learner.point)
