"""Algorithm 1 of the paper, with Theorem 5.3's rate, and its variant with one Newton step.

As printed, step 8 scales the estimate by eta. It has to be n, or the estimate is biased.
"""

import math
from typing import NamedTuple

import numpy as np

from scribble_dsl.arrays import Floats, Integers
from scribble_dsl.compiled import lapack, random
from scribble_dsl.compiled.jit import kernel
from scribble_dsl.compiled.vectors import accumulate, assign, combine
from scribble_dsl.cones import product
from scribble_dsl.geometry import dense, newton
from scribble_dsl.geometry.body import Body
from scribble_dsl.geometry.frame import Directions
from scribble_dsl.learners import protocol

_EXACT = 1e-8  # the Newton decrement at which an argmin is taken as found
_MOST_STEPS = 200


class Eigenproblem(NamedTuple):
    lengths: Floats  # F, such that a move z has length |F z| in the user's played variables
    whitened: Floats  # G
    played: Floats  # its columns that are not zero
    vectors: Floats
    values: Floats
    work: Floats
    counters: Integers


class Paper(NamedTuple):
    at: newton.Iterate  # x_t
    estimates: Floats  # their sum
    eta: float
    exact: bool
    stream: random.Stream
    eigen: Eigenproblem
    direction: Directions

    def absorb(self, evidence: protocol.Evidence) -> None:
        self.estimates[:] = evidence.rounds * self.at.pull(evidence.slope)
        settle(self.at, self.eta * self.estimates)

    def blank_ticket(self) -> Floats:
        return np.zeros_like(self.estimates)

    def recommend(self) -> Floats:
        return self.at.point


@protocol.ask.register(Paper)
def _ask(learner: Paper, play: Floats, ticket: Floats) -> None:
    at, direction, n = learner.at, learner.direction, len(learner.eigen.values)
    # Step 4: the eigenvectors e_i and eigenvalues lambda_i of the Hessian at x_t.
    _decompose(at, learner.eigen)
    # Step 5: i and epsilon, uniformly at random.
    i = int(n * random.uniform(learner.stream))
    epsilon = 1.0 if random.uniform(learner.stream) < 0.5 else -1.0
    # Step 6: y_t = x_t + epsilon lambda_i^(-1/2) e_i.
    assign(direction.steps[0, at.frame.hidden :], epsilon, learner.eigen.vectors[i])
    dense.unwhiten(at.frame, 1, direction)
    # The ellipsoid lies in K, so the step is 1 unless a user's barrier is not what it seemed.
    cones, image, columns = at.cones, direction.images[0], len(at.by_slack)
    step = min(product.chord(cones, at.image, at.by_slack, image, 1.0))
    combine(play, at.image[columns:], step, image[columns:])
    # For step 8: n epsilon lambda_i^(1/2) e_i.
    assign(ticket, n / step if step else 0.0, direction.duals[0])


@protocol.tell.register(Paper)
def _tell(learner: Paper, ticket: Floats, loss: float) -> None:
    at, estimate = learner.at, learner.direction.duals[0]
    # Steps 7 and 8: the estimate is the loss times the ticket.
    assign(estimate, loss, ticket)
    accumulate(learner.estimates, 1.0, estimate)
    # Step 9: x_(t+1) = argmin of eta * estimates . x + R(x), or one damped Newton step toward it.
    if learner.exact:
        newton.argmin(at, learner.eta, learner.estimates, _EXACT, _MOST_STEPS)
    else:
        newton.advance(at, 1 / (1 + newton.newton_decrement(at, learner.eta, learner.estimates)))
        newton.refactor(at)


@kernel
def _decompose(at: newton.Iterate, eigen: Eigenproblem) -> None:
    """Finds orthonormal u_i such that L'^-1 u_i is lambda_i^(-1/2) e_i in the user's variables.

    They are the eigenvectors of G'G, with G = F L'^-1. However ill-conditioned the Hessian is,
    they stay orthonormal, which keeps the play in K and the estimate unbiased.
    """
    n = len(eigen.lengths)
    for j in range(n):
        assign(eigen.whitened[j], 1.0, eigen.lengths[j])
    lapack.solve_lower(at.frame.factor, eigen.whitened, n)
    for j in range(n):
        assign(eigen.played[j], 1.0, eigen.whitened[j, at.frame.hidden :])
    lapack.gram(eigen.played, eigen.vectors)
    lapack.eigenvectors(eigen.vectors, eigen.values, eigen.work, eigen.counters)


def settle(at: newton.Iterate, linear: Floats) -> None:
    """Step 9, from Python: moves to the argmin of `linear . z + R(z)`."""
    newton.minimize(at, linear, _EXACT, _MOST_STEPS)


def create(body: Body, options: protocol.Options, exact: bool = True) -> Paper:
    (horizon, bound), n = options.horizon_and_bound("paper" if exact else "newton"), body.dimension
    # Any larger theta is as valid. `newton` is the textbook's, which counts every inequality.
    theta = body.theta if exact else body.theta + len(body.pairs)
    eta = math.sqrt(theta * math.log(horizon) / (2 * n**2 * horizon)) / bound
    at = body.iterate(body.dense_chart)
    size = len(at.z)
    lengths = np.zeros((n, size))
    played = body.dense_chart.basis[: body.conic.played, size - n :]
    lengths[:, size - n :] = np.linalg.qr(played / np.abs(played).max(), mode="r")
    work, counters = np.zeros(1 + 6 * n + 2 * n * n), np.zeros(3 + 5 * n, dtype=np.int64)
    square = np.zeros((n, n))
    eigen = Eigenproblem(
        lengths, lengths.copy(), square, square.copy(), np.zeros(n), work, counters
    )
    direction = at.blank_directions(1)
    return Paper(at, np.zeros(size), eta, exact, random.seeded(options.seed), eigen, direction)


def with_one_step(body: Body, options: protocol.Options) -> Paper:
    return create(body, options, exact=False)


def regret_bound(body: Body, rounds: int) -> float | None:
    """Theorem 5.3's bound on the expected regret for L = 1, or None if the horizon is too short."""
    if rounds < 2 or rounds / math.log(rounds) <= 8 * body.theta:
        return None
    root = math.sqrt(8 * body.theta * rounds * math.log(rounds))
    return body.dimension * root + 2
