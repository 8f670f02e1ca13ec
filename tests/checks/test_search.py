"""Barriers of the user's own."""

import tomllib
from pathlib import Path

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import scribble_dsl as sd

GIVEN, HARDER = (
    tomllib.loads(Path(__file__).with_name(name).read_text())
    for name in ("barriers.toml", "harder_barriers.toml")
)
CASES = GIVEN | HARDER
INTERVAL = "var x; 0 <= x <= 1; "


def verify(text, seed=0):
    return sd.verify(sd.parse(text), seed=seed)


def exact_derivatives(model, failure):
    """DR[h], D2R[h,h] and D3R[h,h,h] at a witness, by sympy."""
    step = sympy.Dummy()
    entries = zip(model.own.symbols, failure.point, failure.direction, strict=True)
    line = {symbol: sympy.Rational(x) + step * sympy.Rational(h) for symbol, x, h in entries}
    along = model.own.expression.xreplace(line)
    return [along.diff(step, order).evalf(30, subs={step: 0}) for order in (1, 2, 3)]


@pytest.mark.parametrize("name", CASES)
def test_known_verdicts(name):
    case, model = CASES[name], sd.parse(CASES[name]["kset"])
    report = sd.verify(model, seed=len(name))
    assert report.ok == case["ok"], str(report)
    for failure in report.failures:
        assert failure.kind in case["reasons"]
        assert model.contains(failure.point[: len(model.names)])
    if case["ok"] and name in GIVEN:
        assert report.theta_seen == pytest.approx(case["largest_theta_seen"], rel=0.1)


@pytest.mark.parametrize("name", ["quartic_ball", "narrow_direction", "power_slice_weight_short"])
def test_a_witness_breaks_self_concordance_in_sympy_too(name):
    model = sd.parse(CASES[name]["kset"])
    (failure,) = sd.verify(model).failures
    _, curvature, third = exact_derivatives(model, failure)
    assert failure.left == pytest.approx(float(abs(third)))
    assert failure.right == pytest.approx(float(2 * curvature**1.5))
    assert failure.left > failure.right


def test_a_path_that_creeps_along_the_boundary_does_not_place_it():
    assert verify(CASES["pnorm3_epigraph"]["kset"], seed=5).ok


def test_a_witness_breaks_theta_in_sympy_too():
    model = sd.parse(CASES["disc_theta_2pct"]["kset"])
    report = sd.verify(model)
    slope, curvature, _ = exact_derivatives(model, report.failures[0])
    assert slope**2 > 0.98 * curvature
    statuses = [verdict.status for verdict in report.verdicts.values()]
    assert statuses == ["proved", "proved", "refuted", "proved"]


@pytest.mark.parametrize(
    ("barrier", "theta"),
    [("-log(x) - log(1 - x)", 1), ("-log(x - x^2) + 4", 1), ("-3*log(2*x) - log((1 - x)^2)", 3)],
)
def test_composition_certifies_a_theta(barrier, theta):
    report = verify(f"{INTERVAL}barrier {barrier}")
    assert report.proved
    assert report.theta == theta == pytest.approx(report.theta_seen, rel=1e-3)


@pytest.mark.parametrize("name", ["exp_slice", "logdet3_elliptope"])
def test_sampling_is_never_called_a_proof(name):
    report = verify(CASES[name]["kset"])
    assert {verdict.status for verdict in report.verdicts.values()} == {"no counterexample found"}
    assert "pro" not in str(report)
    assert "certified" not in str(report)


def test_a_pole_too_near_to_see_is_not_proved_to_be_on_the_boundary():
    report = verify(f"{INTERVAL}barrier -log(x + 1e-30) - log(1 - x)")
    assert report.verdicts["blowup"].status != "proved"


@pytest.mark.parametrize(("weight", "theta", "multiple"), [(0.5, 2, 2), (4, 1, 0.25)])
def test_the_multiple_that_would_pass_does(weight, theta, multiple):
    text = INTERVAL + "barrier {} * (-log(x) - log(1 - x)); theta {}"
    report = verify(text.format(weight, theta))
    assert report.multiple == pytest.approx(multiple, rel=2e-3)
    assert verify(text.format(weight * report.multiple, theta)).ok


@pytest.mark.parametrize("name", ["quartic_ball", "entropy", "inverse_unit", "disc_theta_2pct"])
def test_no_multiple_is_offered_where_none_would_pass(name):
    assert verify(CASES[name]["kset"]).multiple is None


@settings(max_examples=6)
@given(st.integers(0, 10**6), st.booleans())
def test_one_weak_face_is_found_at_any_scale(seed, is_weak):
    rng = np.random.default_rng(seed)
    a, b = (f"({name} * {10 ** rng.uniform(-6, 6)} + {rng.normal()})" for name in "xy")
    weights = rng.permutation([0.97 if is_weak else 1, 1, 2])
    faces = [f"{a} + {b}", f"{a} - {b}", f"1 - {a}"]
    terms = "".join(f" - {w} * log({face})" for w, face in zip(weights, faces, strict=True))
    report = verify(f"var x, y; {' >= 0; '.join(faces)} >= 0; barrier {terms}; theta 4", seed)
    assert [failure.kind for failure in report.failures] == ["not_self_concordant"] * is_weak
