"""Which rows of a matrix are linearly independent, whatever the units of its rows and columns."""

import numpy as np
import scipy.linalg
from scipy import sparse

from scribble_dsl.arrays import Floats, Integers

# A row is dependent when this fraction of its length, or less, lies outside the others' span.
_DEPENDENT = 1e-12
WORK_SPACE = 34  # numbers a column, with which LAPACK takes 32 columns at a time
_MOST_DENSE = 1_000_000  # cells; a larger sparse matrix is judged by a coarser, sparse method


def independent_rows(matrix: sparse.csr_array) -> Integers:
    """The positions, in order, of a largest independent group of rows."""
    if min(matrix.shape) == 0 or not matrix.nnz:
        return np.zeros(0, dtype=np.int64)
    if matrix.shape[0] == 1:
        return np.zeros(1, dtype=np.int64)
    cells = matrix.shape[0] * matrix.shape[1]
    if cells > _MOST_DENSE and 20 * matrix.nnz < cells:
        return _independent_sparse(matrix)
    by_row, by_column = balancing(matrix)
    order, lengths = pivots((matrix.toarray() * by_row[:, None] * by_column).T)
    return np.sort(order[: np.count_nonzero(lengths > _DEPENDENT * lengths[0])])


def pivots(matrix: Floats) -> tuple[Integers, Floats]:
    """The columns in the order in which a pivoted QR takes them, and how much each adds."""
    factor, order, *_ = scipy.linalg.lapack.dgeqp3(matrix, lwork=WORK_SPACE * (matrix.shape[1] + 1))
    return order.astype(np.int64) - 1, np.abs(factor.diagonal())


def _independent_sparse(matrix: sparse.csr_array) -> Integers:
    """A few dense columns would fill the factor in, so they are left out at first. A row that then
    seems to depend on the others does not if those columns leave a residual in it."""
    from scribble_dsl.geometry import saddle

    (height, width), (by_row, by_column) = matrix.shape, balancing(matrix)
    matrix = sparse.diags_array(by_row, format="csr") @ matrix @ sparse.diags_array(by_column)
    is_hub = np.bincount(matrix.indices, minlength=width) > saddle.hub_degree(height + width)
    base = matrix[:, ~is_hub]
    system = saddle.euclidean(base)
    independent = saddle.independent_equalities(system)
    others = np.delete(np.arange(height), independent)
    if not is_hub.any() or not len(others):
        return independent
    residuals = matrix[:, is_hub].toarray().T
    for residual in [*residuals, *residuals]:
        residual += base @ saddle.least_change(system, residual)
    order, lengths = pivots(residuals[:, others])
    count = np.count_nonzero(lengths > np.sqrt(_DEPENDENT))
    return np.union1d(independent, others[order[:count]])


def balancing(matrix: sparse.csr_array) -> tuple[Floats, Floats]:
    """Factors for the rows and the columns: geometric-mean passes, then rows of length 1."""
    height, width = matrix.shape
    rows, columns = np.arange(height).repeat(np.diff(matrix.indptr)), matrix.indices
    logs = np.log(np.abs(matrix.data))
    row_counts = np.maximum(np.diff(matrix.indptr), 1)
    column_counts = np.maximum(np.bincount(columns, minlength=width), 1)
    by_column = np.zeros(width)
    for _ in range(4 if len(logs) and np.ptp(logs) > 7 else 0):
        by_row = -np.bincount(rows, logs + by_column[columns], height) / row_counts
        by_column = -np.bincount(columns, logs + by_row[rows], width) / column_counts
    largest = np.full(height, -np.inf)
    np.maximum.at(largest, rows, logs + by_column[columns])
    squares = np.bincount(rows, np.exp(2 * (logs + by_column[columns] - largest[rows])), height)
    filled = squares > 0
    by_row = np.ones(height)
    by_row[filled] = np.exp(-largest[filled]) / np.sqrt(squares[filled])
    return by_row, np.exp(by_column)
