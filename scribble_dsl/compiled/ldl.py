"""Sparse L D L' in a fixed order, row by row, for matrices whose pivots have known signs.

No library offers this to numba. The pattern is worked out once; `factorize` then allocates nothing.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from scribble_dsl.arrays import Floats, Integers
from scribble_dsl.compiled.csr import Csr, Indices
from scribble_dsl.compiled.jit import entry, kernel

# A pivot that is this small beside the terms that it is the sum of has cancelled.
_CANCELLED = 1e-11


class Factor(NamedTuple):
    lower: Csr  # the matrix's strict lower triangle
    diagonal: Floats
    floors: Floats  # a positive pivot that cancels is replaced by this; 0 marks a negative one
    by_column: Csr  # L, transposed
    row_starts: Indices  # L again, row by row, each in order ...
    row_columns: Indices
    row_places: Indices  # ... with each entry's place in `by_column`
    inverse_pivots: Floats  # 0 where a negative pivot cancelled: that row depends on earlier ones
    work: Floats


def column_counts(lower: Csr) -> tuple[Integers, Integers]:
    """How many entries each column of L has below the diagonal, and the elimination tree."""
    counts, parents = np.zeros((2, len(lower.starts) - 1), dtype=np.int64)
    parents -= 1
    _trace(lower, parents, np.zeros_like(counts), counts, np.zeros(0, dtype=np.uint32))
    return counts, parents


def analyse(lower: Csr, diagonal: Floats, floors: Floats) -> Factor:
    counts, parents = column_counts(lower)
    starts, size = np.append(0, counts.cumsum()), len(counts)
    rows = np.zeros(starts[-1], dtype=np.uint32)
    _trace(lower, parents, np.zeros_like(counts), starts[:-1].copy(), rows)
    by_row = sparse.csc_array((np.arange(len(rows)), rows, starts), shape=(size, size)).tocsr()
    return Factor(
        lower,
        diagonal,
        floors,
        Csr(starts.astype(np.uint32), rows, np.zeros(len(rows))),
        by_row.indptr.astype(np.uint32),
        by_row.indices.astype(np.uint32),
        by_row.data.astype(np.uint32),
        np.zeros(size),
        np.zeros(size),
    )


@entry
def _trace(lower: Csr, parents: Integers, marks: Integers, ends: Integers, rows: Indices) -> None:
    """Visits each entry of L: row i holds the tree's paths from the matrix's own entries up to i.

    Each visit advances its column's end, and notes its row there if `rows` has room.
    """
    for i in range(len(parents)):
        marks[i] = i
        for k in range(lower.starts[i], lower.starts[i + 1]):
            j = np.int64(lower.columns[k])
            while marks[j] != i:
                if parents[j] < 0:
                    parents[j] = i
                if len(rows):
                    rows[ends[j]] = i
                ends[j] += 1
                marks[j], j = i, parents[j]


@kernel
def factorize(factor: Factor) -> None:
    lower, by_column, work = factor.lower, factor.by_column, factor.work
    for i in range(len(work)):
        for k in range(lower.starts[i], lower.starts[i + 1]):
            work[lower.columns[k]] = lower.values[k]
        pivot = factor.diagonal[i]
        size = 0.0
        for k in range(factor.row_starts[i], factor.row_starts[i + 1]):
            j, place = factor.row_columns[k], factor.row_places[k]
            scaled, work[j] = work[j], 0.0
            for above in range(by_column.starts[j], place):
                work[by_column.columns[above]] -= by_column.values[above] * scaled
            by_column.values[place] = scaled * factor.inverse_pivots[j]
            pivot -= scaled * by_column.values[place]
            size += abs(scaled * by_column.values[place])
        if factor.floors[i] > 0:
            sound = pivot > _CANCELLED * size
            factor.inverse_pivots[i] = 1 / (
                pivot if sound else _CANCELLED * size + factor.floors[i]
            )
        elif factor.diagonal[i] < 0:
            factor.inverse_pivots[i] = 1 / min(pivot, factor.diagonal[i])
        else:
            factor.inverse_pivots[i] = 1 / pivot if pivot < -_CANCELLED * size else 0.0


@kernel
def solve(factor: Factor, first: int, vector: Floats) -> None:
    """Solves in place. Entries before `first` have to be zero, and are not worked out."""
    starts, rows, values = (
        factor.by_column.starts,
        factor.by_column.columns,
        factor.by_column.values,
    )
    for j in range(first, len(vector)):
        known, k = vector[j], starts[j]
        while k < starts[j + 1]:
            vector[rows[k]] -= values[k] * known
            k += np.uint32(1)
    for j in range(len(vector) - 1, first - 1, -1):
        total, k = vector[j] * factor.inverse_pivots[j], starts[j]
        while k < starts[j + 1]:
            total -= values[k] * vector[rows[k]]
            k += np.uint32(1)
        vector[j] = total
