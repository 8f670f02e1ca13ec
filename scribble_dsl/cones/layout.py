"""Where each cone's entries lie in the slack vector, and its Hessian's root in a sparse matrix.

The barrier's Hessian in the slacks is held as R with R'R = Hessian. R has one entry for each
linear row. A block has a row for its gap's gradient, a row for each tail term (that term's
entries, then the heads), and a triangle over the heads. `semidefinite` has a pattern of its own.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from scribble_dsl.arrays import Floats, Integers
from scribble_dsl.cones.families import SEMIDEFINITE, Family, side_of

BLOCK = np.dtype(
    [
        ("family", np.int64),
        ("start", np.int64),  # in the slack vector
        ("stop", np.int64),
        ("heads", np.int64),
        ("width", np.int64),  # of a tail term
        ("side", np.int64),  # of a semidefinite block
        ("root_start", np.int64),  # among the rows of R
        ("root_stop", np.int64),
    ]
)


class Gaps(NamedTuple):
    """The blocks whose barrier is `-log(gap)`."""

    table: Any  # of BLOCK


class Matrices(NamedTuple):
    """The semidefinite blocks."""

    table: Any  # of BLOCK
    squares: Floats  # room for two of the largest


class Cones(NamedTuple):
    """The slack vector holds the linear rows, then each block's entries."""

    rows: int
    gaps: Gaps | None  # None keeps their code out of the kernels
    matrices: Matrices | None
    weights: Floats  # for each slack; read at the heads
    root_starts: Integers  # R's pattern, in CSR form
    root_columns: Integers
    work: Floats  # room for the largest block

    @property
    def blocks(self) -> Any:
        """Those of both kinds, in order."""
        tables = [kind.table for kind in (self.gaps, self.matrices) if kind]
        return np.sort(np.concatenate([np.zeros(0, BLOCK), *tables]), order="start")

    def without_blocks(self) -> "Cones":
        """The linear rows. The kinds stay, empty, so that the same kernels serve."""
        rows = lay_out(self.rows, [])
        return rows._replace(**self._kinds_with(lambda table: table[:0]))

    def with_first_row(self) -> "Cones":
        """With one more linear row, before all the others."""

        def shifted(table: Any) -> Any:
            table = table.copy()
            for position in ("start", "stop", "root_start", "root_stop"):
                table[position] += 1
            return table

        return self._replace(
            rows=self.rows + 1,
            weights=np.append(0.0, self.weights),
            root_starts=np.append(0, self.root_starts + 1),
            root_columns=np.append(0, self.root_columns + 1),
            **self._kinds_with(shifted),
        )

    def _kinds_with(self, change: Callable[[Any], Any]) -> dict[str, Any]:
        kinds = {"gaps": self.gaps, "matrices": self.matrices}
        return {
            name: kind and kind._replace(table=change(kind.table)) for name, kind in kinds.items()
        }


def lay_out(rows: int, blocks: Sequence[tuple[Family, int, Floats]]) -> Cones:
    """Each block is given by its family, its number of entries and its heads' weights."""
    table = np.zeros(len(blocks), dtype=BLOCK)
    counts, columns = [np.ones(rows, dtype=np.int64)], [np.arange(rows)]
    weights = np.zeros(rows + sum(size for _, size, _ in blocks))
    start = root_start = rows
    for index, (family, size, shares) in enumerate(blocks):
        count, column = _root_pattern(family, size, len(shares))
        counts.append(count)
        columns.append(start + column)
        weights[start + 1 : start + 1 + len(shares)] = shares
        stop, root_stop = start + size, root_start + len(count)
        shape = len(shares), family.term_width, side_of(size)
        table[index] = family.code, start, stop, *shape, root_start, root_stop
        start, root_start = stop, root_stop
    starts = np.concatenate([[0], *counts]).cumsum()
    work = np.zeros(max((size for _, size, _ in blocks), default=0))
    is_matrix = table["family"] == SEMIDEFINITE.code
    side = table["side"].max(where=is_matrix, initial=0)
    gaps = None if is_matrix.all() else Gaps(table[~is_matrix])
    matrices = Matrices(table[is_matrix], np.zeros((2, side, side))) if side else None
    return Cones(rows, gaps, matrices, weights, starts, np.concatenate(columns), work)


def _root_pattern(family: Family, size: int, heads: int) -> tuple[Integers, Integers]:
    """How many entries each of a block's rows of R has, and their columns within the block."""
    if family is SEMIDEFINITE:
        i, j = np.tril_indices(side_of(size))
        filled = (i <= i[:, None]) & (j <= j[:, None])
        return filled.sum(axis=1), filled.nonzero()[1]
    terms = np.arange(1 + heads, size).reshape(-1, family.term_width)
    term_rows = np.hstack([terms, np.broadcast_to(1 + np.arange(heads), (len(terms), heads))])
    counts = [np.array([size]), np.full(len(terms), term_rows.shape[1]), np.arange(heads, 0, -1)]
    columns = [np.arange(size), term_rows.ravel(), 1 + np.triu_indices(heads)[1]]
    return np.concatenate(counts), np.concatenate(columns)
