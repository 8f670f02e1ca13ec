import numpy as np
import pytest

import scribble_dsl as sd
from tests import sets


def chase(round, past):
    """Charges for whatever was played last."""
    return past[-1] - past[-1].mean() if len(past) else np.eye(past.shape[1])[0]


@pytest.mark.parametrize("method", ["scribble", "paper", "ftrl"])
def test_a_run_is_the_same_as_against_the_table_that_was_chosen(method):
    model, table = sets.model("simplex"), []

    def recorded(round, past):
        assert past.shape == (round - 1, 5)
        table.append(chase(round, past))
        return table[-1]

    given = {"keep_points": True, "loss_bound": 1.0}
    duel = sd.run(model, sd.Adversary(recorded), method, rounds=200, **given)
    replay = sd.run(model, table, method, **given)
    assert np.array_equal(duel.points, replay.points)
    assert np.allclose(table[1:], duel.points[:-1] - 0.2)
    assert duel.regret == pytest.approx(duel.losses.sum() - np.sum(table, axis=0).min(), abs=1e-5)
    assert np.allclose(duel.regret_curve(), replay.regret_curve())


def test_rewards_are_negative_losses():
    result = sd.run(sets.model("simplex"), rewards=sd.Adversary(lambda t, _: range(5)), rounds=9)
    assert result.best == pytest.approx([0, 0, 0, 0, 1], abs=1e-6)
    assert result.points is None


def test_the_past_cannot_be_rewritten():
    with pytest.raises(ValueError, match="read-only"):
        sd.run(sets.model("box"), sd.Adversary(lambda t, past: past.fill(0)), rounds=3)


@pytest.mark.parametrize("vector", [1.0, [1, 2], None, "high", [0, 1, 2, np.nan]])
def test_a_bad_vector_is_refused_with_its_round(vector):
    adversary = sd.Adversary(lambda round, past: vector if round == 3 else np.ones(4))
    with pytest.raises(sd.ModelError, match="round 3 has to be 4 finite numbers"):
        sd.run(sets.model("box"), adversary, rounds=5)


def test_what_is_missing_is_named():
    model = sets.model("box")
    with pytest.raises(ValueError, match="give loss_bound="):
        sd.run(model, sd.Adversary(chase), "paper", rounds=5)
    with pytest.raises(ValueError, match="which a function hides"):
        sd.run(model, lambda round, x: 0.0, "ftrl", rounds=5)
    with pytest.raises(sd.ModelError, match="number of rounds"):
        sd.run(model, sd.Adversary(chase))
