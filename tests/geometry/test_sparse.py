"""The sparse engine against its dense twin."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import scribble_dsl as sd
from benchmarks import workloads
from scribble_dsl.geometry import charts, interior, rank
from scribble_dsl.geometry.sparse_chart import SparseChart
from tests import sets
from tests.learners.test_estimates import assert_unbiased

TEXTS = {
    **sets.TEXTS,
    "flow": workloads.grid(4).kset,
    "long rows": "var x[30] >= 0; sum(x) <= 1; sum(x[1..15]) >= 0.2",
    "free variables": "var x[6] >= 0; var y[5]; y == diff(x); sum(x) + y[2] / 2 <= 1",
    "hidden equality": "var x[3] >= 0; x[1] + x[2] <= 0.5; x[3] <= 0.5; sum(x) >= 1",
    "hub": "var x[120], y[120] >= 0; var t <= 1; x + y == t; x[1] + y[1] + x[2] == 1.5 t",
    "hub in dependent rows": "var x[120] >= 0; var t, u <= 1; x == t + u / 2; x[1] == 2 t",
}


def as_sparse(text, monkeypatch, params=None):
    with monkeypatch.context() as patch:
        patch.setattr(charts, "_MOST_DENSE", 0)
        patch.setattr(charts, "_entries", lambda program: 0)
        model = sd.parse(text, params)
    assert isinstance(model.body.chart, SparseChart)
    return model


@pytest.mark.parametrize("name", TEXTS)
def test_it_finds_the_same_centre_and_optimum(name, monkeypatch):
    dense, model = sd.parse(TEXTS[name]), as_sparse(TEXTS[name], monkeypatch)
    assert (model.dimension, model.theta) == (dense.dimension, dense.theta)
    np.testing.assert_allclose(model.center, dense.center, atol=1e-8)
    f = np.random.default_rng(0).normal(size=len(model.names))
    assert f @ model.minimize(f) == pytest.approx(f @ dense.minimize(f), abs=1e-6)


@pytest.mark.parametrize("name", ["flow", "long rows", "free variables", "cone", "shadow"])
def test_its_estimates_are_unbiased(name, monkeypatch):
    assert_unbiased(as_sparse(TEXTS[name], monkeypatch), "scribble")


@pytest.mark.parametrize("name", ["flow", "free variables"])
def test_a_long_run_keeps_the_equalities(name, monkeypatch):
    model = as_sparse(TEXTS[name], monkeypatch)
    f = np.random.default_rng(0).normal(size=len(model.names))
    result = sd.run(model, np.tile(f, (300_000, 1)), keep_points=True)
    program = model.body.program
    assert program.slack(result.points[-1]).min() >= 0
    assert np.abs(result.points @ program.equalities.T + program.equality_offset).max() < 1e-10
    assert result.regret < 0.01 * result.center_regret


def test_free_variables_in_a_long_row_keep_their_precision():
    model = sd.parse("var x[1000] >= 0; var y[999]; y == x[1..999] + x[2..1000]; sum(y) <= 3")
    assert 3 - model.center[1000:].sum() == pytest.approx(3 / 1001, rel=1e-6)


def test_long_rows_may_tighten_a_thousandfold_on_the_way_to_the_centre():
    model = sd.parse("var x[30000]; norm(x, 1) <= 1")
    np.testing.assert_allclose(model.center, 0, atol=1e-12)


def test_hidden_equalities_in_a_large_set_need_no_linear_program(monkeypatch):
    monkeypatch.delattr(interior, "loosest")
    model = sd.parse("var x[3000] >= 0; sum(x[1..100]) <= 0; sum(x) == 1")
    assert model.dimension == 2899
    np.testing.assert_allclose(model.center, np.repeat([0, 1 / 2900], [100, 2900]), atol=1e-12)


def test_a_variable_in_every_equality_fills_nothing_in():
    n = 2000
    model = sd.parse(f"var x[{n}], y[{n}] >= 0; var t <= 1; x + y == t")
    assert len(model.body.chart.whole.saddle.factor.by_column.values) < 10 * n
    assert model.center[-1] == pytest.approx(2 * n / (2 * n + 1))


def test_a_mean_of_very_many_stays_sparse_and_exact():
    n = 1000
    weights, cost = np.random.default_rng(0).uniform(1, 2, (2, n))
    model = sd.parse(f"param w; var x[{n}] <= 100; geo_mean(x, w) >= 1", {"w": weights})
    assert len(model.body.program.cones.root_columns) < 20 * n
    shares = weights / weights.sum()
    least = np.prod((cost / shares) ** shares)  # by the inequality of the means
    assert cost @ model.minimize(cost) == pytest.approx(least, rel=1e-6)


def test_ten_thousand_variables_stay_sparse():
    model = sd.parse("var x[10000] >= 0; sum(x) == 1; minimize x[1]")
    np.testing.assert_allclose(model.center, 1e-4)
    plays = sd.run(model, rounds=100, keep_points=True).points
    assert plays.min() >= 0 and np.abs(plays.sum(axis=1) - 1).max() < 1e-12
    with pytest.raises(sd.ModelError, match="dense"):
        sd.run(model, rounds=10, method="paper", loss_bound=1.0)


@given(st.integers(0, 10_000))
def test_sparse_rank_matches_the_svd(seed):
    rng = np.random.default_rng(seed)
    matrix = rng.integers(-1, 2, size=(130, 120)) * (rng.random((130, 120)) < 0.02) * 1.0
    matrix[:, :2] = rng.integers(1, 4, size=(130, 2))
    chosen = rank._independent_sparse(sparse.csr_array(matrix))
    assert len(chosen) == np.linalg.matrix_rank(matrix) == np.linalg.matrix_rank(matrix[chosen])


@pytest.mark.parametrize("seed", range(20, 30))
def test_it_learns_where_the_equalities_fix_a_hub(seed, monkeypatch):
    rng, count, size = np.random.default_rng(seed), 150, 260
    E = np.eye(count, size)
    for _ in range(2):
        E[np.arange(count), rng.integers(size, size=count)] += rng.integers(-2, 3, count)
    E[:3] = E[3:6] + E[6:9]  # so that these rows fix the last three variables
    E = np.hstack([E, rng.integers(1, 4, (count, 3))])
    inside, cost = rng.uniform(0.2, 0.8, size + 3), rng.normal(size=size + 3)
    text = f"param E; param b; var x[{size + 3}]; 0 <= x <= 1; E @ x == b; sum(x) <= 140"
    model = as_sparse(text, monkeypatch, {"E": E, "b": E @ inside})
    result = sd.run(model, np.tile(cost, (3000, 1)))
    assert result.regret < 0.7 * result.center_regret


@pytest.mark.parametrize("is_sparse", [False, True])
@pytest.mark.parametrize("bound", [1e7, 1e12, 1e20, 1e30])
def test_loose_bounds_leave_no_error_in_the_equalities(bound, is_sparse, monkeypatch):
    text = (
        f"var x[4]; -{bound} <= x <= {bound}; x @ [3, 1, -2, 1] == 7;"
        "x[1] + x[2] >= 1; x[1] - x[2] >= 1; x[3] - x[1] >= 2; 2 x[1] + x[2] / 2 + x[3] <= 6"
    )
    model = as_sparse(text, monkeypatch) if is_sparse else sd.parse(text)
    plays = sd.run(model, np.ones((100, 4)), keep_points=True).points
    np.testing.assert_allclose(plays @ [3, 1, -2, 1], 7, rtol=1e-12)
