import itertools
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import scribble_dsl as sd
from benchmarks import workloads

BUDGET = (Path(__file__).parents[2] / "examples" / "budget.kset").read_text()


def plays(model, count):
    learner = sd.Learner(model, seed=1)
    return [learner.ask().x for _ in range(count)]


def decimals(x):
    return [Decimal(repr(value)) for value in x.tolist()]


@pytest.mark.parametrize("step", ["0.01", "1", "50"])
@pytest.mark.parametrize("text", [BUDGET, workloads.budget().kset], ids=["curved", "twelve"])
def test_amounts_sum_exactly_and_keep_every_limit(text, step):
    model = sd.parse(text)
    for x in plays(model, 15):
        point = model.rounded(x, float(step))
        assert sum(decimals(point)) == 10_000
        assert all(amount % Decimal(step) == 0 for amount in decimals(point))
        assert model.contains(point, 0.0)
        assert np.abs(point - x).max() <= 3 * float(step)


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.lists(st.floats(0.01, 1), min_size=3, max_size=3))
def test_no_multiple_is_nearer(weights):
    model = sd.parse("var x[3] >= 0; sum(x) == 10; x[1] <= 2 x[2] + 8.5")
    x = 10 * np.array(weights) / sum(weights)
    grid = [p for p in itertools.product(range(11), repeat=3) if sum(p) == 10 and p[0] < 10]
    least = np.linalg.norm(np.array(grid) - x, axis=1).min()
    assert np.linalg.norm(model.rounded(x, 1) - x) == pytest.approx(least, abs=1e-3)


@pytest.mark.parametrize(
    ("text", "order"),
    [
        ("var x[4]; norm(x) <= 1", 2),
        ("var x[4]; aux u[4]; -u <= x <= u; sum(u) <= 1", 1),
        ("var x[4]; aux u[4]; -u <= x <= u; norm(u) <= 1", 2),
    ],
)
def test_balls_are_not_left(text, order):
    model = sd.parse(text)
    for x in plays(model, 8):
        x /= np.linalg.norm(x, order)
        point = model.rounded(x, 0.01)
        assert sum(abs(amount) ** order for amount in decimals(point)) <= 1
        assert np.abs(point - x).max() <= 0.02


def test_a_long_sum_is_exact():
    model = sd.parse("var x[1000] >= 0; sum(x) == 1000")
    for x in plays(model, 3):
        assert sum(decimals(model.rounded(x, 0.01))) == 1000


@pytest.mark.parametrize("size", [3, 6, 20])
def test_uneven_weights_are_met_exactly(size):
    weights = np.random.default_rng(size).integers(500, 3000, size)
    model = sd.parse(f"var x[{size}] >= 0; {(weights / 1000).tolist()} @ x == 1000")
    for x in plays(model, 3):
        point = model.rounded(x, 0.01)
        assert weights.tolist() @ np.array(decimals(point)) == 1000 * 1000
        assert point.min() >= 0 and np.abs(point - x).max() < 2


def test_an_auxiliary_variable_takes_up_uneven_weights():
    model = sd.parse("var a, b >= 0; aux cost; 1.0713 a + 2.3179 b == cost; cost <= 100")
    assert model.rounded([10.001, 20.002], 0.01).tolist() == [10, 20]


def test_cents_of_a_billion():
    model = sd.parse("var x[5] >= 0.07; sum(x) == 1_000_000_000.01")
    for x in plays(model, 10):
        amounts = decimals(model.rounded(x, 0.01))
        assert sum(amounts) == Decimal("1000000000.01")
        assert min(amounts) >= Decimal("0.07")


@pytest.mark.parametrize(
    ("text", "step", "message"),
    [
        ("var x[12] >= 0; sum(x) == 100.005", 0.01, "no multiples of 0.01"),
        ("var a, b, c >= 0; 1.07 a + 2.31 b + 0.73 c == 100.00005", 0.01, "no multiples"),
        ("var x[2]; norm(x - 0.5) <= 0.6", 1, "no multiples of 1"),
        ("var x in [0, 1]", 0, "positive"),
        ("var x in [0, 1]", float("nan"), "positive"),
        ("var x in [0, 1]", 1e-20, "too fine"),
    ],
)
def test_refusals(text, step, message):
    model = sd.parse(text)
    with pytest.raises(ValueError, match=message):
        model.rounded(model.center, step)
