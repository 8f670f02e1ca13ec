"""Whole-number moves that keep equalities with uneven weights, such as 1.07 a + 2.31 b == 100.

Nearly every small move misses such an equality, and branch and bound would try them by the
thousand. In a reduced basis it has few to try (Aardal, Hurkens and Lenstra).
"""

import numpy as np
from scipy import sparse

from scribble_dsl.arrays import Floats, Integers

_MOST_REDUCED = 12  # variables, and equalities: the time of reducing grows with the fourth power
_MISS = 1e8  # the length in the lattice of missing an equality by 1


class Lattice:
    """Every vector of whole numbers is a whole combination of the columns of `strides`.

    Most of them keep the equalities. Where all weights are even, they are single steps.
    """

    def __init__(self, equalities: sparse.csr_array) -> None:
        self._uneven = _uneven_rows(equalities)[:_MOST_REDUCED]
        weights = equalities[self._uneven].toarray()
        distinct = np.unique(weights, axis=1, return_index=True)[1]
        self._chosen = np.sort(distinct[weights[:, distinct].any(axis=0)])[:_MOST_REDUCED]
        self._basis = _reduced(weights[:, self._chosen])
        # Any other variable's step comes with the move of the chosen ones that makes up for it.
        moves = self._nearest(-weights)
        count, size = moves.shape
        moves[:, self._chosen] = self._basis[:count] - np.eye(count)
        self._placed = sparse.eye_array(size, format="csc")[:, self._chosen]
        self.strides = sparse.eye_array(size) + self._placed @ sparse.csr_array(moves)

    def move(self, changes: Floats) -> Floats:
        """A short move that changes the uneven equalities by as near these amounts as it can."""
        return self._placed @ self._nearest(changes[self._uneven, None])[:, 0]

    def _nearest(self, changes: Floats) -> Floats:
        """The same in the chosen variables, for each column, by Babai's nearest planes."""
        count = len(self._chosen)
        axes, triangle = np.linalg.qr(self._basis)
        targets = axes[count:].T @ (_MISS * changes)
        multiples = np.zeros_like(targets)
        for i in reversed(range(count)):
            multiples[i] = np.round((targets[i] - triangle[i] @ multiples) / triangle[i, i])
        return self._basis[:count] @ multiples


def _uneven_rows(equalities: sparse.csr_array) -> Integers:
    entries = abs(equalities).tocoo()
    entries.eliminate_zeros()
    largest = entries.max(axis=1).toarray()
    return np.unique(entries.row[entries.data < largest[entries.row]])


def _reduced(weights: Floats) -> Floats:
    """An LLL basis, in columns, of the points (m, _MISS * weights m) for whole m."""
    if not weights.size:
        return np.zeros((0, 0))
    from sympy import ZZ
    from sympy.polys.matrices import DomainMatrix

    points = np.vstack([np.eye(weights.shape[1]), np.round(_MISS * weights)]).astype(int)
    reduced = DomainMatrix.from_list(points.T.tolist(), ZZ).lll().to_list()
    moves = np.array(reduced, dtype=float).T[: weights.shape[1]]
    return np.vstack([moves, _MISS * weights @ moves])
