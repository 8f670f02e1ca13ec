"""Arrays whose entries are affine in a graph's symbols: variables and the outputs of atoms."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from scribble_dsl.arrays import Flags, Floats, Integers
from scribble_dsl.errors import ModelError

Shape = tuple[int, ...]

MAX_TERMS = 10_000_000

# 0.1 x + 0.2 x - 0.3 x leaves this share of its terms' sizes, which would bound x at 1e16.
_ROUNDING = 4 * np.finfo(float).eps
_NO_SYMBOLS = np.zeros(0, dtype=np.int64)
_NO_COEFFICIENTS = np.zeros(0)


class Expression:
    """Entry i, in row-major order, is `offset[i] + coefficients[k] . symbols[k]`, where k is
    `starts[i]:starts[i + 1]`. A symbol stands at most once in an entry, never with coefficient 0.

    These are the three arrays of a CSR matrix, held bare because a model may have a million scalar
    terms and SciPy spends 50 us on building each matrix. Nothing changes them in place.
    """

    __slots__ = ("coefficients", "offset", "shape", "starts", "symbols")
    __array_ufunc__ = None  # so that `array - expression` comes to __rsub__

    def __init__(
        self,
        shape: Shape,
        starts: Integers,
        symbols: Integers,
        coefficients: Floats,
        offset: Floats,
    ) -> None:
        self.shape, self.starts, self.symbols = shape, starts, symbols
        self.coefficients, self.offset = coefficients, offset

    @classmethod
    def constant(cls, value: ArrayLike) -> Expression:
        array = np.asarray(value, dtype=float)
        starts = np.zeros(array.size + 1, dtype=np.int64)
        return cls(array.shape, starts, _NO_SYMBOLS, _NO_COEFFICIENTS, array.ravel())

    @classmethod
    def of_symbols(cls, first: int, shape: Shape) -> Expression:
        """One symbol an entry, numbered on from `first`."""
        return cls.of_each(first + np.arange(math.prod(shape)), shape)

    @classmethod
    def of_each(cls, symbols: Integers, shape: Shape) -> Expression:
        """One of these symbols an entry."""
        size = len(symbols)
        return cls(shape, np.arange(size + 1), symbols, np.ones(size), np.zeros(size))

    @classmethod
    def from_matrix(cls, matrix: Any, offset: Floats, shape: Shape) -> Expression:
        """`matrix @ symbols + offset`, for a dense or sparse matrix with one column a symbol."""
        rows = sparse.csr_array(matrix, dtype=float, copy=True)
        rows.sum_duplicates()
        rows.eliminate_zeros()
        starts, symbols = rows.indptr.astype(np.int64), rows.indices.astype(np.int64)
        return cls(shape, starts, symbols, rows.data, offset)

    @property
    def size(self) -> int:
        return len(self.offset)

    @property
    def bulk(self) -> int:
        """Its entries or its terms, whichever are more: what the limits on size count."""
        return max(len(self.offset), len(self.symbols))

    @property
    def is_constant(self) -> bool:
        return not len(self.symbols)

    @property
    def is_finite(self) -> bool:
        return bool(np.isfinite(np.concatenate([self.offset, self.coefficients])).all())

    @property
    def value(self) -> Floats:
        """The constant part, in this shape."""
        return self.offset.reshape(self.shape)

    @property
    def term_counts(self) -> Integers:
        """How many symbols stand in each entry."""
        return self.starts[1:] - self.starts[:-1]

    @property
    def owners(self) -> Integers:
        """For each of `symbols`, the entry that it stands in."""
        return np.arange(self.size).repeat(self.term_counts)

    def count(self, chosen: Flags) -> Integers:
        """How many of the chosen ones of `symbols` stand in each entry."""
        return np.bincount(self.owners[chosen], minlength=self.size)

    def matrix(self, symbol_count: int) -> sparse.csr_array:
        """The coefficients, one row an entry and one column a symbol."""
        parts = self.coefficients, self.symbols, self.starts
        return sparse.csr_array(parts, shape=(self.size, symbol_count), copy=True)

    def renumbered(self, symbols: Integers) -> Expression:
        """With these in place of `symbols`, one for one."""
        return Expression(self.shape, self.starts, symbols, self.coefficients, self.offset)

    def entry(self, position: int | np.integer) -> Expression:
        """The scalar at this position of the flattened array."""
        first, last = self.starts.item(position), self.starts.item(position + 1)
        symbols, coefficients = self.symbols[first:last], self.coefficients[first:last]
        offset = self.offset[position : position + 1]
        return Expression((), np.array([0, last - first]), symbols, coefficients, offset)

    def row(self, index: int | Integers) -> Expression:
        """`self[index]`, for one row or several, in time that does not grow with the others."""
        width = self.size // self.shape[0]
        positions = np.add.outer(index * width, np.arange(width))
        return self.take(positions.reshape(positions.shape[:-1] + self.shape[1:]))

    def select(self, chosen: Flags) -> Expression:
        """The chosen entries, as a vector."""
        positions = chosen.nonzero()[0]
        if len(positions) == self.size:
            return self.ravel()
        return self.take(positions) if len(positions) else Expression.constant([])

    def take(self, positions: Integers) -> Expression:
        """The entries at these positions of the flattened array, shaped like `positions`."""
        flat = positions.ravel()
        firsts = self.starts[flat]
        counts = self.starts[1:][flat] - firsts
        starts = _starts(counts)
        check_size(starts[-1])
        kept = np.arange(starts[-1]) + (firsts - starts[:-1]).repeat(counts)
        symbols, coefficients = self.symbols[kept], self.coefficients[kept]
        return Expression(positions.shape, starts, symbols, coefficients, self.offset[flat])

    def positions(self) -> Integers:
        """Each entry's position: rearrange these with NumPy and hand them to `take`."""
        return np.arange(self.size).reshape(self.shape)

    def __getitem__(self, key: Any) -> Expression:
        return self.take(np.asarray(self.positions()[key]))

    def replaced(self, positions: Integers, entries: Expression) -> Expression:
        """With other entries at these positions of the flattened array."""
        order = np.arange(self.size)
        order[positions] = self.size + np.arange(len(positions))
        return concatenate([self, entries]).take(order.reshape(self.shape))

    def terms(self, chosen: Flags) -> Expression:
        """Only the chosen ones of `symbols`, and no constants."""
        starts = _starts(chosen)[self.starts]
        symbols, coefficients = self.symbols[chosen], self.coefficients[chosen]
        return Expression(self.shape, starts, symbols, coefficients, np.zeros(self.size))

    def without(self, chosen: Flags) -> Expression:
        """All but the chosen ones of `symbols`."""
        rest = self.terms(~chosen)
        return Expression(self.shape, rest.starts, rest.symbols, rest.coefficients, self.offset)

    def substituted(self, chosen: Flags, values: Expression) -> Expression:
        """With an entry of `values` in place of each chosen one of `symbols`."""
        owners, values = self.owners, values.scaled(self.coefficients[chosen])
        return _collect(
            self.shape,
            np.concatenate([owners[~chosen], owners[chosen][values.owners]]),
            np.concatenate([self.symbols[~chosen], values.symbols]),
            np.concatenate([self.coefficients[~chosen], values.coefficients]),
            self.offset + np.bincount(owners[chosen], values.offset, self.size),
        )

    def reshape(self, shape: Shape) -> Expression:
        shape = self.offset.reshape(shape).shape
        return Expression(shape, self.starts, self.symbols, self.coefficients, self.offset)

    def ravel(self) -> Expression:
        return self if len(self.shape) == 1 else self.reshape((self.size,))

    @property
    def T(self) -> Expression:
        return self.take(self.positions().T) if len(self.shape) > 1 else self

    def symmetric_part(self) -> Expression:
        return (self + self.T).scaled(0.5)

    def broadcast_to(self, shape: Shape) -> Expression:
        if shape == self.shape:
            return self
        check_size(math.prod(shape))
        positions = np.empty(shape, dtype=np.int64)
        positions[...] = self.positions()
        return self.take(positions)

    def scaled(self, factor: ArrayLike) -> Expression:
        """The elementwise product with a constant, broadcast as NumPy does."""
        factors = np.asarray(factor, dtype=float)
        base = self
        if factors.ndim and factors.shape != self.shape:
            base = self.broadcast_to(np.broadcast_shapes(self.shape, factors.shape))
            factors = np.broadcast_to(factors, base.shape)
        if factors.ndim:
            factors = factors.ravel()
        coefficients = base.coefficients * (factors[base.owners] if factors.ndim else factors)
        offset = base.offset * factors
        if np.count_nonzero(coefficients) < len(coefficients):
            return _collect(base.shape, base.owners, base.symbols, coefficients, offset)
        return Expression(base.shape, base.starts, base.symbols, coefficients, offset)

    def mapped(self, matrix: Any, shape: Shape) -> Expression:
        """A dense or sparse matrix applied to the flattened entries."""
        rows, used = sparse.csr_array(matrix), np.unique(self.symbols)
        products = self.term_counts[rows.indices].sum()
        check_size(min(products, rows.shape[0] * len(used)))
        return spread(rows @ compact(self, used), rows @ self.offset, used).reshape(shape)

    def sum(self, axis: int | None = None) -> Expression:
        offset = np.asarray(self.value.sum(axis=axis, keepdims=True))
        targets = np.broadcast_to(np.arange(offset.size).reshape(offset.shape), self.shape).ravel()
        return self._summed(targets, offset.squeeze(axis))

    def summed_into(self, targets: Integers, size: int) -> Expression:
        """A vector in which each entry is added at its target."""
        return self._summed(targets, np.bincount(targets, self.offset, size).astype(float))

    def _summed(self, targets: Integers, constants: Floats) -> Expression:
        terms = targets[self.owners], self.symbols, self.coefficients
        return _collect(constants.shape, *terms, constants.ravel())

    def __neg__(self) -> Expression:
        return Expression(self.shape, self.starts, self.symbols, -self.coefficients, -self.offset)

    def __add__(self, other: Expression | ArrayLike) -> Expression:
        return add([self, as_expression(other)])

    def __sub__(self, other: Expression | ArrayLike) -> Expression:
        return add([self, -as_expression(other)])

    def __rsub__(self, other: ArrayLike) -> Expression:
        return -self + other

    __radd__ = __add__


def check_size(count: float) -> None:
    """Refuse an array of this many entries or terms, before memory is spent on it."""
    if count > MAX_TERMS:
        raise ModelError(f"too many entries or terms in one expression: the limit is {MAX_TERMS:,}")


def describe_shape(shape: Shape) -> str:
    if len(shape) < 2:
        return f"a vector of length {shape[0]}" if shape else "a scalar"
    return f"{'a matrix' if len(shape) == 2 else 'an array'} of shape {' x '.join(map(str, shape))}"


def as_expression(value: Expression | ArrayLike) -> Expression:
    return value if isinstance(value, Expression) else Expression.constant(value)


def add(terms: Sequence[Expression]) -> Expression:
    """The sum of any number of terms, broadcast as NumPy does, in one pass over them."""
    shapes = {term.shape for term in terms}
    shape = shapes.pop() if len(shapes) == 1 else np.broadcast_shapes(*shapes)
    check_size(len(terms) * math.prod(shape))
    terms = [term.broadcast_to(shape) for term in terms]
    offset = np.add.reduce([term.offset for term in terms])
    varying = [term for term in terms if not term.is_constant] or terms[:1]
    if len(varying) == 1:
        only = varying[0]
        return Expression(shape, only.starts, only.symbols, only.coefficients, offset)
    joined = concatenate(varying)
    return _collect(shape, joined.owners % len(offset), joined.symbols, joined.coefficients, offset)


def concatenate(parts: Sequence[Expression]) -> Expression:
    """The entries of all the parts, as one vector."""
    if not parts:
        return Expression.constant([])
    if len(parts) == 1:
        return parts[0].ravel()
    symbols, offsets = [part.symbols for part in parts], [part.offset for part in parts]
    firsts, sizes = [0, *itertools.accumulate(map(len, symbols))], list(map(len, offsets))
    check_size(max(firsts[-1], sum(sizes)))
    starts = np.concatenate([[0], *[part.starts[1:] for part in parts]])
    starts[1:] += np.array(firsts[:-1]).repeat(sizes)
    coefficients = np.concatenate([part.coefficients for part in parts])
    offset = np.concatenate(offsets)
    return Expression(offset.shape, starts, np.concatenate(symbols), coefficients, offset)


def compact(expression: Expression, used: Integers) -> sparse.csr_array:
    """The coefficients, with one column for each of the sorted symbols `used`."""
    return expression.renumbered(used.searchsorted(expression.symbols)).matrix(len(used))


def spread(matrix: Any, offset: Floats, used: Integers) -> Expression:
    """The vector `matrix @ (the symbols used) + offset`."""
    vector = Expression.from_matrix(matrix, offset, offset.shape)
    return vector.renumbered(used[vector.symbols])


def _starts(counts: Integers | Flags) -> Integers:
    starts = np.zeros(len(counts) + 1, dtype=np.int64)
    counts.cumsum(out=starts[1:])
    return starts


def _collect(
    shape: Shape, owners: Integers, symbols: Integers, coefficients: Floats, offset: Floats
) -> Expression:
    """An expression from loose terms: like terms are added up, and those that cancel go."""
    if len(symbols):
        order = np.lexsort((symbols, owners))
        owners, symbols, coefficients = owners[order], symbols[order], coefficients[order]
        fresh = np.ones(len(order), dtype=bool)
        fresh[1:] = (owners[1:] != owners[:-1]) | (symbols[1:] != symbols[:-1])
        firsts = fresh.nonzero()[0]
        sizes = np.add.reduceat(np.abs(coefficients), firsts)
        sums = np.add.reduceat(coefficients, firsts)
        kept = (np.abs(sums) > _ROUNDING * sizes) | ~np.isfinite(sizes)
        owners, symbols, coefficients = owners[firsts[kept]], symbols[firsts[kept]], sums[kept]
    starts = _starts(np.bincount(owners, minlength=len(offset)))
    return Expression(shape, starts, symbols, coefficients, offset)
