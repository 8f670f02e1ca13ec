"""Thompson sampling, guarded by SCRiBLe.

Each round goes to SCRiBLe with probability p, and otherwise to Thompson, whose regression hears
every round. p comes from exponential weights on the two learners' importance-weighted losses, so
it rises if Thompson falls behind. docs/hybrid.md gives the argument.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from scribble_dsl.arrays import Floats
from scribble_dsl.compiled import random
from scribble_dsl.compiled.jit import inline
from scribble_dsl.geometry.body import Body
from scribble_dsl.learners import protocol, residuals, scribble, thompson

_FLOOR = 1 / 80

SCORE = np.dtype(
    [
        ("lead", np.float64),  # an unbiased estimate of Thompson's total loss less SCRiBLe's
        ("squares", np.float64),  # about the sum of its terms' squares: see `_tell`
        ("told", np.float64),
        ("share", np.float64),  # p
    ]
)


class Hybrid(NamedTuple):
    sampler: thompson.Thompson
    guard: scribble.Scribble
    score: Any  # one SCORE
    gauge: Any  # one residuals.GAUGE
    stream: random.Stream

    @property
    def retention(self) -> float:
        return self.guard.retention

    def absorb(self, evidence: protocol.Evidence) -> None:
        self.sampler.absorb(evidence)
        self.guard.absorb(evidence)

    def blank_ticket(self) -> Floats:
        """The play's weight in the score, its features, then room for SCRiBLe's ticket."""
        return np.concatenate([[0.0], self.sampler.blank_ticket(), self.guard.blank_ticket()])

    def recommend(self) -> Floats:
        return (self.guard if self.score["share"][0] > 0.5 else self.sampler).recommend()


def create(body: Body, options: protocol.Options) -> Hybrid:
    return Hybrid(
        thompson.create(body, options),
        scribble.create(body, options),
        np.array([(0.0, 0.0, 0.0, _FLOOR)], SCORE),
        np.zeros(1, residuals.GAUGE),
        random.seeded(options.seed, branch=3),
    )


@protocol.ask.register(Hybrid)
def _ask(learner: Hybrid, play: Floats, ticket: Floats) -> None:
    p, split = learner.score[0].share, 1 + len(learner.sampler.slope)
    if random.uniform(learner.stream) < p:
        protocol.ask(learner.guard, play, ticket[split:])
        thompson.describe(learner.sampler, play, ticket[1:split])
        ticket[-1] /= p
        ticket[0] = -1 / p
    else:
        protocol.ask(learner.sampler, play, ticket[1:split])
        ticket[0] = 1 / (1 - p)


@protocol.tell.register(Hybrid)
def _tell(learner: Hybrid, ticket: Floats, loss: float) -> None:
    score, split = learner.score[0], 1 + len(learner.sampler.slope)
    retention = learner.guard.retention
    protocol.tell(learner.sampler, ticket[1:split], loss)
    if ticket[0] < 0:
        protocol.tell(learner.guard, ticket[split:], loss)
    term = ticket[0] * residuals.residual(learner.gauge[0], loss)
    score.lead = retention * score.lead + term
    # When Thompson has almost no rounds its terms are huge, but they then move p very little.
    rarity = max(1.0, _FLOOR * ticket[0])
    score.squares = retention * score.squares + term * term / rarity
    score.told = retention * score.told + 1
    score.share = _share(score, learner.gauge[0])


@inline
def _share(score: Any, gauge: Any) -> float:
    """p: between the floor, where it starts, and 1 - 1 / sqrt(t)."""
    if not score.lead > 0:
        return _FLOOR
    eta = 1 / math.sqrt(score.squares + score.told * (gauge.largest / gauge.unit) ** 2)
    odds = _FLOOR / (1 - _FLOOR) * math.exp(min(50.0, eta * score.lead))
    return max(_FLOOR, min(odds / (1 + odds), 1 - 1 / math.sqrt(score.told)))
