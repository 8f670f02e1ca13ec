"""The set is the one that cvxpy itself solves over."""

import cvxpy as cp
import numpy as np
import pytest
from cvxpy.constraints import RSOC, PowCone3DApprox, RelEntrConeQuad
from cvxpy.transforms.partial_optimize import partial_optimize

import scribble_dsl as sd
from tests import atom_cases

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore:Reading from a sparse")

F = np.array([[1.0, 0.5, -0.3], [0.2, -1.0, 0.7]])


def symmetric(x):
    return cp.symmetric_wrap(cp.bmat([[x[0], x[1]], [x[1], x[2]]]))


def distance_to_orthant(x):
    u = cp.Variable(3)
    return partial_optimize(cp.Problem(cp.Minimize(cp.norm(x - u)), [u >= 0, u <= 1]), [u])


def perspective(x, function):
    u, s = cp.Variable(2), cp.Variable(nonneg=True)
    return [cp.perspective(function(u) + 0.5, s) <= 1, u == x[:2], s == x[2]]


def support_of_ball(x):
    u = cp.Variable(3)
    return cp.suppfunc(u, [cp.norm(u - 0.3) <= 1])(x)


# Each is cut to the box |x| <= 2 in three variables.
CASES = {
    "SOC": lambda x: cp.SOC(x[2] + 1, x[:2]),
    "SOC by columns": lambda x: cp.SOC(x + 2, F @ cp.diag(x) + 0.5, axis=0),
    "SOC by rows": lambda x: cp.SOC(x[:2] + 2, F @ cp.diag(x) + 0.5, axis=1),
    "RSOC": lambda x: RSOC(x[0], x[1] + 1, x),
    "RSOC by rows": lambda x: RSOC(x[:2] + 1, x[1:] + 1, F @ cp.diag(x), axis=1),
    "ExpCone": lambda x: cp.ExpCone(x[0], x[1], x[2]),
    "ExpCone of vectors": lambda x: cp.ExpCone(x[:2], np.ones(2), x[1:] + 1),
    "PowCone3D": lambda x: cp.PowCone3D(x[0], x[1], x[2], 0.3),
    "PowCone3D of vectors": lambda x: cp.PowCone3D(x[:2], x[1:] + 1, F @ x, [0.3, 0.6]),
    "PowConeND": lambda x: cp.PowConeND(x + 1, cp.sum(x), np.array([0.2, 0.3, 0.5])),
    "PowCone3DApprox": lambda x: PowCone3DApprox(x[0], x[1], x[2], 0.25),
    "RelEntrConeQuad": lambda x: RelEntrConeQuad(x[:1], x[1:2], x[2:], 2, 2),
    "PSD, not symmetric": lambda x: cp.bmat([[1, x[0]], [x[1], x[2]]]) >> 0,
    "NonNeg and Zero": lambda x: [cp.NonNeg(1 - cp.norm(x)), cp.Zero(cp.sum(x) - 0.5)],
    "infinite bound": lambda x: x <= np.array([1, np.inf, 0.5]),
    "cube": lambda x: x**3 <= 1,
    "fourth power": lambda x: x**4 <= 1,
    "sixth power": lambda x: cp.sum(x**6) <= 1,
    "exact sixth power": lambda x: cp.sum(cp.power(x, 6, approx=False)) <= 1,
    "cube of convex": lambda x: (cp.norm(x) - 1) ** 3 <= 0.1,
    "rough power": lambda x: cp.power(x[0], 0.37, max_denom=4) >= x[1] + 1,
    "rough mean": lambda x: cp.geo_mean(x, [0.37, 0.21, 0.42], max_denom=4) >= 0.5,
    "mean of one": lambda x: cp.geo_mean(x, [0, 1, 0]) <= 1,
    "unused entry": lambda x: cp.log(x)[0] >= -1,
    "times zero": lambda x: 0 * cp.sqrt(x[1]) + x[0] >= -1,
    "singular quad_form": lambda x: cp.quad_form(x, F.T @ F) <= 1,
    "concave quad_form": lambda x: cp.quad_form(x, -F.T @ F) >= x[0] - 1,
    "quad_form of negative": lambda x: cp.quad_form(-cp.exp(x), np.abs(F.T) @ np.abs(F)) <= 1,
    "quad_form of mixed": lambda x: cp.quad_form(cp.pos(x) + 0.1, -np.eye(3) - 1) >= -2,
    "square of quad_form": lambda x: cp.square(cp.quad_form(x, F.T @ F)) <= 1,
    "square of reduced": lambda x: cp.square(cp.matrix_frac(x[:2], symmetric(x))) <= 4,
    "norm of concave": lambda x: cp.norm(cp.minimum(x, 0) - 0.1) <= 1,
    "lambda_max, not symmetric": lambda x: cp.lambda_max(cp.bmat([[x[0], x[1]], [x[2], 0]])) <= 1,
    "log_det, not symmetric": lambda x: cp.log_det(cp.bmat([[x[0], x[1]], [x[2], 1]])) >= -1,
    "matrix_frac": lambda x: cp.matrix_frac(F @ x, symmetric(x)) <= 1,
    "tr_inv": lambda x: cp.tr_inv(symmetric(x)) <= 3,
    "lambda_sum_largest": lambda x: cp.lambda_sum_largest(cp.diag(x) + F.T @ F, 2) <= 2,
    "dotsort": lambda x: cp.dotsort(cp.abs(x), [3, 1]) <= 2,
    "xexp": lambda x: cp.sum(cp.xexp(cp.pos(x))) <= 2,
    "perspective": lambda x: perspective(x, cp.sum_squares),
    "matrix perspective": lambda x: perspective(x, lambda u: cp.sigma_max(F.T @ cp.diag(u))),
    "von_neumann_entr": lambda x: cp.von_neumann_entr(symmetric(x)) >= 0.2,
    "cummax": lambda x: cp.sum(cp.cummax(x)) <= 1,
    "tv": lambda x: cp.tv(x) + cp.tv(symmetric(x)) <= 1,
    "inv_prod": lambda x: cp.inv_prod(x) <= 2,
    "statistics": lambda x: cp.std(x) + cp.ptp(x) + cp.cvar(x, 0.5) <= 1,
    "log_normcdf": lambda x: cp.sum(cp.log_normcdf(x)) >= -2,
    "indicator": lambda x: cp.transforms.indicator([cp.norm(x) <= 1]) + x[0] <= 0.5,
    "partial_optimize": lambda x: distance_to_orthant(x) <= 0.5,
    "suppfunc": lambda x: support_of_ball(x) <= 1,
}
# cvxpy solves with other exponents than it evaluates with, or cannot evaluate these at a point.
SOLVED_ONLY = {"rough power", "rough mean", "cube of convex", "perspective", "suppfunc"}
SOLVED_ONLY |= {
    "matrix perspective",
    "RelEntrConeQuad",
    "lambda_max, not symmetric",
    "log_det, not symmetric",
}

ATTRIBUTES = {
    "nonneg": {"nonneg": True},
    "neg": {"neg": True},
    "bounds": {"bounds": [np.array([[0, -np.inf], [-0.5, 0.1]]), 0.4]},
    "symmetric": {"symmetric": True},
    "PSD": {"PSD": True},
    "NSD": {"NSD": True},
    "diag": {"diag": True},
    "sparsity": {"sparsity": ([0, 0, 1], [0, 1, 1])},
}


def assert_same_support(model, variable, constraints):
    for cost in np.random.default_rng(0).normal(size=(3, variable.size)):
        problem = cp.Problem(cp.Minimize(cost @ cp.vec(variable, order="C")), constraints)
        expected = problem.solve(cp.CLARABEL)
        assert cost @ model.minimize(cost) == pytest.approx(expected, abs=2e-5)


def theta_of_lift(constraints):
    problem = cp.Problem(cp.Minimize(0), constraints)
    cones = problem.get_problem_data(cp.CLARABEL)[0]["dims"]
    powers = 3 * (cones.exp + len(cones.p3d)) + sum(len(alpha) + 1 for alpha in cones.pnd)
    return cones.nonneg + 2 * len(cones.soc) + sum(cones.psd) + powers


@pytest.mark.parametrize("name", CASES)
def test_the_set_is_cvxpys(name):
    x = cp.Variable(3)
    own = CASES[name](x)
    constraints = [*(own if isinstance(own, list) else [own]), x <= 2, x >= -2]
    model = sd.from_cvxpy(constraints, [x])
    assert_same_support(model, x, constraints)
    assert model.theta <= theta_of_lift(constraints)
    losses = np.tile([0.5, -0.3, 0.4], (300, 1))
    for point in sd.run(model, losses, seed=0, keep_points=True).points[::100]:
        assert model.contains(point)
        if name not in SOLVED_ONLY:
            x.value = point
            assert max(np.max(constraint.violation()) for constraint in constraints) <= 1e-6


@pytest.mark.parametrize("name", atom_cases.CASES)
def test_twins_of_the_languages_atoms(name):
    case = atom_cases.CASES[name]
    variable, constraints = case.twin()
    model = sd.from_cvxpy(constraints, [variable])
    assert_same_support(model, variable, constraints)
    assert model.theta <= case.theta


@pytest.mark.parametrize("name", ATTRIBUTES)
def test_attributes_bind(name):
    X = cp.Variable((2, 2), **ATTRIBUTES[name])
    constraints = [cp.norm(X - 0.1, "fro") <= 1]
    assert_same_support(sd.from_cvxpy(constraints), X, constraints)


def test_signs_of_variables_count_in_nesting():
    x, X = cp.Variable(2, nonneg=True), cp.Variable((2, 2), PSD=True)
    constraints = [cp.square(cp.norm(x) + x[0] + cp.trace(X)) <= 1]
    assert_same_support(sd.from_cvxpy(constraints, [x]), x, constraints)


def test_theta_is_the_least_known():
    x, X = cp.Variable(4), cp.Variable((3, 3), symmetric=True)
    assert sd.from_cvxpy(cp.norm(x) <= 1).theta == 1
    assert sd.from_cvxpy(cp.quad_form(x, np.eye(4) + 1) <= 1).theta == 1
    assert sd.from_cvxpy(cp.abs(x) <= 1).theta == sd.from_cvxpy(cp.norm(x, "inf") <= 1).theta == 4
    assert sd.from_cvxpy([cp.lambda_max(X) <= 1, cp.trace(X) == 0]).theta == 3


def test_relaxed_booleans_lie_between_0_and_1():
    b, n = cp.Variable(2, boolean=True), cp.Variable(integer=True)
    model = sd.from_cvxpy([n >= 0, n <= 2.5], [b, n], relax=True)
    np.testing.assert_allclose(model.minimize([1, -1, -1]), [0, 1, 2.5], atol=1e-6)


def test_a_hidden_domain_is_announced():
    z = cp.Variable(name="z")
    with pytest.warns(UserWarning, match="power 6 has to be at least 0"):
        model = sd.from_cvxpy(z**6 <= 1)
    assert not model.contains([-0.5])


def test_an_objective_leaves_its_domain():
    x = cp.Variable(3)
    with pytest.warns(UserWarning, match="domain of the objective"):
        model = sd.from_cvxpy(cp.Problem(cp.Maximize(cp.sum(cp.log(x))), [cp.sum(x) == 1]))
    np.testing.assert_allclose(model.center, 1 / 3)


def test_violations_name_the_constraint():
    x = cp.Variable(2, name="x", nonneg=True)
    model = sd.from_cvxpy([(cp.sum(x) <= 1).set_label("total"), x[0] <= 0.5])
    labels = [violation.label for violation in model.violations([3, -1])]
    assert labels == ["attributes of x", "total", "constraints[1]"]


def test_unnamed_variables_have_the_same_names_each_time():
    for _ in range(2):
        x, y = cp.Variable(2), cp.Variable()
        model = sd.from_cvxpy([cp.norm(x) <= y, y <= 1], variables=[x, y])
        assert model.names == ["var1[1]", "var1[2]", "var2"]
