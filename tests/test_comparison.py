"""`sd.compare`, held against single runs."""

import copy
import csv
import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import scribble_dsl as sd
from scribble_dsl.comparison import Row
from scribble_dsl.trials import Trial

EXAMPLES = Path(__file__).parents[1] / "examples"
BUDGET = str(EXAMPLES / "budget.kset")
BOX = sd.parse("var x[3]; -1 <= x <= 1")
TABLE = np.random.default_rng(0).normal([0.3, -0.2, 0.1], 0.1, size=(60_000, 3))


def regrets(comparison):
    return [row.regrets for row in comparison.rows]


def test_each_regret_is_that_of_a_single_run_on_the_same_draws():
    model = sd.load(BUDGET)
    found = sd.compare(model, methods=["scribble", "newton"], horizons=[1e3, 300], seeds=3)
    assert found.horizons == [300, 1000]
    for row in found.rows:
        options = {"rounds": row.horizon, "loss_bound": found.loss_bound}
        runs = [sd.run(model, None, row.method, seed, **options) for seed in range(3)]
        assert row.regrets == pytest.approx([run.regret for run in runs], rel=1e-9)
        assert row.bound == runs[0].bound
    assert found.rows[-1].bound is not None


def test_staying_put_has_linear_regret_for_losses_and_rewards():
    table, options = np.tile([1.0, -2.0, 0.5], (1000, 1)), {"horizons": [10, 1000], "seeds": 2}
    for given_as in ({"losses": table}, {"rewards": -table}):
        found = sd.compare(BOX, methods="center", **given_as, **options)
        assert [row.regret for row in found.rows] == pytest.approx([35, 3500])
        assert found.exponents == {"center": pytest.approx(1)}


def test_no_exponent_is_fitted_to_one_horizon_or_to_no_regret():
    assert sd.compare(BOX, TABLE[:50], ["center"]).exponents == {"center": None}
    flat = sd.compare(BOX, np.zeros((50, 3)), ["center"], horizons=[5, 50])
    assert flat.exponents == {"center": None}


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(st.integers(-1000, 1000), min_size=2, max_size=30, unique=True))
def test_the_band_is_students(values):
    row = Row.of("scribble", 10, [Trial(value, 1.0, None) for value in values])
    band = stats.ttest_1samp(values, 0).confidence_interval(0.95)
    assert (row.low, row.high) == pytest.approx(tuple(band))


def test_tuning_goes_to_the_methods_that_take_it():
    found = sd.compare(BOX, TABLE[:500], ["center", "scribble"], seeds=1, exploration=0.5)
    assert found.rows[1].regret == pytest.approx(sd.run(BOX, TABLE[:500], exploration=0.5).regret)


def test_an_adversary_is_met_afresh_by_every_run():
    adversary = sd.Adversary(lambda round, plays: plays[-1] if len(plays) else np.ones(3))
    found = sd.compare(BOX, adversary, ["scribble"], horizons=200, seeds=2)
    singles = [sd.run(BOX, adversary, seed=seed, rounds=200).regret for seed in range(2)]
    assert found.rows[0].regrets == pytest.approx(singles)


def test_regret_on_the_disc_grows_as_the_paper_says():
    disc, table = sd.parse("x^2 + y^2 <= 1"), np.broadcast_to([0.6, 0.8], (10**6, 2))
    horizons = [1e3, 1e4, 1e5, 1e6]
    found = sd.compare(disc, table, ["paper", "scribble", "pgd"], horizons=horizons, seeds=3)
    assert found.exponents["paper"] <= 0.65
    assert found.exponents["scribble"] <= 0.65
    assert 0.7 <= found.exponents["pgd"] <= 0.85
    assert all(row.regret < row.bound for row in found.rows if row.method == "paper")


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.kset")), ids=lambda path: path.stem)
def test_a_used_model_survives_copying(path):
    model = sd.load(path)
    before = sd.run(model, rounds=100)
    assert np.isfinite([before.regret, model.barrier.value(model.center)]).all()
    assert model.contains(model.center) and model.verification.ok
    for twin in (pickle.loads(pickle.dumps(model)), copy.deepcopy(model)):
        assert sd.run(twin, rounds=100).regret == pytest.approx(before.regret)
        assert twin.contains(model.center)


SPREAD = {"methods": ["scribble", "newton"], "horizons": [100, 60_000], "seeds": 3}


def test_two_processes_give_the_numbers_of_one():
    calls = []
    spread = sd.compare(BOX, TABLE, **SPREAD, jobs=2, progress=lambda *call: calls.append(call))
    assert regrets(spread) == regrets(sd.compare(BOX, TABLE, **SPREAD, jobs=1))
    assert calls == sorted(calls) and calls[-1] == (360_600, 360_600)


def test_a_dask_cluster_gives_the_numbers_of_a_serial_run():
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    local["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=2, **local) as cluster:
        spread = sd.compare(BOX, TABLE, **SPREAD, scheduler=cluster.scheduler_address)
        assert cluster.scheduler.n_tasks >= len(spread.rows)
    assert regrets(spread) == regrets(sd.compare(BOX, TABLE, **SPREAD, jobs=1))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"methods": ["scribble", "eg"]}, "simplex"),
        ({"methods": ["scrible"]}, "Did you mean scribble"),
        ({"methods": []}, "no method"),
        ({"horizons": []}, "no horizon"),
        ({"horizons": [10, 1e6]}, "data for 60,000"),
        ({"horizons": [2.5]}, "whole number"),
        ({"seeds": 0}, "number of seeds"),
        ({"seeds": 1e9}, "1,000,000 runs"),
        ({"jobs": 0}, "number of jobs"),
        ({"methods": ["center"], "forget": 10}, "forget"),
        ({"losses": lambda round, x: 0.0}, "hides the loss vectors"),
    ],
)
def test_bad_input_is_refused_before_any_work(options, message):
    with pytest.raises(ValueError, match=message):
        sd.compare(BOX, **{"losses": TABLE} | options, progress=lambda *_: pytest.fail("it began"))


@pytest.mark.parametrize("seeds", [1, 3])
def test_every_format_holds_the_same_numbers(seeds, tmp_path):
    found = sd.compare(BOX, TABLE, ["scribble", "center"], horizons=[100, 2000], seeds=seeds)
    means = [row.regret for row in found.rows]
    found.to_csv(tmp_path / "table.csv")
    written = csv.DictReader((tmp_path / "table.csv").read_text().splitlines())
    assert [float(row["regret"]) for row in written] == means
    facts = json.loads(found.to_json(), parse_constant=pytest.fail)
    assert [row["regret"] for row in facts["rows"]] == means
    assert found.to_frame()["regret"].tolist() == means
    assert f"{found.exponents['center']:.2f}" in str(found).splitlines()[-1]
