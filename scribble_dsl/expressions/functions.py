"""The functions that users call, under cvxpy's names, each in terms of affine maps and atoms.

A function takes a `Call` and expressions. It raises `ModelError` for a wrong shape or parameter.
Its signature is its interface: users may name its arguments, and give text where it admits `str`.
"""

import math
from collections.abc import Callable

from scribble_dsl.errors import ModelError
from scribble_dsl.expressions import affine, atoms
from scribble_dsl.expressions.calls import Call, axis_of, common_shape, number
from scribble_dsl.expressions.expression import Expression, concatenate, describe_shape
from scribble_dsl.expressions.graph import Atom
from scribble_dsl.expressions.operators import matmul, multiply, power, square

Function = Callable[..., Expression]


def sum_squares(call: Call, x: Expression) -> Expression:
    return call.reduce(atoms.SUM_SQUARES, x)


def quad_form(call: Call, x: Expression, matrix: Expression) -> Expression:
    return matmul(call, x.ravel(), matmul(call, matrix, x.ravel()))


def quad_over_lin(call: Call, x: Expression, y: Expression) -> Expression:
    if y.size != 1:
        raise ModelError(f"quad_over_lin divides by a scalar, not {describe_shape(y.shape)}")
    if not y.is_constant:
        return call.apply(atoms.QUAD_OVER_LIN, [x.reshape((1, x.size)), y.ravel()], ())
    if y.offset[0] <= 0:
        raise ModelError(f"quad_over_lin needs a positive divisor, not {y.offset[0]:g}")
    return sum_squares(call, x).scaled(1 / y.offset[0])


def norm(
    call: Call, x: Expression, p: Expression | str | None = None, axis: Expression | None = None
) -> Expression:
    if isinstance(p, str):
        if p.lower() == "fro":
            return call.reduce(atoms.NORM2, x, axis=axis_of(x, axis))
        if p.lower() != "inf":
            raise ModelError(f'there is no norm "{p}"', fix='Write 1, 2, inf or "fro".')
        p = Expression.constant(math.inf)
    if axis is None and sum(size > 1 for size in x.shape) > 1:
        raise ModelError(
            f"norm needs a vector, not {describe_shape(x.shape)}",
            fix='Write norm(X, "fro") for the root of the sum of squares, or give an axis.',
        )
    order = 2 if p is None else number(p, "the p of a norm")
    if order == 2:
        return call.reduce(atoms.NORM2, x, axis=axis_of(x, axis))
    if order < 1:
        raise ModelError(f"the p of a norm must be at least 1, not {order:g}")
    call.require_data(f"the {order:g}-norm", x)
    sizes = call.elementwise(atoms.ABS, [x])
    if order == math.inf:
        return FUNCTIONS["max"](call, sizes, axis=axis)
    sums = affine.total(call, power(call, sizes, Expression.constant(order)), axis)
    return power(call, sums, Expression.constant(1 / order))


def mod(call: Call, x: Expression, divisor: Expression) -> Expression:
    call.require_data("mod", x, divisor)
    return call.elementwise(atoms.MOD, [x, divisor])


def _of_data(atom: Atom) -> Function:
    def function(call: Call, x: Expression) -> Expression:
        call.require_data(atom.name, x)
        return call.elementwise(atom, [x])

    return function


def _extreme(atom: Atom) -> Function:
    """Of one array, its extreme entry; of several, their extreme entry by entry."""

    def function(
        call: Call, x: Expression, *others: Expression, axis: Expression | None = None
    ) -> Expression:
        call.require_data(atom.name, x, *others)
        if not x.size:
            raise ModelError(f"there are no entries to take the {atom.name} of")
        if not others:
            return call.reduce(atom, x, axis=axis_of(x, axis))
        if axis is not None:
            raise ModelError(f"{atom.name} takes an axis or several arguments, not both")
        shape = common_shape([x, *others])
        layers = concatenate([part.broadcast_to(shape) for part in (x, *others)])
        return call.reduce(atom, layers.reshape((1 + len(others), *shape)), axis=0)

    return function


def _entrywise(extreme: Function) -> Function:
    return lambda call, x, y, *others: extreme(call, x, y, *others)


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
    "norm": norm,
    "norm2": lambda call, x: norm(call, x),
    "abs": _of_data(atoms.ABS),
    "sqrt": _of_data(atoms.SQRT),
    "exp": _of_data(atoms.EXP),
    "log": _of_data(atoms.LOG),
    "ln": _of_data(atoms.LOG),
    "sin": _of_data(atoms.SIN),
    "cos": _of_data(atoms.COS),
    "tan": _of_data(atoms.TAN),
    "floor": _of_data(atoms.FLOOR),
    "ceil": _of_data(atoms.CEIL),
    "sign": _of_data(atoms.SIGN),
    "mod": mod,
    "max": _extreme(atoms.MAX),
    "min": _extreme(atoms.MIN),
    "maximum": _entrywise(_extreme(atoms.MAX)),
    "minimum": _entrywise(_extreme(atoms.MIN)),
}
