"""A body as the played variables see it: the auxiliary ones are minimised out."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import scipy.linalg
from scipy import sparse

from scribble_dsl.arrays import Floats
from scribble_dsl.cones import barrier
from scribble_dsl.geometry import paths, rank
from scribble_dsl.geometry.body import Body
from scribble_dsl.geometry.charts import Chart, chart_near
from scribble_dsl.geometry.dense_chart import DenseChart
from scribble_dsl.geometry.hull import line_columns
from scribble_dsl.geometry.program import Program

_TOLERANCE = 1e-9


class Marginal:
    def __init__(self, body: Body) -> None:
        self._program, self._inside = Program.of(body.conic), body.chart.origin
        self._played, self._widths = body.conic.played, body.scales

    def complete(self, x: Floats) -> tuple[Floats, bool]:
        """`x` followed by auxiliary variables that suit it as well as any, and whether they do.

        They are found by walking from a point inside toward `x`, as far as the set allows.
        """
        program, played = self._program, self._played
        back, start = self._inside[:played] - x, self._inside[played:]
        section = self._section(x)
        drift = np.zeros(len(section.equality_offset))
        drift[: len(self._binding)] = program.equalities[self._binding][:, :played] @ back
        shift = program.matrix[:, :played] @ back
        for chart, fall in paths.enter(section, start, shift, self._widths[played:], drift):
            reached, left = chart.origin[:-1], chart.origin[-1]
            if left < 0 or fall < max(left, _TOLERANCE) / 1e4:
                break
        point = np.concatenate([x, start + (reached - start) / max(1 - left, _TOLERANCE)])
        excess = np.abs(program.equalities @ point + program.equality_offset)
        allowed = _TOLERANCE * (abs(program.equalities) @ (np.abs(point) + self._widths))
        return point, bool(left < _TOLERANCE and (excess <= allowed).all())

    def value(self, x: Floats) -> float:
        return barrier.value(self._program.cones, self._program.slack(self._lifted(x)))

    def gradient(self, x: Floats) -> Floats:
        gradient = self._derivatives(x)[0] @ self._program.matrix
        played = self._played
        return self._projected(gradient[:played] + gradient[played:] @ self._follow)

    def hessian(self, x: Floats) -> Floats:
        program, played = self._program, self._played
        root = (self._derivatives(x)[1] @ program.matrix).toarray()
        root, hidden = root[:, :played] + root[:, played:] @ self._follow, root[:, played:]
        if hidden.size:  # the Schur complement, as what the auxiliary moves cannot explain
            section = self._centred_section(x)
            moves = hidden @ DenseChart.near(section.program, section.origin, self._widths[played:]).basis
            root -= moves @ np.linalg.lstsq(moves, root)[0]
        root = self._projected(root)
        return root.T @ root

    def _derivatives(self, x: Floats) -> tuple[Floats, sparse.csr_array]:
        slack = self._program.slack(self._lifted(x))
        if barrier.value(self._program.cones, slack) == np.inf:
            raise ValueError(
                "the barrier has no derivatives here: the point is not strictly inside"
            )
        return barrier.derivatives(self._program.cones, slack)

    def _lifted(self, x: Floats) -> Floats:
        """`x` followed by the auxiliary variables at which the barrier is least."""
        if self._played == self._program.columns:
            return x
        return np.concatenate([x, self._centred_section(x).origin])

    def _centred_section(self, x: Floats) -> Chart:
        section, start = self._section(x), self.complete(x)[0][self._played :]
        chart = chart_near(section, start, self._widths[self._played :])
        if not chart.size or not section.holds(chart.origin):
            return chart
        return paths.descend(chart.whitened(chart.origin), np.zeros(len(start)), 1e-10, 8)[0]

    def _section(self, x: Floats) -> Program:
        """The auxiliary variables' own set, with the played ones held at `x`."""
        program, played = self._program, self._played
        equalities = program.equalities[self._binding]
        section = replace(
            program,
            matrix=program.matrix[:, played:],
            offset=program.offset + program.matrix[:, :played] @ x,
            equalities=equalities[:, played:],
            equality_offset=program.equality_offset[self._binding] + equalities[:, :played] @ x,
            played=program.columns - played,
        )
        lines = line_columns(section, np.arange(section.columns))
        return section.holding(lines, self._inside[played:][lines])

    @cached_property
    def _binding(self) -> np.ndarray:
        """The equalities that say all there is to say of the auxiliary variables."""
        return rank.independent_rows(self._program.equalities[:, self._played :])

    @cached_property
    def _follow(self) -> Floats:
        """A move of the auxiliary variables that keeps the equalities, for each played move."""
        equalities, played = self._program.equalities[self._binding].toarray(), self._played
        return -np.linalg.lstsq(equalities[:, played:], equalities[:, :played])[0]

    @cached_property
    def _normals(self) -> Floats:
        """An orthonormal basis of the played directions that the equalities forbid."""
        equalities, played = self._program.equalities.toarray(), self._played
        others = np.delete(equalities, self._binding, axis=0)
        reduced = others[:, :played] + others[:, played:] @ self._follow
        return scipy.linalg.qr(reduced.T, mode="economic")[0]

    def _projected(self, rows: Floats) -> Floats:
        return rows - (rows @ self._normals) @ self._normals.T
