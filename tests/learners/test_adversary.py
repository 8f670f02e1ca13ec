"""An adaptive adversary traps Thompson sampling, and the hybrid gets away."""

import numpy as np

from benchmarks import adversary

SHORT, LONG = 4_000, 40_000
SEEDS = 3


def regrets_a_round(method):
    return [adversary.mean_regret(method, rounds, SEEDS) / rounds for rounds in (SHORT, LONG)]


def test_the_losses_are_bounded():
    plays = np.random.default_rng(0).dirichlet(np.ones(adversary.CORNERS), 1000)
    ambush = adversary.Ambush(len(plays), seed=0)
    losses = [ambush(t + 1, plays[:t]) for t in range(len(plays))]
    assert np.abs(losses).max() <= 1


def test_thompson_loses_as_much_each_round_however_long_it_plays():
    assert min(regrets_a_round("thompson")) > 0.25


def test_hybrid_loses_less_each_round_the_longer_it_plays():
    short, long = regrets_a_round("hybrid")
    assert long < min(0.1, short / 2)
