"""An adaptive adversary on the simplex, built to trap Thompson sampling.

The first corner always costs the same, so a learner that sits there sees no change. The second is
dear whenever the learner is looking at it, and the best of all while it is not. A play cannot be
seen beforehand, but a learner that keeps a draw for several rounds, or that looks again after a
surprise, gives itself away by the play before.
"""

from statistics import fmean

import numpy as np

import scribble_dsl as sd
from benchmarks import workloads

CORNERS = 3
WARM_UP = 0.1  # the share of the rounds in which the second corner is always dear
LOOK = 0.5  # a play with this much weight on the second corner is a look at it
NOISE = 0.1


class Ambush:
    """Losses in [-1, 1], for one run."""

    def __init__(self, rounds: int, seed: int) -> None:
        self._rng = np.random.default_rng(seed)
        self._warm_up = WARM_UP * rounds

    def __call__(self, round: int, past: np.ndarray) -> np.ndarray:
        losses = np.full(CORNERS, 1 - NOISE)
        losses[0] = 0.0
        if round > self._warm_up and past[-1, 1] < LOOK:
            losses[1] = -0.5
        return losses + self._rng.uniform(-NOISE, NOISE, CORNERS)


def mean_regret(method: str, rounds: int, seeds: int) -> float:
    model = sd.parse(workloads.simplex(CORNERS).kset)
    return fmean(
        sd.run(model, sd.Adversary(Ambush(rounds, seed)), method, seed, rounds=rounds).regret
        for seed in range(seeds)
    )
