"""Follow the regularised leader, with full information and a choice of regulariser.

The next play minimises `eta * (the sum of the loss vectors) . x + regulariser(x)`. Each eta is its
theory's, with the sizes seen so far in place of a horizon and a bound.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from scribble_dsl.arrays import Floats
from scribble_dsl.compiled.jit import generic
from scribble_dsl.compiled.vectors import accumulate, assign, clear, dot
from scribble_dsl.errors import ModelError
from scribble_dsl.geometry import dense, newton, oracles, projection
from scribble_dsl.geometry import frame as algebra
from scribble_dsl.geometry.body import Body
from scribble_dsl.learners import protocol
from scribble_dsl.learners.weights import exponential_weights

_EXACT = 1e-9
_MOST_STEPS = 200
SIZES = np.dtype([("rounds", np.float64), ("squares", np.float64), ("peak", np.float64)])


class Leader(NamedTuple):
    regulariser: Any
    total: Floats  # of the loss vectors
    sizes: Any  # one SIZES: of the loss vectors, in the regulariser's norm
    point: Floats  # in all the columns

    def absorb(self, evidence: protocol.Evidence) -> None:
        """Only a run can show it loss vectors, and a run has no earlier sets."""

    def blank_ticket(self) -> Floats:
        return np.zeros(0)

    def recommend(self) -> Floats:
        return self.point


@generic
def _squared_size(regulariser: Any, vector: Floats) -> Any:
    """Of a loss vector, in the norm that the regulariser's analysis uses."""
    return 1.0


@generic
def _lead(regulariser: Any, total: Floats, sizes: Any, out: Floats) -> None:
    """Writes the minimiser."""


@protocol.ask.register(Leader)
def _ask(learner: Leader, play: Floats, ticket: Floats) -> None:
    assign(play, 1.0, learner.point)


@protocol.tell.register(Leader)
def _tell(learner: Leader, ticket: Floats, loss: float) -> None:
    pass


@protocol.reveal.register(Leader)
def _reveal(learner: Leader, vector: Floats) -> None:
    sizes, square = learner.sizes[0], _squared_size(learner.regulariser, vector)
    sizes.rounds += 1
    sizes.squares += square
    sizes.peak = max(sizes.peak, square)
    accumulate(learner.total, 1.0, vector)
    if sizes.squares > 0:
        _lead(learner.regulariser, learner.total, sizes, learner.point)


def _following(regulariser: Any, body: Body) -> Leader:
    return Leader(regulariser, np.zeros(body.conic.played), np.zeros(1, SIZES), body.center.copy())


class Barrier(NamedTuple):
    """`ftrl`, with Lemma 5.2's rate and its condition."""

    at: newton.Iterate
    linear: Floats
    theta: float


def ftrl(body: Body, options: protocol.Options) -> Leader:
    at = body.iterate(body.dense_chart)
    return _following(Barrier(at, np.zeros_like(at.z), float(body.theta)), body)


@_squared_size.register(Barrier)
def _dual_local_norm(barrier: Barrier, vector: Floats) -> float:
    at = barrier.at
    dense.pull(at.frame, len(at.by_slack), vector, barrier.linear)
    algebra.solve(at.frame, at.z, barrier.linear, at.step)
    return -dot(barrier.linear, at.step)


@_lead.register(Barrier)
def _barrier_argmin(barrier: Barrier, total: Floats, sizes: Any, out: Floats) -> None:
    at = barrier.at
    balanced = barrier.theta * math.log(1 + sizes.rounds) / (2 * sizes.squares)
    dense.pull(at.frame, len(at.by_slack), total, barrier.linear)
    eta = math.sqrt(min(balanced, 1 / (16 * sizes.peak)))
    newton.argmin(at, eta, barrier.linear, _EXACT, _MOST_STEPS)
    assign(out, 1.0, at.image[len(at.by_slack) :])


class SquaredNorm(NamedTuple):
    """`ogd`: |x - x1|^2 / 2, whose minimiser is the projection of x1 - eta * total."""

    projector: projection.Projector
    axes: Floats  # an orthonormal basis of the hull, one a row
    center: Floats
    radius: float
    target: Floats


def ogd(body: Body, options: protocol.Options) -> Leader:
    axes, _, radius = body.dense_chart.principal_axes(body.logarithms)
    center = body.center[: body.conic.played]
    parts = axes[:, : len(center)].copy(), center.copy(), radius, center.copy()
    return _following(SquaredNorm(projection.create(body), *parts), body)


@_squared_size.register(SquaredNorm)
def _euclidean_norm(norm: SquaredNorm, vector: Floats) -> float:
    squares = 0.0
    for j in range(len(norm.axes)):
        squares += dot(vector, norm.axes[j]) ** 2
    return squares


@_lead.register(SquaredNorm)
def _projected(norm: SquaredNorm, total: Floats, sizes: Any, out: Floats) -> None:
    eta = norm.radius / math.sqrt(2 * sizes.squares)
    assign(norm.target, 1.0, norm.center)
    for j in range(len(norm.axes)):
        accumulate(norm.target, -eta * dot(total, norm.axes[j]), norm.axes[j])
    projection.project(norm.projector, norm.target, 1e-11, out)


class Entropy(NamedTuple):
    """`eg`: the entropy of the weights on a simplex's vertices."""

    vertices: Floats
    weights: Floats


def eg(body: Body, options: protocol.Options) -> Leader:
    rows, n = len(body.conic.rows), body.dimension
    if body.conic.blocks or rows != n + 1 or body.chart.size != n:
        fix = "Describe one with `x >= 0` and `sum(x) == 1`, or use `ogd` or `ftrl`."
        raise ModelError("the method `eg` plays on a simplex, and this set is not one", fix=fix)
    frame = body.dense_chart.frame(body.margin)
    # Column i of this inverse is a multiple of (z, 1) at the vertex where only slack i is positive.
    inverse = np.linalg.inv(np.column_stack([frame.maps[:rows], frame.origin[:rows]]))
    vertices = frame.origin[rows:] + (frame.maps[rows:] @ (inverse[:-1] / inverse[-1])).T
    return _following(Entropy(vertices.copy(), np.zeros(rows)), body)


@_squared_size.register(Entropy)
def _range_over_vertices(entropy: Entropy, vector: Floats) -> float:
    least, greatest = math.inf, -math.inf
    for i in range(len(entropy.vertices)):
        loss = dot(vector, entropy.vertices[i])
        least, greatest = min(least, loss), max(greatest, loss)
    return (greatest - least) ** 2


@_lead.register(Entropy)
def _weighted_vertices(entropy: Entropy, total: Floats, sizes: Any, out: Floats) -> None:
    weights = entropy.weights
    for i in range(len(weights)):
        weights[i] = dot(total, entropy.vertices[i])
    eta = math.sqrt(4 * math.log(len(weights)) / sizes.squares)
    exponential_weights(eta, weights, weights)
    clear(out)
    for i in range(len(weights)):
        accumulate(out, weights[i], entropy.vertices[i])


class Unregularised(NamedTuple):
    """`ftl`: the leader itself."""

    oracle: Any


def ftl(body: Body, options: protocol.Options) -> Leader:
    return _following(Unregularised(oracles.create(body)), body)


@_lead.register(Unregularised)
def _leader(plain: Unregularised, total: Floats, sizes: Any, out: Floats) -> None:
    oracles.lowest(plain.oracle, total, _EXACT, out)
