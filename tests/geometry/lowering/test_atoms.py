"""Every atom's set, barrier and plays, against its cvxpy twin."""

import functools
import re
import tomllib

import cvxpy as cp
import numpy as np
import pytest

import scribble_dsl as sd
from tests.atom_cases import CASES

each_case = pytest.mark.parametrize("name", CASES)


@functools.cache
def model_of(name):
    return sd.parse(CASES[name].kset)


@each_case
def test_support_function(name):
    model, (variable, constraints) = model_of(name), CASES[name].twin()
    cost = cp.Parameter(variable.shape)
    problem = cp.Problem(cp.Minimize(cp.sum(cp.multiply(cost, variable))), constraints)
    for f in np.random.default_rng(0).normal(size=(4, variable.size)):
        cost.value = f.reshape(variable.shape)
        least, best = problem.solve(cp.CLARABEL), model.minimize(f)
        assert f @ best == pytest.approx(least, abs=1e-5)
        assert model.contains(best)
        assert not model.contains(best - 1e-3 * f)


@each_case
def test_theta(name):
    variable, constraints = CASES[name].twin()
    problem = cp.Problem(cp.Minimize(cp.sum(variable)), constraints)
    cones = problem.get_problem_data(cp.CLARABEL)[0]["dims"]
    lifted = cones.nonneg + 2 * len(cones.soc) + sum(cones.psd) + 3 * (cones.exp + len(cones.p3d))
    lifted += sum(len(weights) + 1 for weights in cones.pnd)
    assert model_of(name).theta == CASES[name].theta <= lifted


@each_case
def test_plays_are_feasible_and_learn(name):
    model, (variable, constraints) = model_of(name), CASES[name].twin()
    random = np.random.default_rng(1)
    f = random.normal(size=variable.size)
    losses = f + 0.1 * random.normal(size=(20_000, variable.size))
    result = sd.run(model, losses, seed=0, keep_points=True)
    assert result.regret < 0.5 * losses.sum(axis=0) @ (model.center - result.best)
    for point in result.points[::500]:
        variable.value = point.reshape(variable.shape)
        assert all(np.max(constraint.violation()) <= 1e-8 for constraint in constraints)


def test_the_shared_language_cases(shared):
    cases = tomllib.loads((shared / "cases" / "language.toml").read_text(encoding="utf-8"))
    for name, case in cases.items():
        if "says" in case:
            with pytest.raises(sd.ModelError, match=re.compile(case["says"])) as caught:
                _ = sd.parse(case["kset"]).center
            assert caught.value.line == case.get("line", caught.value.line), name
        else:
            model = sd.parse(case["kset"])
            assert model.dimension == case["dimension"], name
            assert all(map(model.contains, case["inside"])), name
            assert not any(map(model.contains, case["outside"])), name
