"""Shorter vectors with the same Euclidean norm."""

import numpy as np

from scribble_dsl.expressions.expression import Expression, compact, spread


def shortened(tail: Expression) -> Expression:
    """|A x + b| = |R [x; 1]|, where [A b] = Q R. Taken where R is much the smaller."""
    used = np.unique(tail.symbols)
    width, filled = len(used) + 1, len(tail.symbols) + tail.size
    if tail.size <= 2 * width or width**2 > 2 * filled or tail.size * width > 100 * filled:
        return tail
    dense = np.column_stack([compact(tail, used).toarray(), tail.offset])
    triangle = np.asarray(np.linalg.qr(dense, mode="r"))
    # Rounding error in place of a zero would bound a direction that is free.
    noise = 8 * np.sqrt(tail.size) * np.finfo(float).eps * np.linalg.norm(dense, axis=0)
    triangle[np.abs(triangle) < noise] = 0
    triangle = triangle[triangle.any(axis=1)]
    return spread(triangle[:, :-1], triangle[:, -1].copy(), used)
