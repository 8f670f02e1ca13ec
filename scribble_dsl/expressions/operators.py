"""Products, quotients and powers of expressions. They stay affine wherever they can."""

import math
from typing import Any

import numpy as np
from scipy import sparse

from scribble_dsl.errors import ModelError
from scribble_dsl.expressions import atoms
from scribble_dsl.expressions.calls import Call, common_shape
from scribble_dsl.expressions.expression import Expression, check_size, concatenate, describe_shape
from scribble_dsl.expressions.extremes import pos
from scribble_dsl.expressions.graph import Application


def multiply(call: Call, left: Expression, right: Expression) -> Expression:
    common_shape([left, right])  # refuses shapes that do not match
    if left.is_constant:
        return right.scaled(left.value)
    if right.is_constant:
        return left.scaled(right.value)
    return call.elementwise(atoms.PRODUCT, [left, right])


def divide(call: Call, left: Expression, right: Expression) -> Expression:
    if right.is_constant and not right.offset.all():
        raise ModelError("division by zero")
    if call.has_variables(right):
        if call.literal:
            return call.elementwise(atoms.QUOTIENT, [left, right])
        if not left.is_constant:
            raise ModelError(
                "a division by a variable cannot be shown to be convex",
                fix="Multiply both sides by the divisor if it is positive, "
                "or write x^2 / y as quad_over_lin(x, y).",
            )
        return multiply(call, left, inv_pos(call, right))
    if not call.has_variables(left):
        return call.elementwise(atoms.QUOTIENT, [left, right])
    return multiply(call, left, call.elementwise(atoms.QUOTIENT, [Expression.constant(1), right]))


def square(call: Call, x: Expression) -> Expression:
    return call.apply(atoms.SUM_SQUARES, [x.reshape((x.size, 1))], x.shape)


def sqrt(call: Call, x: Expression) -> Expression:
    return call.elementwise(atoms.SQRT, [x], 0.5)


def inv_pos(call: Call, x: Expression) -> Expression:
    return call.elementwise(atoms.INV_POS, [x], -1.0)


def power(call: Call, x: Expression, p: Expression) -> Expression:
    shape = common_shape([x, p])
    if p.is_constant and not p.shape:
        return _fixed_power(call, x, p.offset.item())
    if call.literal or not call.has_variables(x, p):
        return call.elementwise(atoms.POWER, [x, p])
    if x.is_constant and (x.offset > 0).all():
        return call.elementwise(atoms.EXP, [p.scaled(np.log(x.value))])
    if not p.is_constant:
        fix = "Write x^c with a constant c, or c^x with a positive constant c."
        raise ModelError("this power cannot be shown to be convex", fix=fix)
    bases, exponents = x.broadcast_to(shape), p.broadcast_to(shape).offset
    order = np.argsort(exponents, kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(exponents[order])) + 1)
    powers = [_fixed_power(call, bases.take(at), exponents[at[0]]) for at in groups if len(at)]
    return concatenate(powers).take(np.argsort(order).reshape(shape))


def _fixed_power(call: Call, x: Expression, p: float) -> Expression:
    if p == 0:
        return Expression.constant(np.ones(x.shape))
    if p in (1, 2):
        return x if p == 1 else square(call, x)
    if call.literal or not call.has_variables(x):
        return call.elementwise(atoms.POWER, [x, Expression.constant(p)])
    if not np.isfinite(p):
        raise ModelError(f"the exponent of a variable must be finite, not {p:g}")
    if p < 1:
        return call.elementwise(atoms.NEGATIVE_POWER if p < 0 else atoms.CONCAVE_POWER, [x], p)
    if p % 2 == 0:
        return call.elementwise(atoms.EVEN_POWER, [x], p)
    return call.elementwise(atoms.CONVEX_POWER, [_clipped_where_curved(call, x)], p)


def _clipped_where_curved(call: Call, x: Expression) -> Expression:
    """The domain x >= 0 is not convex for a convex x. There cvxpy's lift takes pos(x) instead."""
    is_atom = [isinstance(call.graph.node(symbol), Application) for symbol in x.symbols.tolist()]
    curved = np.unique(x.owners[np.array(is_atom, dtype=bool)])
    return x.replaced(curved, pos(call, x.take(curved))) if len(curved) else x


def matmul(call: Call, left: Expression, right: Expression) -> Expression:
    """`left @ right` for vectors and matrices, shaped as in NumPy."""
    _check_factors(left, right)
    shape = left.shape[:-1] + right.shape[1:]
    if not shape:
        return multiply(call, left, right).sum()
    inner = right.shape[0]
    rows, columns = left.size // inner, right.size // inner
    check_size(rows * columns)
    if left.is_constant and right.is_constant:
        return Expression.constant(left.value @ right.value)
    if left.is_constant:
        return premultiplied(left.offset.reshape(rows, inner), right).reshape(shape)
    if right.is_constant:
        return premultiplied(right.offset.reshape(inner, columns).T, left.T).T.reshape(shape)
    products = multiply(call, left.reshape((rows, inner, 1)), right.reshape((1, inner, columns)))
    return products.sum(axis=1).reshape(shape)


def premultiplied(matrix: Any, x: Expression) -> Expression:
    """`matrix @ x` for a dense or sparse matrix. Row by row, vec(A X) = (A kron I) vec(X)."""
    factor, columns = sparse.csr_array(matrix), math.prod(x.shape[1:])
    shape = (factor.shape[0], *x.shape[1:])
    check_size(max(factor.nnz, shape[0]) * columns)
    if columns > 1:
        factor = sparse.kron(factor, sparse.eye_array(columns), "csr")
    return x.mapped(factor, shape)


def _check_factors(left: Expression, right: Expression) -> None:
    pair = f"{describe_shape(left.shape)} and {describe_shape(right.shape)}"
    if not all(len(side.shape) in (1, 2) and side.size for side in (left, right)):
        raise ModelError(
            f"a matrix product needs vectors or matrices with entries, not {pair}",
            fix="Write * to multiply by a scalar.",
        )
    if left.shape[-1] != right.shape[0]:
        raise ModelError(
            f"the shapes do not match in a matrix product: {pair}",
            fix="The last size on the left must equal the first size on the right.",
        )
