"""A presolved set as matrices: what the numerical methods work on."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from scribble_dsl.arrays import Flags, Floats, Integers
from scribble_dsl.cones import barrier
from scribble_dsl.cones.layout import Cones, lay_out
from scribble_dsl.geometry.conic import ConicSet

EPSILON = float(np.finfo(float).eps)
# A sum that is this small beside its terms has cancelled exactly, but for rounding in a chart.
CANCELLED = 1e-13
_FEW_CELLS = 30_000  # a dense product of this size takes no longer than a call to scipy.sparse


def snapped(origin: Floats, fixed: Flags, widths: Floats) -> Floats:
    """The point, with exact zeros in the fixed columns that are zero but for rounding."""
    return np.where(fixed & (np.abs(origin) <= CANCELLED * widths), 0.0, origin)


@dataclass(frozen=True)
class Program:
    """{x : equalities x + equality_offset = 0, and matrix x + offset lies in the cones}."""

    cones: Cones
    matrix: sparse.csr_array
    offset: Floats
    equalities: sparse.csr_array  # of full row rank, once `find_hull` has seen to it
    equality_offset: Floats
    played: int  # so many leading columns

    @classmethod
    def of(cls, conic: ConicSet) -> "Program":
        columns, equalities = len(conic.names), conic.equalities.expression
        slack = conic.slacks
        shapes = [(block.family, block.entries.size, block.weights) for block in conic.blocks]
        return cls(
            lay_out(len(conic.rows), shapes),
            slack.matrix(columns),
            slack.offset,
            equalities.matrix(columns),
            equalities.offset,
            conic.played,
        )

    @property
    def columns(self) -> int:
        return self.matrix.shape[1]

    def polyhedron(self) -> "Program":
        """The program without its blocks."""
        rows = self.cones.rows
        if rows == len(self.offset):
            return self
        cones = self.cones.without_blocks()
        return replace(self, cones=cones, matrix=self.matrix[:rows], offset=self.offset[:rows])

    def holding(self, columns: Integers, values: Floats) -> "Program":
        """The program with these columns held at these values."""
        if not len(columns):
            return self
        held = sparse.eye_array(self.columns, format="csr")[columns]
        return replace(
            self,
            equalities=sparse.vstack([self.equalities, held], format="csr"),
            equality_offset=np.append(self.equality_offset, -values),
        )

    def shifted(self, shift: Floats, drift: Floats) -> "Program":
        """With one more column, t, and a first row that keeps t above -1. The slacks gain
        `t * shift`, and the equalities `t * drift`."""
        return Program(
            self.cones.with_first_row(),
            _with_column(self.matrix, np.append(1.0, shift), above=1),
            np.append(1.0, self.offset),
            _with_column(self.equalities, drift),
            self.equality_offset,
            self.columns + 1,
        )

    @cached_property
    def stacked(self) -> sparse.csr_array:
        """The slacks' matrix, over that of the equalities."""
        if not len(self.equality_offset):
            return self.matrix
        return sparse.vstack([self.matrix, self.equalities], format="csr")

    @cached_property
    def operator(self) -> Any:
        """`matrix`, in the form that multiplies fastest."""
        cells = len(self.offset) * self.columns
        return self.matrix.toarray() if cells < _FEW_CELLS + 10 * self.matrix.nnz else self.matrix

    def slack(self, point: Floats) -> Floats:
        return self.operator @ point + self.offset

    def reach(self, magnitudes: Floats) -> Floats:
        """How far each slack can move when the columns move by so much."""
        return self._absolute @ magnitudes

    def rounding(self, magnitudes: Floats) -> Floats:
        """How wrong each computed slack may be, at a point with entries of these magnitudes."""
        return 4 * EPSILON * (self.reach(magnitudes) + np.abs(self.offset))

    def noise(self, point: Floats, magnitudes: Floats) -> float:
        """That rounding in the local norm at a point; infinite if the point is not inside."""
        return barrier.disturbance(self.cones, self.slack(point), self.rounding(magnitudes))

    def holds(self, point: Floats) -> bool:
        """Whether the point is inside by more than rounding could account for."""
        return self.noise(point, np.abs(point)) < 1

    @cached_property
    def _absolute(self) -> Any:
        return abs(self.operator)


def _with_column(matrix: sparse.csr_array, column: Floats, above: int = 0) -> sparse.csr_array:
    """With `column` on its right, and so many rows of zeros above it. This is `block_array`, in a
    tenth of the time."""
    starts, filled = np.concatenate([[0] * above, matrix.indptr]).astype(np.int64), column != 0
    starts[1:] += filled.cumsum()
    width, is_old = matrix.shape[1], np.ones(starts[-1], dtype=bool)
    is_old[starts[1:][filled] - 1] = False
    values, columns = np.empty(len(is_old)), np.full(len(is_old), width)
    values[is_old], values[~is_old], columns[is_old] = matrix.data, column[filled], matrix.indices
    parts = values, columns, starts
    return sparse.csr_array(parts, shape=(len(column), width + 1))
