"""The functions that users call, under cvxpy's names, each in terms of affine maps and atoms.

A function takes a `Call` and expressions. It raises `ModelError` for a wrong shape or parameter.
Its signature is its interface: users may name its arguments, and give text where it admits `str`.
"""

import math
from collections.abc import Callable

from scribble_dsl.errors import ModelError
from scribble_dsl.expressions import affine, atoms, extremes, norms
from scribble_dsl.expressions.calls import Call, axis_of, line_length, lines, number
from scribble_dsl.expressions.expression import Expression, describe_shape
from scribble_dsl.expressions.graph import Atom
from scribble_dsl.expressions.operators import inv_pos, matmul, multiply, power, sqrt, square

Function = Callable[..., Expression]


def sum_squares(call: Call, x: Expression, axis: Expression | None = None) -> Expression:
    return call.reduce(atoms.SUM_SQUARES, x, axis=axis_of(x, axis))


def quad_form(call: Call, x: Expression, matrix: Expression) -> Expression:
    return matmul(call, x.ravel(), matmul(call, matrix, x.ravel()))


def quad_over_lin(
    call: Call, x: Expression, y: Expression, axis: Expression | None = None
) -> Expression:
    if y.size != 1:
        raise ModelError(f"quad_over_lin divides by a scalar, not {describe_shape(y.shape)}")
    if not y.is_constant:
        rows, shape = lines(x, axis_of(x, axis))
        return call.apply(
            atoms.QUAD_OVER_LIN, [rows, y.ravel().broadcast_to(rows.shape[:1])], shape
        )
    if y.offset[0] <= 0:
        raise ModelError(f"quad_over_lin needs a positive divisor, not {y.offset[0]:g}")
    return sum_squares(call, x, axis).scaled(1 / y.offset[0])


def huber(call: Call, x: Expression, M: Expression | None = None) -> Expression:
    """x^2 up to |x| = M, and 2 M |x| - M^2 beyond."""
    threshold = 1.0 if M is None else number(M, "the M of huber")
    if not 0 <= threshold < math.inf:
        raise ModelError(f"the M of huber must be finite and at least 0, not {threshold:g}")
    return call.elementwise(atoms.HUBER, [x], threshold) if threshold else x.scaled(0)


def log_sum_exp(call: Call, x: Expression, axis: Expression | None = None) -> Expression:
    along = axis_of(x, axis)
    if line_length(x, along, "log_sum_exp") == 1:
        return x.sum(along)
    return call.reduce(atoms.LOG_SUM_EXP, x, axis=along)


def mod(call: Call, x: Expression, divisor: Expression) -> Expression:
    call.require_data("mod", x, divisor)
    return call.elementwise(atoms.MOD, [x, divisor])


def _of_data(atom: Atom) -> Function:
    def function(call: Call, x: Expression) -> Expression:
        call.require_data(atom.name, x)
        return call.elementwise(atom, [x])

    return function


def _unary(atom: Atom) -> Function:
    return lambda call, x: call.elementwise(atom, [x])


def _binary(atom: Atom) -> Function:
    return lambda call, x, y: call.elementwise(atom, [x, y])


FUNCTIONS: dict[str, Function] = {
    "sum": affine.total,
    "mean": affine.mean,
    "trace": affine.trace,
    "diag": affine.diag,
    "cumsum": affine.cumsum,
    "diff": affine.diff,
    "transpose": affine.transpose,
    "hstack": affine.hstack,
    "vstack": affine.vstack,
    "len": affine.length,
    "card": affine.length,
    "zeros": affine.zeros,
    "ones": affine.ones,
    "eye": affine.eye,
    "multiply": multiply,
    "dot": matmul,
    "matmul": matmul,
    "square": square,
    "power": power,
    "sum_squares": sum_squares,
    "quad_form": quad_form,
    "quad_over_lin": quad_over_lin,
    "huber": huber,
    "sqrt": sqrt,
    "inv_pos": inv_pos,
    "norm": norms.norm,
    "norm1": norms.norm1,
    "norm2": norms.norm2,
    "norm_inf": norms.norm_inf,
    "pnorm": norms.pnorm,
    "geo_mean": norms.geo_mean,
    "harmonic_mean": norms.harmonic_mean,
    "lambda_max": norms.lambda_max,
    "lambda_min": norms.lambda_min,
    "log_det": norms.log_det,
    "det": norms.det,
    "sigma_max": norms.sigma_max,
    "normNuc": norms.nuclear_norm,
    "abs": _unary(atoms.ABS),
    "max": extremes.largest,
    "min": extremes.smallest,
    "maximum": extremes.maximum,
    "minimum": extremes.minimum,
    "pos": extremes.pos,
    "neg": extremes.neg,
    "sum_largest": extremes.sum_largest,
    "sum_smallest": extremes.sum_smallest,
    "exp": _unary(atoms.EXP),
    "log": _unary(atoms.LOG),
    "ln": _unary(atoms.LOG),
    "log1p": _unary(atoms.LOG1P),
    "entr": _unary(atoms.ENTR),
    "rel_entr": _binary(atoms.REL_ENTR),
    "kl_div": _binary(atoms.KL_DIV),
    "logistic": _unary(atoms.LOGISTIC),
    "log_sum_exp": log_sum_exp,
    "sin": _of_data(atoms.SIN),
    "cos": _of_data(atoms.COS),
    "tan": _of_data(atoms.TAN),
    "floor": _of_data(atoms.FLOOR),
    "ceil": _of_data(atoms.CEIL),
    "sign": _of_data(atoms.SIGN),
    "mod": mod,
}


def find(name: str) -> Function | None:
    """The function of this name, in any letter case."""
    return _BY_LOWER_CASE.get(name.lower())


_BY_LOWER_CASE = {name.lower(): function for name, function in FUNCTIONS.items()}
