"""SCRiBLe, tuned: it needs no horizon and no loss bound, and ignores the losses' units.

It keeps Algorithm 1's shape, an unbiased estimate fed to follow-the-regularised-leader, and
departs from it in four ways:

- It plays an end of the chord through x along a random direction, not a point of the Dikin
  ellipsoid. The longer step leaves far less noise in the estimate.
- It estimates from the loss less a running level, so a large offset does no harm.
- eta follows the sizes of the estimates seen so far.
- x moves, and the Hessian is factored, only when enough has been learnt to matter. In between,
  directions are drawn in batches, by matrix products.
"""

import copy
import math
from typing import Any, NamedTuple

import numpy as np

from scribble_dsl.arrays import Floats
from scribble_dsl.compiled import random
from scribble_dsl.compiled.jit import entry, inline, kernel
from scribble_dsl.compiled.vectors import accumulate, assign, combine, dot
from scribble_dsl.cones import product
from scribble_dsl.geometry import frame, newton
from scribble_dsl.geometry.body import Body
from scribble_dsl.geometry.frame import Directions
from scribble_dsl.learners import protocol, residuals

_STRIDE = 0.25  # x moves when some slack is expected to have changed by this fraction
_STALE = 0.35  # the factor is made again when some slack has changed by this fraction
_LONGEST_STAY = 64.0  # outcomes between two moves of x
_MOST_CATCHING_UP = 20  # Newton steps in one move
_LONGEST_STEP = 100.0  # times the direction, which may be zero but for rounding
_NO_STEP = 1e-100

TALLY = np.dtype(
    [
        ("squares", np.float64),  # the sum of the estimates' squared local norms
        ("peak", np.float64),  # the largest of those
        ("told", np.float64),
        ("fresh", np.int64),  # outcomes told since x last moved
        ("batch", np.int64),  # x moves after this many
        ("unused", np.int64),  # directions that are drawn and waiting
    ]
)


class Scribble(NamedTuple):
    at: newton.Iterate  # x
    anchor: Floats  # the image at which the factor was made
    estimates: Floats  # their sum
    directions: Directions
    stream: random.Stream
    tally: Any  # one TALLY
    gauge: Any  # one residuals.GAUGE
    theta: float
    dimension: int
    exploration: float
    retention: float

    def absorb(self, evidence: protocol.Evidence) -> None:
        """As if it had made so many estimates itself, with this slope for their mean."""
        tally, rounds = self.tally[0], evidence.rounds
        self.gauge["unit"] = evidence.spread
        self.estimates[:] = rounds / evidence.spread * self.at.pull(evidence.slope)
        typical = 2 * self.dimension / self.exploration**2
        tally["squares"], tally["peak"], tally["told"] = rounds * typical, 4 * typical, rounds
        tally["fresh"] = 1

    def blank_ticket(self) -> Floats:
        """The direction's dual, then the step's weight."""
        return np.zeros(len(self.estimates) + 1)

    def recommend(self) -> Floats:
        at = copy.deepcopy(self.at)
        newton.minimize(at, self.rate() * self.estimates, 1e-3, 100)
        return at.point

    def rate(self) -> float:
        return float(_rate_of(self))


def create(body: Body, options: protocol.Options) -> Scribble:
    at = body.iterate()
    tally = np.zeros(1, TALLY)
    tally["batch"] = 1
    return Scribble(
        at,
        at.image.copy(),
        np.zeros_like(at.z),
        at.blank_directions(at.frame.best_batch),
        random.seeded(options.seed),
        tally,
        np.zeros(1, residuals.GAUGE),
        float(body.theta),
        body.dimension,
        options.exploration,
        options.retention,
    )


@protocol.ask.register(Scribble)
def _ask(learner: Scribble, play: Floats, ticket: Floats) -> None:
    at, tally, directions = learner.at, learner.tally[0], learner.directions
    if tally.fresh >= tally.batch:
        _move(learner)
        tally.unused = 0
    if tally.unused == 0:
        tally.unused = min(tally.batch, len(directions.duals))
        frame.sample(at.frame, learner.stream, tally.unused, directions)
    tally.unused -= 1
    dual, image = directions.duals[tally.unused], directions.images[tally.unused]

    # With these odds the step has mean 0 and mean square ahead * behind, so that
    # loss * step / (ahead * behind) * dual is an unbiased estimate of the loss vector.
    cones = at.cones
    ahead, behind = product.chord(cones, at.image, at.by_slack, image, _LONGEST_STEP)
    if not ahead * behind > 0:  # x is so near a curved boundary that no step can be told from none
        ahead = behind = _NO_STEP
    ahead, behind = learner.exploration * ahead, learner.exploration * behind
    step = ahead if random.uniform(learner.stream) * (ahead + behind) < behind else -behind
    columns = len(at.by_slack)
    combine(play, at.image[columns:], step, image[columns:])
    assign(ticket[:-1], 1.0, dual)
    ticket[-1] = step / (ahead * behind) if ahead > _NO_STEP else 0.0


@protocol.tell.register(Scribble)
def _tell(learner: Scribble, ticket: Floats, loss: float) -> None:
    tally, retention = learner.tally[0], learner.retention
    if retention < 1:
        assign(learner.estimates, retention, learner.estimates)
        tally.squares, tally.peak = retention * tally.squares, retention * tally.peak
        tally.told *= retention
        learner.gauge[0].largest *= retention
    weighted = residuals.residual(learner.gauge[0], loss) * ticket[-1]
    accumulate(learner.estimates, weighted, ticket)
    square = learner.dimension * weighted**2  # a dual's squared local norm has mean n
    tally.squares += square
    tally.peak = max(tally.peak, square)
    tally.told += 1
    tally.fresh += 1


@inline
def _rate(learner: Scribble) -> float:
    """Theorem 5.3's eta, on the sizes seen, with two caps."""
    tally, theta = learner.tally[0], learner.theta
    if not tally.peak > 0:
        return 0.0
    balanced = math.sqrt(theta * math.log(1 + tally.told) / (4 * tally.squares))
    # No one estimate moves x far.
    steady = learner.exploration / math.sqrt(tally.peak)
    # x stays about 1 / t of the way from the boundary, or it could never come back from there.
    recoverable = theta * tally.told / abs(dot(learner.estimates, learner.at.z))
    return min(min(balanced, steady), recoverable)


@entry
def _rate_of(learner: Scribble) -> float:
    return _rate(learner)


@kernel
def _move(learner: Scribble) -> None:
    """Takes x toward the regularised leader, and sets how long it will stay there."""
    at, tally = learner.at, learner.tally[0]
    fresh, tally.fresh = tally.fresh, 0
    eta = _rate(learner)
    if eta == 0:
        return
    for attempt in range(_MOST_CATCHING_UP):
        newton.aim(at, eta, learner.estimates)
        stride = product.movement(at.cones, at.root, at.step_image)
        newton.advance(at, 1 / (1 + stride))
        combine(at.trial_image, at.image, -1.0, learner.anchor)
        if product.movement(at.cones, at.root, at.trial_image) > _STALE:
            newton.refactor(at)
            assign(learner.anchor, 1.0, at.image)
        if attempt == 0:  # x drifts as a random walk: by the square root of the rounds
            wanted = min(2.0 * fresh, fresh * (_STRIDE / stride) ** 2 + 0.5)
            tally.batch = int(max(1.0, min(_LONGEST_STAY, wanted)))
        if not stride > 1:
            break
