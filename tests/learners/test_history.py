import numpy as np
import pytest

import scribble_dsl as sd
from scribble_dsl.learners import choice, history

RETURNS = {"a": 1.0, "b": 3.0, "c": 2.0, "d": 0.5}


def split(channels, budget):
    return sd.parse(f"set C = {{{', '.join(channels)}}}; var x[C] >= 0; sum(x) == {budget}")


def epoch(channels, budget, rounds=400):
    model, rng = split(channels, budget), np.random.default_rng(0)
    table = -rng.normal([RETURNS[c] for c in channels], 0.2, (rounds, len(channels)))
    result = sd.run(model, table, keep_points=True)
    return model.names, result.points, result.losses.copy()


@pytest.mark.parametrize("wild", [False, True])
def test_what_was_learnt_carries_over_by_name(wild):
    model, old = split("ecba", 5000), epoch("abcd", 100)
    old[2][17] *= 1e4 if wild else 1
    state = choice.start(model, *choice.choose(model))
    history.absorb(state, model.names, [old])
    shares = model.named(state.recommend() / 5000)
    assert shares["x[b]"] > 0.8 and shares["x[a]"] < shares["x[c]"]


def test_too_short_a_history_changes_nothing():
    model = split("abc", 1)
    state = choice.start(model, *choice.choose(model))
    history.absorb(state, model.names, [epoch("abcd", 100, rounds=2)])
    np.testing.assert_allclose(state.recommend(), model.center)
