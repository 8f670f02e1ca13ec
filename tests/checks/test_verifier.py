import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scribble_dsl.checks.verifier import verify
from scribble_dsl.cones import barrier
from tests.atom_cases import CASES
from tests.checks.sets import BOUNDED, UNBOUNDED, build, random_text

SETS = BOUNDED | UNBOUNDED


def kinds(report):
    return {failure.kind for failure in report.failures}


def damage(monkeypatch, value=1.0, gradient=1.0, hessian=1.0):
    """Multiplies what the kernels return."""
    true_value, true_derivatives = barrier.value, barrier.derivatives

    def wrong_value(cones, slack):
        found = true_value(cones, slack)
        return found * value if found < math.inf else found

    def wrong_derivatives(cones, slack):
        by_slack, root = true_derivatives(cones, slack)
        return by_slack * gradient, root * math.sqrt(hessian)

    monkeypatch.setattr(barrier, "value", wrong_value)
    monkeypatch.setattr(barrier, "derivatives", wrong_derivatives)


@pytest.mark.parametrize("name", SETS)
def test_derived_barriers_raise_no_alarm(name):
    report = verify(build(SETS[name]))
    assert report.ok, str(report)
    assert report.proved


@pytest.mark.parametrize("name", CASES)
def test_no_atom_raises_an_alarm(name):
    report = verify(build(CASES[name].kset), quick=True)
    assert report.ok, str(report)


@given(st.integers(0, 10**6))
def test_random_sets_raise_no_alarm(seed):
    report = verify(build(random_text(np.random.default_rng(seed))), seed=seed, quick=True)
    assert report.ok, str(report)


@pytest.mark.parametrize(("name", "theta"), [("box", 5), ("simplex", 5), ("ball", 1), ("cone", 2)])
def test_theta_seen_nears_the_known_supremum(name, theta):
    assert verify(build(SETS[name])).theta_seen == pytest.approx(theta, rel=0.01)


@pytest.mark.parametrize("name", ["simplex", "ball", "portfolio", "far away", "cone"])
@pytest.mark.parametrize("part", ["value", "gradient", "hessian"])
@pytest.mark.parametrize("factor", [0.99, 1.01])
def test_a_kernel_that_is_one_percent_off_is_noticed(monkeypatch, name, part, factor):
    body = build(SETS[name])
    damage(monkeypatch, **{part: factor})
    assert not verify(body, quick=True).ok


def test_half_a_barrier_is_not_self_concordant(monkeypatch):
    body = build(SETS["cone"])
    damage(monkeypatch, 0.5, 0.5, 0.5)
    assert kinds(verify(body)) == {"not_self_concordant"}


def test_a_concave_function_is_not_convex(monkeypatch):
    body = build(SETS["ball"])
    damage(monkeypatch, value=-1.0, gradient=-1.0)
    report = verify(body, quick=True)
    assert "not_convex" in kinds(report)
    assert report.verdicts["convex"].status == "refuted"
    assert not report.proved


def test_a_domain_that_ends_early_has_no_blowup(monkeypatch):
    body, true_value = build(SETS["simplex"]), barrier.value
    monkeypatch.setattr(
        barrier, "value", lambda cones, s: true_value(cones, s) if s.min() > 0.1 else math.inf
    )
    assert "no_blowup" in kinds(verify(body))


def test_too_small_a_theta_comes_with_a_witness():
    body = build(SETS["box"])
    understated = replace(body, pairs=np.vstack([body.pairs, body.pairs[:2]]))
    report = verify(understated)
    (failure,) = report.failures
    x, h = failure.point, failure.direction
    slope = (1 / (1 - x) - 1 / (1 + x)) @ h
    curvature = (1 / (1 - x) ** 2 + 1 / (1 + x) ** 2) @ h**2
    assert failure.kind == "theta_too_small"
    assert slope**2 / curvature > report.theta == 3
    assert "theta_too_small" in str(report)


def test_witnesses_are_in_the_played_variables(monkeypatch):
    body = build(SETS["lifted"])
    damage(monkeypatch, hessian=0.5)
    failure = verify(body, quick=True).failures[0]
    assert failure.point.shape == failure.direction.shape == (2,)


def test_the_seed_fixes_the_search():
    body = build(SETS["portfolio"])
    first, again, other = (verify(body, seed=seed, quick=True) for seed in (1, 1, 2))
    assert first == again != other
