"""Norms and means of vectors, and the functions of a matrix's spectrum."""

import math
from collections.abc import Callable

import numpy as np

from scribble_dsl.errors import ModelError
from scribble_dsl.expressions import affine, atoms
from scribble_dsl.expressions.calls import Call, axis_of, line_length, number
from scribble_dsl.expressions.expression import Expression, describe_shape
from scribble_dsl.expressions.extremes import largest
from scribble_dsl.expressions.graph import Atom

_NAMED_ORDERS = {"inf": math.inf, "fro": 2}
_ORDERS = 'Write a number, inf, "fro" or "nuc".'


def norm(
    call: Call, x: Expression, p: Expression | str | None = None, axis: Expression | None = None
) -> Expression:
    """Of a matrix with no axis, the operator norm, unless p is "fro" or "nuc"."""
    name = p.lower() if isinstance(p, str) else None
    if name == "nuc":
        if axis is not None:
            raise ModelError("the nuclear norm takes no axis")
        return nuclear_norm(call, x)
    if name == "fro" or axis is not None or not _is_matrix(x):
        return pnorm(call, x, p, axis)
    order = _order(p)
    if order == 2:
        return sigma_max(call, x)
    if order not in (1, math.inf) or len(x.shape) > 2:
        fix = f"Write pnorm(X, {order:g}) to take its entries as one vector, or give an axis."
        raise ModelError(f"{describe_shape(x.shape)} has no {order:g}-norm", fix=fix)
    return largest(call, norm1(call, x, Expression.constant(0 if order == 1 else 1)))


def pnorm(
    call: Call, x: Expression, p: Expression | str | None = None, axis: Expression | None = None
) -> Expression:
    order, along = _order(p), axis_of(x, axis)
    if order == 1 or (order > 1 and (x.size if along is None else x.shape[along]) <= 1):
        return norm1(call, x, axis)
    if order == math.inf:
        return norm_inf(call, x, axis)
    if order == 2:
        return call.reduce(atoms.NORM2, x, axis=along)
    line_length(x, along, "pnorm")
    return call.reduce(atoms.PNORM if order > 1 else atoms.CONCAVE_PNORM, x, order, axis=along)


def norm1(call: Call, x: Expression, axis: Expression | None = None) -> Expression:
    return affine.total(call, call.elementwise(atoms.ABS, [x]), axis)


def norm2(call: Call, x: Expression, axis: Expression | None = None) -> Expression:
    return norm(call, x, axis=axis)


def norm_inf(call: Call, x: Expression, axis: Expression | None = None) -> Expression:
    return largest(call, call.elementwise(atoms.ABS, [x]), axis=axis)


def harmonic_mean(call: Call, x: Expression) -> Expression:
    return pnorm(call, x, Expression.constant(-1)).scaled(x.size)


def geo_mean(
    call: Call, x: Expression, p: Expression | None = None, axis: Expression | None = None
) -> Expression:
    """`p` holds the weights. As in cvxpy, an entry of weight 0 is left out, and may be negative."""
    along = axis_of(x, axis)
    length = line_length(x, along, "geo_mean")
    weights = np.ones(length) if p is None else p.offset
    if p is not None and (not p.is_constant or p.size != length):
        raise ModelError(f"geo_mean needs {length} constant weights, one for each entry")
    if (weights < 0).any() or not 0 < weights.sum() < math.inf:
        raise ModelError("the weights of geo_mean must be finite, at least 0, and not all 0")
    kept = np.flatnonzero(weights)
    entries = x.take(x.positions().take(kept, axis=along))
    return call.reduce(atoms.GEO_MEAN, entries, weights[kept] / weights.sum(), axis=along)


def _of_eigenvalues(atom: Atom) -> Callable[..., Expression]:
    def function(call: Call, matrix: Expression) -> Expression:
        affine.side_of(matrix, atom.name)
        return _of_matrix(call, atom, matrix)

    return function


lambda_max = _of_eigenvalues(atoms.LAMBDA_MAX)
lambda_min = _of_eigenvalues(atoms.LAMBDA_MIN)
log_det = _of_eigenvalues(atoms.LOG_DET)


def det(call: Call, matrix: Expression) -> Expression:
    call.require_data("det", matrix)
    return _of_eigenvalues(atoms.DET)(call, matrix)


def sigma_max(call: Call, matrix: Expression) -> Expression:
    return _of_matrix(call, atoms.SIGMA_MAX, matrix) if _is_matrix(matrix) else pnorm(call, matrix)


def nuclear_norm(call: Call, matrix: Expression) -> Expression:
    if not _is_matrix(matrix):
        return pnorm(call, matrix)
    return _of_matrix(call, atoms.NUCLEAR_NORM, matrix)


def _of_matrix(call: Call, atom: Atom, matrix: Expression) -> Expression:
    if len(matrix.shape) != 2 or not matrix.size:
        raise ModelError(f"{atom.name} needs a matrix, not {describe_shape(matrix.shape)}")
    return call.apply(atom, [matrix.reshape((1, *matrix.shape))], ())


def _is_matrix(x: Expression) -> bool:
    return sum(size > 1 for size in x.shape) > 1


def _order(p: Expression | str | None) -> float:
    if isinstance(p, str):
        if p.lower() not in _NAMED_ORDERS:
            raise ModelError(f'there is no norm "{p}"', fix=_ORDERS)
        return _NAMED_ORDERS[p.lower()]
    order = 2 if p is None else number(p, "the p of a norm")
    if order == 0 or not order > -math.inf:
        raise ModelError(f"the {order:g}-norm is not a convex function", fix=_ORDERS)
    return order
