"""Algorithm 1 of the paper, with Theorem 5.3's rate, and its variant with one Newton step.

As printed, step 8 scales the estimate by eta. It has to be n, or the estimate is biased.
"""

import math
from typing import NamedTuple

import numpy as np

from scribble_dsl.arrays import Floats
from scribble_dsl.compiled import random
from scribble_dsl.compiled.jit import inline
from scribble_dsl.compiled.vectors import accumulate, assign, combine
from scribble_dsl.cones import product
from scribble_dsl.geometry import dense, newton
from scribble_dsl.geometry.body import Body
from scribble_dsl.geometry.frame import Directions
from scribble_dsl.learners import eigen, protocol

_EXACT = 1e-8  # the Newton decrement at which an argmin is taken as found
_MOST_STEPS = 200


class Paper(NamedTuple):
    at: newton.Iterate  # x_t
    estimates: Floats  # their sum
    eta: float
    exact: bool
    stream: random.Stream
    hessian: eigen.Eigenproblem
    direction: Directions

    def absorb(self, evidence: protocol.Evidence) -> None:
        self.estimates[:] = evidence.rounds * self.at.pull(evidence.slope)
        settle(self.at, self.eta * self.estimates)

    def blank_ticket(self) -> Floats:
        return np.zeros_like(self.estimates)

    def recommend(self) -> Floats:
        return self.at.point


def create(body: Body, options: protocol.Options, exact: bool = True) -> Paper:
    (horizon, bound), n = options.horizon_and_bound("paper" if exact else "newton"), body.dimension
    # Step 1: eta, and a theta-self-concordant barrier R.
    # Any larger theta is as valid. `newton` is the textbook's, which counts every inequality.
    theta = body.theta if exact else body.theta + len(body.pairs)
    eta = math.sqrt(theta * math.log(horizon) / (2 * n**2 * horizon)) / bound
    # Step 2: let x_1 = argmin R(x). Step 3, the loop over `ask` and `tell`, is the caller's.
    x = body.iterate(body.dense_chart)
    stream, direction = random.seeded(options.seed), x.blank_directions(1)
    return Paper(x, np.zeros_like(x.z), eta, exact, stream, eigen.create(body), direction)


@protocol.ask.register(Paper)
def _ask(learner: Paper, y: Floats, ticket: Floats) -> None:
    x, direction, n = learner.at, learner.direction, len(learner.hessian.values)
    # Step 4: compute the eigenvectors e_i and eigenvalues lambda_i of R's Hessian at x_t.
    eigen.decompose(x, learner.hessian)
    # Step 5: choose i uniformly at random, and epsilon = 1 or -1 with probability 1/2.
    i = int(n * random.uniform(learner.stream))
    epsilon = 1.0 if random.uniform(learner.stream) < 0.5 else -1.0
    # Step 6: predict y_t = x_t + epsilon lambda_i^(-1/2) e_i.
    assign(direction.steps[0, x.frame.hidden :], epsilon, learner.hessian.vectors[i])
    dense.unwhiten(x.frame, 1, direction)
    length = _step_inside(x, direction.images[0], y)
    # For step 8, the ticket keeps n epsilon lambda_i^(1/2) e_i.
    assign(ticket, n / length if length else 0.0, direction.duals[0])


@protocol.tell.register(Paper)
def _tell(learner: Paper, ticket: Floats, loss: float) -> None:
    # Step 7: observe the cost f_t . y_t, which is `loss`.
    x, estimate = learner.at, learner.direction.duals[0]
    # Step 8: define the estimate as n (f_t . y_t) epsilon lambda_i^(1/2) e_i.
    assign(estimate, loss, ticket)
    accumulate(learner.estimates, 1.0, estimate)
    # Step 9: update x_(t+1) = argmin of eta * (the sum of the estimates) . x + R(x).
    if learner.exact:
        newton.argmin(x, learner.eta, learner.estimates, _EXACT, _MOST_STEPS)
    else:  # one damped Newton step toward it
        newton.advance(x, 1 / (1 + newton.newton_decrement(x, learner.eta, learner.estimates)))
        newton.refactor(x)


@inline
def _step_inside(x: newton.Iterate, change: Floats, y: Floats) -> float:
    """Writes y = x + length * change, and returns the length. The Dikin ellipsoid lies in K, so
    that is 1 unless a user's barrier is not what it seemed."""
    slacks = len(x.by_slack)
    ahead, behind = product.chord(x.cones, x.image, x.by_slack, change, 1.0)
    length = min(ahead, behind)
    combine(y, x.image[slacks:], length, change[slacks:])
    return length


def settle(at: newton.Iterate, linear: Floats) -> None:
    """Step 9, from Python: moves to the argmin of `linear . z + R(z)`."""
    newton.minimize(at, linear, _EXACT, _MOST_STEPS)


def with_one_step(body: Body, options: protocol.Options) -> Paper:
    return create(body, options, exact=False)


def regret_bound(body: Body, rounds: int) -> float | None:
    """Theorem 5.3's bound on the expected regret for L = 1, or None if the horizon is too short."""
    if rounds < 2 or rounds / math.log(rounds) <= 8 * body.theta:
        return None
    root = math.sqrt(8 * body.theta * rounds * math.log(rounds))
    return body.dimension * root + 2
