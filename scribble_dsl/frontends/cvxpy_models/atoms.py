"""One table from cvxpy's atoms that are not affine to our functions.

A rule takes a `Call`, cvxpy's node and its translated arguments. It returns the atom's entries,
row by row, in any shape.
"""

from collections.abc import Callable
from typing import Any

import cvxpy as cp
import numpy as np
from cvxpy.atoms.elementwise.huber import HuberAtom
from cvxpy.atoms.elementwise.power import Power, PowerApprox
from cvxpy.atoms.geo_mean import GeoMean, GeoMeanApprox
from cvxpy.atoms.pnorm import Pnorm, PnormApprox
from cvxpy.atoms.quad_form import QuadForm
from cvxpy.utilities.power_tools import is_power2

from scribble_dsl.arrays import Floats
from scribble_dsl.expressions.calls import Call
from scribble_dsl.expressions.expression import Expression
from scribble_dsl.expressions.functions import FUNCTIONS
from scribble_dsl.frontends.cvxpy_models.trees import expression_of, value_of

Rule = Callable[..., Expression]

# These rise with an argument that is positive and fall with one that is negative.
SIGN_DEPENDENT = (cp.abs, cp.norm1, cp.norm_inf, Pnorm, Power, cp.quad_over_lin, HuberAtom)
# Our functions know the signs of these wherever cvxpy does.
SAME_SIGN = (*SIGN_DEPENDENT, cp.exp, cp.max, cp.maximum)


def rule_for(node: Any) -> Rule | None:
    """None where cvxpy has to reduce the atom."""
    if isinstance(node, GeoMean) and len(node.w) == 1:  # cvxpy takes it for affine
        return None
    if isinstance(node, cp.lambda_max) and node.shape:
        return None
    return _RULES.get(type(node))


def hides_domain(node: Any) -> bool:
    """Whether this is a power above 1 whose base cvxpy takes to be at least 0."""
    if not isinstance(node, Power) or node.args[0].is_nonneg():
        return False
    p = float(node.p_used)
    if isinstance(node, PowerApprox):
        return p > 1 and not (p.is_integer() and is_power2(int(p)))
    return p > 1 and p % 2 != 0


def _number(value: Any) -> Expression:
    return Expression.constant(np.asarray(value, dtype=float))


def _named(name: str) -> Rule:
    return lambda call, node, *arguments: FUNCTIONS[name](call, *arguments)


def _lines(node: Any, x: Expression) -> Expression:
    """One row for each of the atom's outputs, with that output's entries in cvxpy's order."""
    axes = range(len(x.shape)) if node.axis is None else np.atleast_1d(node.axis)
    moved = np.moveaxis(x.positions(), list(axes), [-1 - i for i in range(len(axes))])
    return x.take(moved.reshape(node.size, -1))


def _along_axis(name: str, parameter: Callable[[Any], Any] | None = None) -> Rule:
    def rule(call: Call, node: Any, x: Expression, *others: Expression) -> Expression:
        numbers = [_number(parameter(node))] if parameter else []
        return FUNCTIONS[name](call, _lines(node, x), *others, *numbers, axis=_number(1))

    return rule


def _power(call: Call, node: Any, x: Expression) -> Expression:
    return FUNCTIONS["power"](call, x, _number(node.p_used))  # perhaps rounded to a fraction


def _huber(call: Call, node: Any, x: Expression) -> Expression:
    return FUNCTIONS["huber"](call, x, expression_of(node.M))


def _quad_form(call: Call, node: Any, x: Expression) -> Expression:
    return FUNCTIONS["dot"](call, x.ravel(), x.mapped(value_of(node.args[1]), (x.size,)))


def _weights(mean: Any) -> Floats:
    """Those that cvxpy solves with. It stores none for an entry of weight 0."""
    weights = np.zeros(len(mean._keep))
    weights[mean._keep] = mean.w
    return weights


def _of_symmetric_part(name: str) -> Rule:
    return lambda call, node, x: FUNCTIONS[name](call, x.symmetric_part())


_pnorm = _along_axis("pnorm", lambda node: node.p)
_geo_mean = _along_axis("geo_mean", _weights)

_RULES: dict[type, Rule] = {
    cp.abs: _named("abs"),
    cp.exp: _named("exp"),
    cp.log: _named("log"),
    cp.log1p: _named("log1p"),
    cp.entr: _named("entr"),
    cp.rel_entr: _named("rel_entr"),
    cp.kl_div: _named("kl_div"),
    cp.logistic: _named("logistic"),
    cp.maximum: _named("maximum"),
    cp.minimum: _named("minimum"),
    HuberAtom: _huber,
    Power: _power,
    PowerApprox: _power,
    cp.max: _along_axis("max"),
    cp.min: _along_axis("min"),
    cp.log_sum_exp: _along_axis("log_sum_exp"),
    cp.norm1: _along_axis("norm1"),
    cp.norm_inf: _along_axis("norm_inf"),
    Pnorm: _pnorm,
    PnormApprox: _pnorm,
    QuadForm: _quad_form,
    cp.quad_over_lin: _along_axis("quad_over_lin"),
    cp.sum_largest: _along_axis("sum_largest", lambda node: node.k),
    GeoMean: _geo_mean,
    GeoMeanApprox: _geo_mean,
    cp.lambda_max: _of_symmetric_part("lambda_max"),
    cp.log_det: _of_symmetric_part("log_det"),
    cp.sigma_max: _named("sigma_max"),
    cp.normNuc: _named("normNuc"),
}
