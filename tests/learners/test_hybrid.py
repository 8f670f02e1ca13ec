import networkx as nx
import numpy as np
import pytest

import scribble_dsl as sd
from benchmarks import workloads
from scribble_dsl.learners import choice
from tests import sets

F = np.array([0.3, -1.1, 0.2, 0.9, -0.4])


def noisy(mean, rounds, seed=0):
    return np.random.default_rng(seed).normal(mean, 0.3, (rounds, len(mean)))


def test_the_regression_is_ridge_regression_with_a_free_intercept():
    model = sets.model("box")
    state = choice.start(model, *choice.choose(model, "thompson"))
    result = sd.run(model, noisy(F[:4], 60), "thompson", keep_points=True)
    fitted = result._state.model
    features = (result.points - model.center)[:, state.free] @ state.coordinates.T
    centred = features - features.mean(axis=0)
    assert fitted.moments["age"] == 60
    np.testing.assert_allclose(np.tril(fitted.scatter), np.tril(centred.T @ centred), atol=1e-9)
    np.testing.assert_allclose(fitted.cross, result.losses @ centred, rtol=0.05)


@pytest.mark.parametrize("name", sets.TEXTS)
def test_it_stays_inside_and_learns_fast(name):
    model = sets.model(name)
    result = sd.run(model, noisy(F[: len(model.names)], 2000), "hybrid", keep_points=True)
    assert all(map(model.contains, [*result.points[::100], result.recommended]))
    assert result.regret < 0.1 * result.center_regret


@pytest.mark.parametrize("method", ["thompson", "hybrid"])
def test_it_needs_no_noise_and_no_units(method):
    model, table = sets.model("simplex"), np.tile(F, (1500, 1))
    plain, moved = (sd.run(model, t, method, keep_points=True) for t in (table, 1e6 * table + 3e7))
    assert plain.regret < 0.05 * plain.center_regret
    assert moved.regret < 0.05 * moved.center_regret
    np.testing.assert_allclose(plain.points[:10], moved.points[:10], atol=1e-5)


def test_it_beats_the_best_fixed_point_where_the_world_changes():
    K = workloads.box(10)
    assert sd.run(sd.parse(K.kset), workloads.losses(K, "trap", 30_000, 21), "hybrid").regret < 0


@pytest.mark.parametrize("wild_round", [1, 3, 4, 9, 60])
def test_one_wild_loss_does_not_derail_it(wild_round):
    table = noisy(F, 400)

    def loss(t, x):
        return 1e7 if t == wild_round else table[t - 1] @ x

    result = sd.run(sets.model("simplex"), loss, "hybrid", rounds=400, keep_points=True)
    assert result.points[-100:, 1].mean() > 0.85


def test_exploration_shortens_its_steps():
    result = sd.run(
        sets.model("simplex"), noisy(F, 5000), "thompson", exploration=0.1, keep_points=True
    )
    assert np.abs(np.diff(result.points, axis=0)).max() < 0.12
    assert result.regret < 0.2 * result.center_regret


def test_on_routes_it_far_outdoes_scribble():
    model = sd.paths(nx.convert_node_labels_to_integers(nx.grid_2d_graph(4, 4)), 0, 15)
    table = noisy(np.random.default_rng(1).uniform(1, 3, len(model.names)), 10_000)
    hybrid, scribble = (sd.run(model, table, method) for method in ("hybrid", "scribble"))
    assert hybrid.kept_regret < 0.5 * scribble.kept_regret
    assert model.route(hybrid.recommended)[-1] == 15


def test_late_outcomes_and_a_migration(tmp_path):
    def split(channels):
        return sd.parse(f"set C = {{{channels}}}; var x[C] >= 0; sum(x) == 100")

    returns, path = {"x[a]": 1.0, "x[b]": 3.0, "x[c]": 2.0, "x[d]": 0.5}, tmp_path / "ads.db"
    learner, rng = sd.Learner(split("a, b, c"), "hybrid", state=path), np.random.default_rng(0)
    for _ in range(12):
        for play in [learner.ask() for _ in range(4)][::-1]:
            earned = sum(returns[name] * amount for name, amount in play.values.items())
            learner.tell(play.id, reward=earned + rng.normal(0, 10))
    sd.migrate(moved := split("d, c, b"), path)
    assert moved.named(sd.Learner(moved, state=path).recommend())["x[b]"] > 99
