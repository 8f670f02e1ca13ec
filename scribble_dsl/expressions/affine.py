"""The functions that only add up or rearrange entries, and those that make constant arrays."""

import math

import numpy as np
from scipy import sparse

from scribble_dsl.errors import ModelError
from scribble_dsl.expressions.calls import Call, axis_of, integer
from scribble_dsl.expressions.expression import (
    Expression,
    Shape,
    check_size,
    concatenate,
    describe_shape,
)


def total(call: Call, x: Expression, axis: Expression | None = None) -> Expression:
    return x.sum(axis_of(x, axis))


def mean(call: Call, x: Expression, axis: Expression | None = None) -> Expression:
    if not x.size:
        raise ModelError("there are no entries to take the mean of")
    sums = total(call, x, axis)
    return sums.scaled(sums.size / x.size)


def transpose(call: Call, x: Expression) -> Expression:
    return x.T


def trace(call: Call, x: Expression) -> Expression:
    side_of(x, "trace")
    return diag(call, x).sum()


def diag(call: Call, x: Expression) -> Expression:
    """A square matrix's diagonal, or the matrix with this vector on its diagonal."""
    if len(x.shape) != 1:
        side_of(x, "diag")
        return x.take(x.positions().diagonal())
    return diagonal_matrix(x)


def diagonal_matrix(vector: Expression) -> Expression:
    check_size(vector.size**2)
    return concatenate([Expression.constant(0), vector]).take(np.diag(vector.positions() + 1))


def cumsum(call: Call, x: Expression) -> Expression:
    length = _length_of(x, "cumsum")
    if x.is_constant:
        return Expression.constant(x.value.cumsum())
    check_size(length * (length + 1) // 2)
    rows, columns = np.tril_indices(length)
    ones_below = sparse.coo_array((np.ones(len(rows)), (rows, columns)), shape=(length, length))
    return x.mapped(ones_below, x.shape)


def diff(call: Call, x: Expression) -> Expression:
    _length_of(x, "diff")
    return x[1:] - x[:-1]


def hstack(call: Call, first: Expression, *others: Expression) -> Expression:
    parts = [first, *others]
    if all(len(part.shape) < 2 for part in parts):
        return concatenate(parts)
    return vstack(call, *(part.T for part in parts)).T


def vstack(call: Call, first: Expression, *others: Expression) -> Expression:
    parts = [first, *others]
    widths = {part.shape[-1] if part.shape else 1 for part in parts}
    if len(widths) > 1 or any(len(part.shape) > 2 or not part.size for part in parts):
        listed = " and ".join(dict.fromkeys(describe_shape(part.shape) for part in parts))
        raise ModelError(f"these shapes cannot be stacked: {listed}")
    return concatenate(parts).reshape((-1, widths.pop()))


def length(call: Call, x: Expression) -> Expression:
    if not x.shape:
        raise ModelError("a scalar has no length")
    return Expression.constant(x.shape[0])


def zeros(call: Call, rows: Expression, columns: Expression | None = None) -> Expression:
    return Expression.constant(np.zeros(_shape(rows, columns)))


def ones(call: Call, rows: Expression, columns: Expression | None = None) -> Expression:
    return Expression.constant(np.ones(_shape(rows, columns)))


def eye(call: Call, side: Expression) -> Expression:
    return diagonal_matrix(ones(call, side))


def side_of(x: Expression, what: str) -> int:
    """The side of a square matrix."""
    if len(x.shape) != 2 or x.shape[0] != x.shape[1]:
        raise ModelError(f"{what} needs a square matrix, not {describe_shape(x.shape)}")
    return x.shape[0]


def _length_of(x: Expression, what: str) -> int:
    if len(x.shape) != 1:
        raise ModelError(f"{what} needs a vector, not {describe_shape(x.shape)}")
    return x.size


def _shape(*sizes: Expression | None) -> Shape:
    shape = tuple(integer(size, "a size", least=1) for size in sizes if size is not None)
    check_size(math.prod(shape))
    return shape
