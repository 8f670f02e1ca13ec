"""Every model in examples/ runs, and keeps the constraints that it states."""

import json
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
    assert np.linalg.norm(weights - 1 / 6, axis=1).max() <= 0.25
