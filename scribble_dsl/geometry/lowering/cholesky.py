"""The square root of a symmetric matrix that may be singular, sparse or badly scaled."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.linalg.lapack import dpstrf

from scribble_dsl.arrays import Floats, Integers

# Both apply to the matrix scaled to a unit diagonal, so the variables' units do not matter.
_ZERO_PIVOT = 16 * np.finfo(float).eps  # for each row of the matrix
_MISFIT = 1e-10


@dataclass(frozen=True)
class Root:
    """`factor' factor` is the matrix, and `factor[:, pivots]` is upper triangular."""

    factor: sparse.csr_array
    pivots: Integers

    def solve(self, vector: Floats) -> Floats:
        """An x with `matrix @ x = vector` in the pivots' rows; in all, if there is such an x."""
        from scipy.sparse.linalg import spsolve_triangular

        x = np.zeros(len(vector))
        if vector[self.pivots].any():
            triangle = self.factor[:, self.pivots]
            half = spsolve_triangular(triangle.T.tocsr(), vector[self.pivots], lower=True)
            x[self.pivots] = spsolve_triangular(triangle, half, lower=False)
        return x


def square_root(matrix: sparse.csr_array) -> Root | None:
    """None if the matrix is not positive semidefinite."""
    diagonal = matrix.diagonal()
    if (np.diff(matrix.indptr)[diagonal <= 0] > 0).any():
        return None
    curved = np.flatnonzero(diagonal)
    if not len(curved):
        return Root(sparse.csr_array((0, len(diagonal))), curved)
    scale, size = np.sqrt(diagonal[curved]), len(curved)
    shrink = sparse.csr_array((1 / scale, (np.arange(size), curved)), shape=(size, len(diagonal)))
    unit = shrink @ matrix @ shrink.T
    for factorise in [_sparse_root, _dense_root] if 4 * unit.nnz < size**2 else [_dense_root]:
        root = factorise(unit)
        if root and abs(root.factor.T @ root.factor - unit).max() <= _MISFIT:
            grow = sparse.csr_array((scale, shrink.indices, shrink.indptr), shape=shrink.shape)
            return Root(root.factor @ grow, curved[root.pivots])
    return None


def _dense_root(unit: sparse.csr_array) -> Root:
    triangle, order, rank, _ = dpstrf(unit.toarray(), tol=_ZERO_PIVOT * unit.shape[0])
    factor = np.triu(triangle)[:rank, np.argsort(order)]
    return Root(sparse.csr_array(factor), order[:rank] - 1)


def _sparse_root(unit: sparse.csr_array) -> Root | None:
    """With pivots on the diagonal, LU is L D L'. A shift of one rounding error avoids a zero."""
    from scipy.sparse.linalg import splu

    size = unit.shape[0]
    shifted = (unit + 2 * np.finfo(float).eps * sparse.eye_array(size)).tocsc()
    try:
        lu = splu(shifted, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    except RuntimeError:
        return None
    upper = sparse.csr_array(lu.U)
    kept = np.flatnonzero(upper.diagonal() > _ZERO_PIVOT * size)
    factor = sparse.diags_array(upper.diagonal()[kept] ** -0.5) @ upper[kept][:, lu.perm_c]
    return Root(sparse.csr_array(factor), np.argsort(lu.perm_c)[kept])
