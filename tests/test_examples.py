"""Every model in examples/ runs, and keeps the constraints that it states."""

import json
import runpy
from pathlib import Path

import numpy as np
import pytest

import scribble_dsl as sd
from scribble_dsl.cli import main

EXAMPLES = Path(__file__).parents[1] / "examples"
every_example = pytest.mark.parametrize(
    "path", sorted(EXAMPLES.glob("*.kset")), ids=lambda path: path.stem
)


@every_example
def test_runs_from_the_command_line(path, capsys):
    assert main(["run", str(path), "--json"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert facts["rounds"] > 0
    assert np.isfinite(facts["regret"])


@every_example
@pytest.mark.parametrize("check", ["verify", "validate"])
def test_passes_the_checks(path, check):
    assert main([check, str(path)]) == 0


def test_budget_learns_within_its_constraints():
    result = sd.run(sd.load(EXAMPLES / "budget.kset"), keep_points=True)
    spend = result.points
    online = spend[:, :2].sum(axis=1)
    np.testing.assert_allclose(spend.sum(axis=1), 10_000)
    assert 100 <= spend.min() <= spend.max() <= 4000
    assert 3000 <= online.min() <= online.max() <= 7000
    assert np.linalg.norm(spend - 2500, axis=1).max() <= 3000
    assert result.regret < result.center_regret


def test_portfolio_earns_each_days_return_within_its_constraints():
    result = sd.run(sd.load(EXAMPLES / "portfolio.kset"), keep_points=True)
    weights = result.points
    prices = np.loadtxt(EXAMPLES / "synthetic_prices.csv", delimiter=",", skiprows=1)
    returns = prices[1:] / prices[:-1] - 1
    np.testing.assert_allclose(-result.losses, (returns * weights).sum(axis=1), atol=1e-12)
    np.testing.assert_allclose(weights.sum(axis=1), 1)
    assert 0 <= weights.min() <= weights.max() <= 0.3
    market, specific, crash = np.divide(
        [[6, 7, 9, 16, 14, 20], [10, 11, 15, 18, 24, 28], [8, 10, 15, 40, 30, 35]], 100
    )
    covariance = np.outer(market, market) + np.diag(specific**2)
    assert ((weights @ covariance) * weights).sum(axis=1).max() <= 0.15**2
    assert (weights @ crash).max() <= 0.25
    assert np.sort(weights)[:, -3:].sum(axis=1).max() <= 0.75


def test_density_matrix_nears_the_ground_state():
    result = sd.run(sd.load(EXAMPLES / "density_matrix.kset"), keep_points=True)
    energy = np.array([[1, 0.5, 0], [0.5, 0, 0.3], [0, 0.3, -1]])
    assert np.linalg.eigvalsh(result.points.reshape(-1, 3, 3)).min() >= 0
    assert energy.ravel() @ result.recommended < np.linalg.eigvalsh(energy)[0] + 0.1


def test_custom_barrier_sets_the_start():
    center = sd.load(EXAMPLES / "custom_barrier.kset").center
    np.testing.assert_allclose(center, [0, np.sqrt(1 / 2)], atol=1e-8)


def test_cvxpy_model_nears_the_least_cost(capsys):
    runpy.run_path(str(EXAMPLES / "cvxpy_model.py"))
    lines = capsys.readouterr().out.replace(",", "").splitlines()
    start, learnt, least = (float(line.split()[-1]) for line in lines)
    assert 0 <= learnt - least < (start - least) / 4


@pytest.mark.parametrize("model", [[], [str(EXAMPLES / "budget.kset")]], ids=["disc", "budget"])
def test_the_papers_claims_are_redrawn(model, tmp_path, capsys):
    picture = tmp_path / "claims.svg"
    script = runpy.run_path(str(EXAMPLES / "paper_claims.py"))
    script["main"]([*model, "--quick", "-o", str(picture)])
    leader = [line for line in capsys.readouterr().out.splitlines() if line.startswith("ftl")]
    assert float(leader[-1].split()[-1]) == pytest.approx(1, abs=0.02)
    assert "Theorem 5.3" in picture.read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["absent/claims.png", "claims.txt"])
def test_the_papers_claims_refuse_a_bad_name_before_the_runs(name, tmp_path, capsys):
    with pytest.raises(SystemExit):
        runpy.run_path(str(EXAMPLES / "paper_claims.py"))["main"](["-o", str(tmp_path / name)])
    out, err = capsys.readouterr()
    assert not out and "a folder that exists" in err
