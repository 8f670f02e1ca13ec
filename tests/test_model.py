import cvxpy as cp
import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import scribble_dsl as sd
from benchmarks import workloads
from tests import sets


@pytest.mark.parametrize(
    ("name", "dimension", "theta"),
    [("box", 4, 4), ("simplex", 4, 5), ("ball", 3, 1), ("cone", 3, 3), ("shadow", 2, 3)],
)
def test_dimension_and_theta(name, dimension, theta):
    assert (sets.model(name).dimension, sets.model(name).theta) == (dimension, theta)


@given(st.integers(0, 10_000))
def test_centre_and_optimum_of_a_random_polytope(seed):
    K = workloads.dense(3, 30, seed)
    model, x, f = sd.parse(K.kset), cp.Variable(3), np.random.default_rng(seed).normal(size=3)
    cp.Problem(cp.Maximize(cp.sum(cp.log(K.h - K.G @ x)))).solve(solver=cp.CLARABEL)
    np.testing.assert_allclose(model.center, x.value, atol=1e-3)
    assert f @ model.minimize(f) == pytest.approx(K.minimum(f))


def test_the_optimum_of_a_ball():
    f = np.array([3.0, 0.0, -4.0])
    np.testing.assert_allclose(sets.model("ball").minimize(f), [-0.2, 0, -0.4], atol=1e-8)


@pytest.mark.parametrize("name", sets.TEXTS)
def test_the_barriers_derivatives_match_differences(name):
    model, rng = sets.model(name), np.random.default_rng(0)
    a, b = (model.minimize(rng.normal(size=len(model.names))) - model.center for _ in range(2))
    x, h, barrier = model.center + 0.6 * a, 1e-5 * b, model.barrier
    rise = barrier.value(x + h) - barrier.value(x - h)
    assert 2 * barrier.gradient(x) @ h == pytest.approx(rise, rel=1e-5)
    bend = barrier.gradient(x + h) - barrier.gradient(x - h)
    np.testing.assert_allclose(2 * barrier.hessian(x) @ h, bend, atol=1e-8)
    np.testing.assert_allclose(barrier.gradient(model.center), 0, atol=1e-7)
    assert barrier.value(model.center + 1.01 * a) == np.inf


@pytest.mark.parametrize("name", ["box", "cone", "capped portfolio"])
def test_the_expression_is_the_barrier(name):
    model = sets.model(name)
    at = {sympy.Symbol(name): value for name, value in model.named(model.center).items()}
    written = float(model.barrier.expression.subs(at))
    assert written == pytest.approx(model.barrier.value(model.center))
    assert sum(term.theta for term in model.barrier.terms) == model.theta


def test_membership_through_auxiliary_variables():
    triangle = sets.model("shadow")
    assert all(triangle.contains(x) for x in ([0, 1], [1, 0], [0.5, 1], [0, 2]))
    assert not any(triangle.contains(x) for x in ([0.51, 1], [0, -1e-6], [5, 5]))


def test_violations_name_the_constraint():
    model = sd.parse("var x[2] >= 0\ntotal: sum(x) <= 1")
    (violation,) = model.violations({"x[1]": 1.0, "x[2]": 0.25})
    assert (violation.label, violation.line, violation.amount) == ("total", 2, 0.25)


@pytest.mark.parametrize(
    ("text", "dimension", "escaping"),
    [
        ("var x, height; 0 <= x <= 1; height >= x", 2, "height"),
        ("var x, y; 0 <= x - y <= 1", 2, "x, y"),
        ("var x, free; 0 <= x <= 1", 2, "free"),
        ("var x, y; x^2 <= y", 2, "y"),
        ("var x, y, t; norm([x, y]) <= t", 3, "t"),
    ],
)
def test_an_unbounded_set_loads_but_has_no_centre(text, dimension, escaping):
    model = sd.parse(text)
    assert model.dimension == dimension
    with pytest.raises(sd.UnboundedSet, match=f"{escaping} can go on"):
        sd.Learner(model)
    assert sd.parse(text, box=5).contains(sd.parse(text, box=5).center)


@pytest.mark.parametrize(
    "conflict",
    [
        "a: sum(x) == 1\nb: x >= 0.4",
        "a: x[1] >= 2\nb: x[1] <= 1",
        "a: x[1] + x[2] == 1\nb: 2 x[1] + 2 x[2] == 3",
        "a: norm(x) <= 1\nb: x[2] >= 1.1",
        "a: norm(x) <= 1\nb: norm(x - 2) <= 1",
    ],
)
def test_an_empty_set_names_just_its_conflict(conflict):
    with pytest.raises(sd.EmptySet) as caught:
        sd.parse(f"var x[3]\nidle: x <= 5\n{conflict}\nspare: x >= -5")
    message = str(caught.value)
    assert "a: " in message and "(line 3)" in message and "b: " in message
    assert "idle" not in message and "spare" not in message


def test_a_single_point_has_nothing_to_learn():
    model = sd.parse("var x[2] >= 0.5; sum(x) <= 1")
    assert model.dimension == 0
    np.testing.assert_allclose(model.center, [0.5, 0.5])
    with pytest.raises(sd.ModelError, match="nothing to learn"):
        sd.Learner(model)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["box", "ball", "shadow"])
@pytest.mark.parametrize("odd", [np.inf, np.nan])
def test_the_barrier_is_infinite_at_a_point_that_is_not_finite(name, odd):
    model = sets.model(name)
    assert model.barrier.value(np.append(odd, model.center[1:])) == np.inf


def test_a_minimiser_keeps_a_small_bound_in_a_vast_set():
    best = sd.parse("var x[2] >= 0; x <= 1e12; x[1] - x[2] == 1").minimize([1, 1])
    assert 0 <= best[1] < 10
    assert best[0] - best[1] == pytest.approx(1, abs=1e-3)
