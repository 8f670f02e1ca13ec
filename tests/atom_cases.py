"""For each atom, alone and nested: a `.kset` text, its cvxpy twin, and the theta that it needs."""

from collections.abc import Callable
from dataclasses import dataclass

import cvxpy as cp
import numpy as np

BOX = "var x[3] in [-2, 2]; "
SYMMETRIC = "var X[2, 2] symmetric; "
WIDE = "var X[2, 3]; "


@dataclass(frozen=True)
class Case:
    kset: str
    constraints: Callable  # of one cvxpy variable, whose entries row by row are the played ones
    theta: int
    shape: tuple = (3,)

    def twin(self):
        """A cvxpy variable, and the constraints on it."""
        variable = cp.Variable(self.shape)
        return variable, self.constraints(variable)


def free(text, constraint, theta):
    return Case("var x[3]; " + text, lambda x: [constraint(x)], theta)


def boxed(text, constraint, theta):
    return Case(BOX + text, lambda x: [x >= -2, x <= 2, constraint(x)], theta)


def symmetric(text, constraints, theta):
    return Case(SYMMETRIC + text, lambda X: [X[0, 1] == X[1, 0], *constraints(X)], theta, (2, 2))


def wide(text, constraint, theta):
    return Case(WIDE + text, lambda X: [constraint(X)], theta, (2, 3))


def power(x, p):
    return cp.power(x, p, approx=False)


def pnorm(x, p):
    return cp.pnorm(x, p, approx=False)


def geo_mean(x, p=None):
    return cp.geo_mean(x, p, approx=False)


FORM = np.array([[2, 1, 0], [1, 2, 0], [0, 0, 1]])

CASES = {
    "abs": free("abs(x - 1) <= 1", lambda x: cp.abs(x - 1) <= 1, 3),
    "max of abs": free("max(abs(x)) <= 1", lambda x: cp.max(cp.abs(x)) <= 1, 3),
    "norm inf": free("norm(x, inf) <= 1", lambda x: cp.norm(x, "inf") <= 1, 3),
    "norm 1": free("norm(x, 1) <= 1", lambda x: cp.norm(x, 1) <= 1, 6),
    "norm 1 of signed": Case(
        "var x[3] >= 0; norm1(x) <= 1", lambda x: [x >= 0, cp.norm1(x) <= 1], 4
    ),
    "diamond": boxed(
        "abs(x[1]) + 2 abs(x[2]) <= 1", lambda x: cp.abs(x[0]) + 2 * cp.abs(x[1]) <= 1, 5
    ),
    "norm 2": free("norm(x) <= 1", lambda x: cp.norm(x) <= 1, 1),
    "norm 3": free("norm(x, 3) <= 1", lambda x: pnorm(x, 3) <= 1, 6),
    "norm 1.5": free("pnorm(x, 1.5) <= 1 + x[1] / 2", lambda x: pnorm(x, 1.5) <= 1 + x[0] / 2, 9),
    "pnorm 0.5": boxed("pnorm(x, 0.5) >= 3", lambda x: pnorm(x, 0.5) >= 3, 6),
    "pnorm 0.3": boxed("pnorm(x, 0.3) >= 9 x[1] - 3", lambda x: pnorm(x, 0.3) >= 9 * x[0] - 3, 8),
    "pnorm -2": boxed("pnorm(x, -2) >= 0.3", lambda x: pnorm(x, -2) >= 0.3, 9),
    "harmonic_mean": boxed(
        "harmonic_mean(x) >= x[1] - 0.5", lambda x: cp.harmonic_mean(x) >= x[0] - 0.5, 7
    ),
    "max and min": boxed("max(x) - min(x) <= 1", lambda x: cp.max(x) - cp.min(x) <= 1, 6),
    "maximum": boxed("maximum(x, 1) <= 1", lambda x: cp.maximum(x, 1) <= 1, 3),
    "minimum": boxed("sum(minimum(x, 1)) >= 1", lambda x: cp.sum(cp.minimum(x, 1)) >= 1, 9),
    "square of minimum": boxed(
        "sum_squares(minimum(x, 0)) <= 1", lambda x: cp.sum_squares(cp.minimum(x, 0)) <= 1, 10
    ),
    "pos and neg": free(
        "sum(pos(x) + 2 neg(x)) <= 1", lambda x: cp.sum(cp.pos(x) + 2 * cp.neg(x)) <= 1, 12
    ),
    "sum_largest": free(
        "sum_largest(abs(x), 2) <= 1", lambda x: cp.sum_largest(cp.abs(x), 2) <= 1, 9
    ),
    "sum_largest of all": boxed("sum_largest(x, 3) <= 1", lambda x: cp.sum(x) <= 1, 4),
    "sum_smallest": boxed("sum_smallest(x, 1.5) >= -1", lambda x: cp.sum_smallest(x, 1.5) >= -1, 9),
    "even power": free("sum(x^6) <= 1", lambda x: pnorm(x, 6) <= 1, 6),
    "even power, constant": free("x^4 <= 16", lambda x: cp.abs(x) <= 2, 3),
    "odd power": free("sum(x^3) <= 1", lambda x: cp.sum(power(x, 3)) <= 1, 9),
    "odd power, constant": free("x^3 <= 8", lambda x: power(x, 3) <= 8, 3),
    "odd power of convex": free(
        "(norm(x) - 1)^3 <= 1 + x[1]", lambda x: power(cp.pos(cp.norm(x) - 1), 3) <= 1 + x[0], 4
    ),
    "concave power": boxed("sum(x^0.3) >= 2", lambda x: cp.sum(power(x, 0.3)) >= 2, 6),
    "negative power": boxed("sum(x^-2) <= 6", lambda x: cp.sum(power(x, -2)) <= 6, 9),
    "sqrt": boxed("sqrt(x[1]) >= x[2]", lambda x: cp.sqrt(x[0]) >= x[1], 4),
    "sqrt, constant": boxed("sqrt(x) >= [0.5, 0, -1]", lambda x: cp.sqrt(x) >= [0.5, 0, -1], 3),
    "inv_pos": boxed(
        "inv_pos(x[1]) + 2 / x[2] <= 4", lambda x: cp.inv_pos(x[0]) + 2 * cp.inv_pos(x[1]) <= 4, 5
    ),
    "sum_squares": free("sum_squares(x - 1) <= 2", lambda x: cp.sum_squares(x - 1) <= 2, 1),
    "quad_form": free(
        f"quad_form(x, {FORM.tolist()}) <= 1", lambda x: cp.quad_form(x, FORM) <= 1, 1
    ),
    "quad_form of abs": free(
        f"quad_form(abs(x), {FORM.tolist()}) <= 1", lambda x: cp.quad_form(cp.abs(x), FORM) <= 1, 5
    ),
    "quad_over_lin": boxed(
        "quad_over_lin(x[1..2], sqrt(x[3])) <= 1",
        lambda x: cp.quad_over_lin(x[:2], cp.sqrt(x[2])) <= 1,
        6,
    ),
    "huber": free("sum(huber(x, 0.5)) <= 1", lambda x: cp.sum(cp.huber(x, 0.5)) <= 1, 6),
    "huber, constant": free("huber(x) <= [0.25, 1, 3]", lambda x: cp.huber(x) <= [0.25, 1, 3], 3),
    "exp": boxed("sum(exp(x)) <= 3", lambda x: cp.sum(cp.exp(x)) <= 3, 9),
    "exp of norm": free("exp(norm(x)) <= 3", lambda x: cp.exp(cp.norm(x)) <= 3, 1),
    "base 2": boxed("2^x[1] <= x[2]", lambda x: cp.exp(np.log(2) * x[0]) <= x[1], 4),
    "log": boxed("[1, 2, 3] @ log(x) >= -1", lambda x: np.arange(1, 4) @ cp.log(x) >= -1, 4),
    "log, constant": boxed("log(min(x)) >= -1", lambda x: cp.log(cp.min(x)) >= -1, 3),
    "log1p": boxed("sum(log1p(x)) >= 0", lambda x: cp.sum(cp.log1p(x)) >= 0, 4),
    "entr": free("sum(entr(x)) >= 0.5", lambda x: cp.sum(cp.entr(x)) >= 0.5, 4),
    "rel_entr": boxed(
        "x[1] + rel_entr(x[2], x[3]) <= 0", lambda x: x[0] + cp.rel_entr(x[1], x[2]) <= 0, 4
    ),
    "kl_div": free(
        "sum(kl_div(x, [1, 2, 3])) <= 1", lambda x: cp.sum(cp.kl_div(x, np.arange(1, 4))) <= 1, 4
    ),
    "logistic": boxed("logistic(x[1]) <= x[2]", lambda x: cp.logistic(x[0]) <= x[1], 6),
    "logistic, constant": boxed("logistic(x) <= 1", lambda x: cp.logistic(x) <= 1, 3),
    "log_sum_exp": boxed("log_sum_exp(x) <= 1", lambda x: cp.log_sum_exp(x) <= 1, 9),
    "geo_mean": boxed("geo_mean(x, [1, 2, 3]) >= 0.5", lambda x: geo_mean(x, [1, 2, 3]) >= 0.5, 4),
    "power cone": boxed(
        "2 abs(x[3]) <= geo_mean(x[1..2], [1, 3])",
        lambda x: 2 * cp.abs(x[2]) <= geo_mean(x[:2], [1, 3]),
        4,
    ),
    "norm under sqrt": boxed(
        "norm(x[1..2]) <= sqrt(x[3])", lambda x: cp.norm(x[:2]) <= cp.sqrt(x[2]), 4
    ),
    "shared norm": free("norm(x) <= 1 + x / 2", lambda x: cp.norm(x) <= 1 + x / 2, 5),
    "mixture": free(
        "sum_squares(x) + norm(x, 1) - sum(log(x + 1)) <= 2",
        lambda x: cp.sum_squares(x) + cp.norm1(x) - cp.sum(cp.log(x + 1)) <= 2,
        11,
    ),
    "square of signed": Case(
        "var x[3] >= 0; (x[1] + norm(x))^2 <= 2", lambda x: [x >= 0, x[0] + cp.norm(x) <= 2**0.5], 6
    ),
    "semidefinite": symmetric("X >> 0; trace(X) == 1", lambda X: [X >> 0, cp.trace(X) == 1], 2),
    "eigenvalues": symmetric(
        "lambda_max(X) <= 1; lambda_min(X) >= -2",
        lambda X: [cp.lambda_max(X) <= 1, cp.lambda_min(X) >= -2],
        4,
    ),
    "log_det": symmetric(
        "log_det(X) >= trace(X) - 3", lambda X: [cp.log_det(X) >= cp.trace(X) - 3], 7
    ),
    "spectral norm": wide("norm(X, 2) <= 1", lambda X: cp.norm(X, 2) <= 1, 5),
    "nuclear norm": wide('norm(X, "nuc") <= 1', lambda X: cp.normNuc(X) <= 1, 5),
    "matrix norm 1": wide("norm(X, 1) <= 1", lambda X: cp.norm(X, 1) <= 1, 6),
    "matrix norm inf": wide("norm(X, inf) <= 1", lambda X: cp.norm(X, "inf") <= 1, 12),
    "group norm": wide("sum(norm(X, axis=0)) <= 1", lambda X: cp.sum(cp.norm(X, axis=0)) <= 1, 6),
}
