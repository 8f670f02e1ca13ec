import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import scribble_dsl as sd
from benchmarks import workloads
from tests import sets

F = np.array([0.3, -1.1, 0.2, 0.9, -0.4])


def plays_against(function, rounds=1500, kind="losses"):
    return sd.run(sets.model("simplex"), rounds=rounds, keep_points=True, **{kind: function}).points


@pytest.mark.parametrize("sequence", workloads.SEQUENCES)
@pytest.mark.parametrize("K", [workloads.box(10), workloads.grid(4)], ids=lambda K: K.name)
def test_it_beats_the_papers_settings(K, sequence):
    model, ours = sd.parse(K.kset), 0.0
    for seed in (11, 12, 13):
        table = workloads.losses(K, sequence, 30_000, seed)
        ours += sd.run(model, table, seed=seed).regret / 3
    theirs = sd.run(model, table, "newton", loss_bound=1.0).regret
    assert 2 * ours < theirs


@given(st.floats(-100, 100), st.floats(-1000, 1000))
def test_units_and_offsets_change_no_play(exponent, offset):
    moved = plays_against(lambda t, x: 10**exponent * (F @ x + np.sin(t) + offset), 400)
    np.testing.assert_allclose(moved, plays_against(lambda t, x: F @ x + np.sin(t), 400), atol=1e-6)


def test_rewards_mirror_losses():
    mirrored = plays_against(lambda t, x: -F @ x, kind="rewards")
    np.testing.assert_array_equal(mirrored, plays_against(lambda t, x: F @ x))


def test_a_loss_that_is_constant_on_the_set_moves_nothing():
    model = sets.model("simplex")
    np.testing.assert_allclose(sd.run(model, np.full((500, 5), 0.7)).recommended, model.center)


@pytest.mark.parametrize("wild_round", [1, 2, 3, 4, 50])
def test_one_wild_loss_does_not_stop_learning(wild_round):
    plays = plays_against(lambda t, x: 1e9 if t == wild_round else F @ x)
    assert plays[-200:, 1].mean() > 0.9


def test_it_follows_a_lasting_change_of_scale():
    plays = plays_against(lambda t, x: F @ x * (-1e-9 if t < 100 else 1.0))
    assert plays[-200:, 1].mean() > 0.9


def test_ten_million_rounds_in_a_thin_rotated_polytope():
    rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(4, 4)))[0]
    model = sd.parse(
        "param Q; var x[4]; let y = Q @ x; 0 <= y[1] <= 1e-6; 0 <= y[2] <= 1; 0 <= y[3] <= 100\n"
        "y[4] == 3; minimize [1, 0.5, -2, 0.1] @ x",
        {"Q": rotation},
    )
    result = sd.run(model, rounds=10_000_000, keep_points=True)
    y = result.points @ rotation.T
    assert (y[:, :3].min(axis=0) >= 0).all() and (y[:, :3].max(axis=0) <= [1e-6, 1, 100]).all()
    assert np.abs(y[:, 3] - 3).max() < 1e-9
    assert result.regret < 1e-3 * result.center_regret


def test_exploration_shortens_the_steps_and_still_learns():
    model, table = sets.model("simplex"), np.tile(F, (20_000, 1))
    full, short = (sd.run(model, table, keep_points=True, exploration=a) for a in (1, 0.1))
    assert np.abs(short.points[0] - model.center).max() < 0.1
    assert short.points.min() > 1e3 * full.points.min()
    assert np.abs(np.diff(short.points, axis=0)).max() < 0.25
    assert short.regret < 0.1 * short.center_regret


def test_forgetting_follows_a_drifting_world():
    table = np.random.default_rng(0).normal(np.repeat([F, -F, F, -F], 5000, axis=0))
    steady, drifting = (sd.run(sets.model("simplex"), table, forget=h) for h in (None, 200))
    assert drifting.losses.mean() < min(-0.5, steady.losses.mean())
