import json
from dataclasses import replace

import cvxpy as cp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import scribble_dsl as sd
from scribble_dsl.checks import reference, validation
from scribble_dsl.checks.comparisons import Judge
from scribble_dsl.cli import main
from scribble_dsl.cones.families import ENTROPY, FAMILIES, GEOMETRIC, POWER, SEMIDEFINITE
from scribble_dsl.errors import UnboundedSet
from scribble_dsl.geometry.optimum import Optimizer
from tests.checks.sets import BOUNDED, UNBOUNDED, build, random_text, read


def validate(description, body, seed=0):
    return validation.validate(description, body, Optimizer(body).minimize, seed=seed)


@pytest.mark.parametrize("name", BOUNDED)
def test_cvxpy_agrees(name):
    report = validate(*read(BOUNDED[name]))
    assert report.ok, str(report)
    assert report.center_error <= 1e-6
    assert report.argmin_error <= 1e-3


@settings(max_examples=10)
@given(st.integers(0, 10**6))
def test_cvxpy_agrees_on_random_sets(seed):
    report = validate(*read(random_text(np.random.default_rng(seed))), seed=seed)
    assert report.ok, str(report)


CURVED = [
    (ENTROPY, "var x, y; exp(x) <= y; y <= 2 + x"),
    (ENTROPY, "var p[4]; sum(p) == 1; sum(entr(p)) >= 1; p[1] <= 0.3"),
    (ENTROPY, "var x, y; log(1e6 * x) >= y - 1e4; x <= 2e-6; y >= 1e4 - 1"),
    (GEOMETRIC, "var x[3]; geo_mean(x, [1, 2, 4]) >= 0.5; sum(x) <= 3"),
    (POWER, "var x[3], z; abs(z) <= geo_mean(x, [1, 2, 4]); sum(x) + z / 2 <= 3"),
    (POWER, "var x, y; x^4 <= y; y <= 1 + x / 2"),
    (SEMIDEFINITE, "var X[3, 3] symmetric; X >> 0; trace(X) == 1; X[1, 2] >= 0.1"),
    (SEMIDEFINITE, "var x, y; [[1e-4, x], [x, 1e4 * y]] >> 0; y + x / 2 <= 1"),
]


@pytest.mark.parametrize(("family", "text"), CURVED)
def test_cvxpy_agrees_on_each_family(family, text):
    description, body = read(text)
    assert family in {block.family for block in body.conic.blocks}
    report = validate(description, body)
    assert report.ok, str(report)


def test_every_family_has_a_reference():
    assert {*reference.GAPS, SEMIDEFINITE} == set(FAMILIES)


@pytest.mark.parametrize("name", ["simplex", "portfolio", "mixed units", "thin", "small cap"])
@pytest.mark.parametrize("distance", [1e-4, 1e-2])
def test_a_wrong_centre_fails_by_its_distance(name, distance):
    description, body = read(BOUNDED[name])
    move = body.chart.tangents(1)[:, 0]
    move *= distance / np.linalg.norm(np.linalg.lstsq(body.chart.basis, move, rcond=1e-30)[0])
    report = validate(description, replace(body, chart=body.chart.whitened(body.center + move)))
    assert report.verdict == "fail"
    assert report.center_error == pytest.approx(distance, rel=0.05)


def test_argmins_that_stop_early_fail(monkeypatch):
    monkeypatch.setattr(validation, "_MOST_STEPS", 1)
    report = validate(*read(BOUNDED["portfolio"]))
    assert (report.center.verdict, report.verdict) == ("pass", "fail")
    assert report.argmin_error > 1e-3


def test_a_body_that_is_not_the_described_set_fails():
    description, _ = read("var x; 0 <= x <= 1; cap: x <= 0.2")
    report = validate(description, build("var x; 0 <= x <= 1"))
    assert report.verdict == "fail"
    assert "cap" in str(report)


def test_a_failing_solver_is_inconclusive(monkeypatch):
    def solve(*arguments, **options):
        raise cp.SolverError

    monkeypatch.setattr(cp.Problem, "solve", solve)
    report = validate(*read(BOUNDED["box"]))
    assert (report.ok, report.verdict) == (False, "inconclusive")
    assert np.isnan(report.center_error)
    assert np.isnan(report.argmin_error)
    assert "pass" not in str(report)


def test_a_rough_solver_is_inconclusive(monkeypatch):
    monkeypatch.setattr(reference, "SOLVERS", {"SCS": {"eps_abs": 1e-2, "eps_rel": 1e-2}})
    assert validate(*read(BOUNDED["cut cone"])).verdict == "inconclusive"


def test_an_unbounded_set_has_no_centre_to_validate():
    with pytest.raises(UnboundedSet):
        validate(*read(UNBOUNDED["cone"]))


def test_a_body_smaller_than_the_described_set_has_the_wrong_best_point():
    description, _ = read("var x[2]; norm(x) <= 1")
    report = validate(description, build("var x[2]; norm(x) <= 0.999"))
    assert (report.center.verdict, report.best.verdict) == ("pass", "fail")


def test_a_play_outside_a_lifted_set_fails():
    judge = Judge(*read(BOUNDED["lifted"]))
    assert judge.member("play", np.array([0.4, 0.5])).verdict == "pass"
    assert judge.member("play", np.array([0.6, 0.5])).verdict == "fail"


@pytest.mark.parametrize(
    ("text", "form"),
    [
        ("var x, y; (x - 1) * (x + y) + y^2 <= 1", "stated"),
        ("var x >= 0, y; (x + abs(y))^2 <= 1", "lowered"),
    ],
)
def test_the_report_names_the_form_that_cvxpy_got(text, form):
    report = validate(*read(text))
    assert report.ok, str(report)
    assert f"K as {form}" in report.best.remark


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("var x; 0 <= x <= 1; barrier -2*log(x) - log(1 - x)", "pass"),
        ("var x, y; x^2 + y^2 <= 1; y >= 0; barrier -log(1 - x^2 - y^2) - 3*log(y)", "pass"),
        ("var x[3] >= 0; sum(x) == 1; barrier -[1, 2, 3] @ log(x)", "pass"),
        ("var x, t; abs(x) <= t; t <= 1; barrier -log(t^2 - x^2) - log(1 - t)", "inconclusive"),
    ],
)
def test_a_barrier_of_ones_own(text, verdict):
    report = sd.validate(sd.parse(text))
    assert report.verdict == verdict, str(report)


@pytest.mark.parametrize("method", ["scribble", "paper", "newton", "center"])
def test_validating_a_run_changes_no_play(method):
    model = sd.parse(BOUNDED["cut cone"])
    losses = np.random.default_rng(0).normal([1, 0, -1], size=(300, 3))
    plain, checked = (
        sd.run(model, losses, method, keep_points=True, validate=flag) for flag in (False, True)
    )
    np.testing.assert_array_equal(plain.points, checked.points)
    assert plain.validation is None
    assert checked.validation.ok, str(checked.validation)
    assert len(checked.validation.plays) == 4
    assert len(checked.validation.argmins) == (0 if method == "center" else 4)


def test_a_loss_function_leaves_no_best_point_to_check():
    result = sd.run(sd.parse(BOUNDED["ball"]), lambda _, x: x[0], rounds=50, validate=True)
    assert (result.validation.ok, result.validation.best) == (True, None)


def test_a_failure_along_the_way_sets_the_exit_status(tmp_path, capsys, monkeypatch):
    path = tmp_path / "ball.kset"
    path.write_text(BOUNDED["ball"] + "; minimize x[1]; rounds 200")
    assert main(["run", str(path), "--validate", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["validation"]["verdict"] == "pass"
    monkeypatch.setattr(sd.Model, "minimize", lambda model, _: model.center)
    assert main(["run", str(path), "--validate"]) == 1
