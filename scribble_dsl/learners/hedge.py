"""GeometricHedge (Dani, Hayes and Kakade): exponential weights on the vertices of K.

A vertex's features phi are its d coordinates: those of the affine hull, and a constant for the
loss's offset. A share gamma of the plays follows a G-optimal design, under whose second moment M
every phi' M^-1 phi is at most g, with g near d. For N vertices and losses within L, gamma = eta g L
keeps each eta * estimate within 1, so that the expected regret is at most
log N / eta + eta (2 g + d) T L^2. The rate is the one that makes this least.
"""

import math
from typing import NamedTuple

import numpy as np

from scribble_dsl.arrays import Floats
from scribble_dsl.compiled import lapack, random
from scribble_dsl.compiled.vectors import assign, dot
from scribble_dsl.geometry.body import Body
from scribble_dsl.geometry.vertices import vertices
from scribble_dsl.learners import protocol
from scribble_dsl.learners.weights import exponential_weights

_NEARLY_OPTIMAL = 1.05  # g / d


class Hedge(NamedTuple):
    vertices: Floats
    features: Floats
    design: Floats
    totals: Floats  # each vertex's estimated losses, summed
    eta: float
    gamma: float
    stream: random.Stream
    chances: Floats  # p
    weighted: Floats  # the features, times the roots of p
    factor: Floats  # of C, the mean of phi phi' under p
    solved: Floats  # one row

    def absorb(self, evidence: protocol.Evidence) -> None:
        self.totals[:] = evidence.rounds * self.vertices[:, : len(evidence.slope)] @ evidence.slope

    def blank_ticket(self) -> Floats:
        return np.zeros(len(self.factor))

    def recommend(self) -> Floats:
        """The mean vertex under the weights."""
        from scipy.special import softmax

        return softmax(-self.eta * self.totals) @ self.vertices


@protocol.ask.register(Hedge)
def _ask(learner: Hedge, play: Floats, ticket: Floats) -> None:
    chances, gamma = learner.chances, learner.gamma
    exponential_weights(learner.eta, learner.totals, chances)
    for i in range(len(chances)):
        chances[i] = (1 - gamma) * chances[i] + gamma * learner.design[i]
    left, drawn = random.uniform(learner.stream), 0
    while drawn < len(chances) - 1 and left >= chances[drawn]:
        left -= chances[drawn]
        drawn += 1
    assign(play, 1.0, learner.vertices[drawn])
    # The ticket is C^-1 phi, whose product with the loss is an unbiased estimate.
    for i in range(len(chances)):
        assign(learner.weighted[i], math.sqrt(chances[i]), learner.features[i])
    lapack.gram(learner.weighted, learner.factor)
    lapack.cholesky(learner.factor)
    assign(learner.solved[0], 1.0, learner.features[drawn])
    lapack.solve_lower(learner.factor, learner.solved, 1)
    lapack.solve_upper(learner.factor, learner.solved, 1)
    assign(ticket, 1.0, learner.solved[0])


@protocol.tell.register(Hedge)
def _tell(learner: Hedge, ticket: Floats, loss: float) -> None:
    for i in range(len(learner.totals)):
        learner.totals[i] += loss * dot(ticket, learner.features[i])


def create(body: Body, options: protocol.Options) -> Hedge:
    points, (horizon, bound) = vertices(body), options.horizon_and_bound("hedge")
    features = _features(body, points)
    count, d = features.shape
    design, g = _optimal_design(features)
    gamma = min(g * math.sqrt(math.log(count) / ((2 * g + d) * horizon)), 1.0)
    return Hedge(
        points,
        features,
        design,
        totals=np.zeros(count),
        eta=gamma / (g * bound),
        gamma=gamma,
        stream=random.seeded(options.seed),
        chances=np.zeros(count),
        weighted=np.zeros((count, d)),
        factor=np.zeros((d, d)),
        solved=np.zeros((1, d)),
    )


def _features(body: Body, points: Floats) -> Floats:
    """Orthonormal columns that span the affine functions of the played variables."""
    played = body.conic.played
    moves = (points[:, :played] - points[:, :played].mean(axis=0)) / body.scales[:played]
    axes = np.linalg.svd(moves, full_matrices=False)[0][:, : body.dimension]
    return np.column_stack([axes, np.full(len(axes), len(axes) ** -0.5)]).copy("C")


def _optimal_design(features: Floats) -> tuple[Floats, float]:
    """The design and its g, by Titterington's multiplicative steps."""
    count, d = features.shape
    design = np.full(count, 1 / count)
    while True:
        moment = features.T * design @ features
        leverages = (features @ np.linalg.inv(moment) * features).sum(axis=1)
        if leverages.max() <= _NEARLY_OPTIMAL * d:
            return design, float(leverages.max())
        design *= leverages / d
