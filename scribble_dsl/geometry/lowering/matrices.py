"""Matrix inequalities and functions of a spectrum, in the semidefinite cone."""

import numpy as np

from scribble_dsl.cones.families import SEMIDEFINITE
from scribble_dsl.expressions.affine import diagonal_matrix
from scribble_dsl.expressions.expression import Expression, concatenate
from scribble_dsl.geometry.lowering.builder import Builder
from scribble_dsl.geometry.lowering.exponential import entropy


def semidefinite(builder: Builder, matrix: Expression) -> None:
    """The symmetric part is positive semidefinite. A diagonal matrix needs rows only."""
    rows, columns = np.tril_indices(matrix.shape[0])
    triangle = matrix.symmetric_part()[rows, columns]
    off_diagonal = triangle.select(rows != columns)
    if off_diagonal.is_constant and not off_diagonal.offset.any():
        builder.require(triangle.select(rows == columns))
    else:
        builder.cone(SEMIDEFINITE, [triangle], [])


def lambda_max(builder: Builder, side: Expression, matrix: Expression) -> None:
    semidefinite(builder, _multiple_of_identity(builder, side, matrix.shape[0]) - matrix)


def sigma_max(builder: Builder, side: Expression, matrix: Expression) -> None:
    upper, lower = (_multiple_of_identity(builder, side, size) for size in matrix.shape)
    semidefinite(builder, _bordered(upper, matrix, lower))


def nuclear_norm(builder: Builder, side: Expression, matrix: Expression) -> None:
    """[[U, X], [X', V]] is semidefinite for some U and V with trace U + trace V = 2 side."""
    height = matrix.shape[0]
    diagonal = builder.shares("normNuc", side.scaled(2), sum(matrix.shape))
    # Only the symmetric part counts, so a triangle stands for each of U and V.
    upper = _triangular(builder, "normNuc", diagonal[:height])
    lower = _triangular(builder, "normNuc", diagonal[height:])
    semidefinite(builder, _bordered(upper, matrix, lower))


def log_det(builder: Builder, side: Expression, matrix: Expression) -> None:
    """[[X, Z], [Z', diag Z]] is semidefinite for a triangular Z with sum log Z_ii >= side."""
    diagonal = matrix.ravel()
    if matrix.size > 1:
        diagonal = builder.variables("log_det", matrix.shape[0])
        factor = _triangular(builder, "log_det", diagonal)
        semidefinite(builder, _bordered(matrix, factor, diagonal_matrix(diagonal)))
    entropy(builder, -side, Expression.constant(np.ones(diagonal.size)), diagonal)


def _multiple_of_identity(builder: Builder, side: Expression, size: int) -> Expression:
    return diagonal_matrix(builder.repeatable(side, size).ravel().broadcast_to((size,)))


def _triangular(builder: Builder, meaning: str, diagonal: Expression) -> Expression:
    """A matrix with this diagonal, and new variables below it."""
    matrix = diagonal_matrix(diagonal)
    below = matrix.positions()[np.tril_indices(diagonal.size, -1)]
    return matrix.replaced(below, builder.variables(meaning, len(below)))


def _bordered(upper: Expression, corner: Expression, lower: Expression) -> Expression:
    """[[upper, corner], [corner', lower]]."""
    across, last = upper.size + corner.positions(), upper.size + corner.size + lower.positions()
    layout = np.block([[upper.positions(), across], [across.T, last]])
    return concatenate([upper, corner, lower]).take(layout)
