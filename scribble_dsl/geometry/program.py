"""A presolved set as matrices: what the numerical methods work on."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from scribble_dsl.arrays import Flags, Floats, Integers
from scribble_dsl.cones import barrier
from scribble_dsl.cones.layout import Cones, lay_out
from scribble_dsl.geometry.conic import ConicSet

EPSILON = float(np.finfo(float).eps)
# A sum that is this small beside its terms has cancelled exactly, but for rounding in a chart.
CANCELLED = 1e-13


def snapped(origin: Floats, fixed: Flags, widths: Floats) -> Floats:
    """The point, with exact zeros in the fixed columns that are zero but for rounding."""
    return np.where(fixed & (np.abs(origin) <= CANCELLED * widths), 0.0, origin)


@dataclass(frozen=True)
class Program:
    """{x : equalities x + equality_offset = 0, and matrix x + offset lies in the cones}."""

    cones: Cones
    matrix: sparse.csr_array
    offset: Floats
    equalities: sparse.csr_array  # of full row rank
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

    def slack(self, point: Floats) -> Floats:
        return self.matrix @ point + self.offset

    def rounding(self, magnitudes: Floats) -> Floats:
        """How wrong each computed slack may be, at a point with entries of these magnitudes."""
        return 4 * EPSILON * (abs(self.matrix) @ magnitudes + np.abs(self.offset))

    def noise(self, point: Floats, magnitudes: Floats) -> float:
        """That rounding in the local norm at a point; infinite if the point is not inside."""
        slack = self.slack(point)
        if barrier.value(self.cones, slack) == np.inf:
            return np.inf
        root = barrier.derivatives(self.cones, slack)[1]
        return float((abs(root) @ self.rounding(magnitudes)).max(initial=0.0))

    def holds(self, point: Floats) -> bool:
        """Whether the point is inside by more than rounding could account for."""
        return self.noise(point, np.abs(point)) < 1
