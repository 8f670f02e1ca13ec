"""The barrier `-log det X`, for X given as its lower triangle, row by row.

These derivatives alone are written by hand, because sympy 1.14 differentiates `-log(det(X))` to
zero without a warning. With X = L L' and W = L^-1, the gradient is -W'W, and the local norm of a
change D is the Frobenius norm of W D W'. `work` has room for one triangle.
"""

import math
from typing import Any

from scribble_dsl.arrays import Floats
from scribble_dsl.compiled.jit import inline, kernel
from scribble_dsl.compiled.vectors import accumulate, assign, clear, dot
from scribble_dsl.cones import blocks, generated
from scribble_dsl.cones.blocks import own
from scribble_dsl.cones.layout import Cones, Matrices


@blocks.value.register(Matrices)
def _values(matrices: Matrices, cones: Cones, slack: Floats) -> float:
    total = 0.0
    for block in matrices.table:
        total += _value(block.side, slack[own(block)], cones.work)
    return total


@blocks.contains.register(Matrices)
def _contains(matrices: Matrices, cones: Cones, block: Any, entries: Floats) -> bool:
    return _cholesky(block.side, entries, entries)


@blocks.gradient.register(Matrices)
def _gradients(matrices: Matrices, cones: Cones, slack: Floats, out: Floats) -> None:
    for block in matrices.table:
        _gradient(block.side, slack[own(block)], cones.work, out[own(block)])


@blocks.root.register(Matrices)
def _roots(matrices: Matrices, cones: Cones, slack: Floats, out: Floats) -> None:
    for block in matrices.table:
        entries = out[cones.root_starts[block.root_start] :]
        _root(block.side, slack[own(block)], cones.work, entries)


@blocks.movement.register(Matrices)
def _movement(matrices: Matrices, cones: Cones, root: Floats, change: Floats) -> float:
    """The eighth root of trace M^8, for M = W D W': a close bound on its eigenvalues' sizes."""
    largest, first, second = 0.0, matrices.squares[0], matrices.squares[1]
    for block in matrices.table:
        row = block.root_start
        for a in range(block.side):
            for b in range(a + 1):
                entry = blocks.scaled_entry(cones, row, root, change) / _weight(a, b)
                first[a, b] = first[b, a] = entry
                row += 1
        _square(block.side, first, second)
        largest = max(largest, _square(block.side, second, first) ** 0.125)
    return largest


@kernel
def _square(side: int, matrix: Floats, out: Floats) -> float:
    """out = the square of a symmetric matrix. Returns the sum of the squares of its entries."""
    total = 0.0
    for a in range(side):
        for b in range(a + 1):
            out[a, b] = out[b, a] = entry = dot(matrix[a, :side], matrix[b])
            total += (_weight(a, b) * entry) ** 2
    return total


@blocks.chord.register(Matrices)
def _chord(
    matrices: Matrices, cones: Cones, slack: Floats, change: Floats, ahead: float, behind: float
) -> tuple[float, float]:
    for block in matrices.table:
        ahead = blocks.longest_step(matrices, cones, block, slack, change, ahead)
        behind = -blocks.longest_step(matrices, cones, block, slack, change, -behind)
    return ahead, behind


@inline
def _weight(a: int, b: int) -> float:
    """In the Frobenius norm, an entry below the diagonal stands for two."""
    return 1.0 if a == b else math.sqrt(2.0)


@inline
def _row(i: int) -> slice:
    first = i * (i + 1) // 2
    return slice(first, first + i + 1)


@kernel
def _cholesky(side: int, slack: Floats, work: Floats) -> bool:
    """Puts L in `work`, which may be `slack` itself. False if X is not positive definite."""
    for i in range(side):
        given, row = slack[_row(i)], work[_row(i)]
        for j in range(i):
            above = work[_row(j)]
            row[j] = (given[j] - dot(row[:j], above)) / above[j]
        pivot = given[i] - dot(row[:i], row)
        if not pivot > 0:
            return False
        row[i] = math.sqrt(pivot)
    return True


@kernel
def _value(side: int, slack: Floats, work: Floats) -> float:
    if not _cholesky(side, slack, work):
        return math.inf
    total = 0.0
    for i in range(side):
        total += 2 * generated.row(work[_row(i)][i])[0]
    return total


@kernel
def _gradient(side: int, slack: Floats, work: Floats, out: Floats) -> None:
    _inverse_factor(side, slack, work)
    clear(out)
    for k in range(side):
        w = work[_row(k)]
        for i in range(k + 1):
            row = out[_row(i)]
            accumulate(row[:i], -2 * w[i], w)  # each entry below the diagonal stands for two
            row[i] -= w[i] * w[i]


@kernel
def _root(side: int, slack: Floats, work: Floats, out: Floats) -> None:
    """Row (a, b) of R takes D to entry (a, b) of W D W'. It is zero unless i <= a and j <= b."""
    _inverse_factor(side, slack, work)
    at = 0
    for a in range(side):
        for b in range(a + 1):
            left, right, weight = work[_row(a)], work[_row(b)], _weight(a, b)
            for i in range(a + 1):
                entries = out[at : at + min(i, b) + 1]
                assign(entries, weight * left[i], right)
                if i <= b:
                    accumulate(entries[:i], weight * right[i], left)
                at += len(entries)


@kernel
def _inverse_factor(side: int, slack: Floats, work: Floats) -> None:
    """Puts W in `work`."""
    _cholesky(side, slack, work)
    for i in range(side):
        row = work[_row(i)]
        for j in range(i):
            total = 0.0
            for k in range(j, i):
                total += row[k] * work[_row(k)][j]
            row[j] = -total / row[i]
        row[i] = 1 / row[i]
