"""A body as the played variables see it: the auxiliary ones are minimised out."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import scipy.linalg

from scribble_dsl.arrays import Floats
from scribble_dsl.cones import barrier
from scribble_dsl.geometry import paths, rank
from scribble_dsl.geometry.body import Body
from scribble_dsl.geometry.charts import chart_near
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
        point = self._lifted(x)
        return np.inf if point is None else self._value(point)

    def gradient(self, x: Floats) -> Floats:
        return self._projected(self._in_played(self._gradient(self._lifted_inside(x))))

    def hessian(self, x: Floats) -> Floats:
        point = self._lifted_inside(x)
        hessian = self._hessian(point)
        if len(point) > len(x):  # the Schur complement
            moves = self._auxiliary_moves(point)
            coupling = moves.T @ hessian
            hessian = hessian - coupling.T @ np.linalg.lstsq(coupling @ moves, coupling)[0]
        for _ in range(2):
            hessian = self._projected(self._in_played(hessian)).T
        return hessian

    def _value(self, point: Floats) -> float:
        return barrier.value(self._program.cones, self._program.slack(point))

    def _gradient(self, point: Floats) -> Floats:
        program = self._program
        return barrier.gradient(program.cones, program.slack(point)) @ program.operator

    def _hessian(self, point: Floats) -> Floats:
        program = self._program
        root = barrier.derivatives(program.cones, program.slack(point))[1] @ program.matrix
        return (root.T @ root).toarray()

    def _lifted(self, x: Floats) -> Floats | None:
        """`x` and the auxiliary variables at which the barrier is least; None if it is outside."""
        program, point = self._program, x
        if not np.isfinite(x).all():
            return None
        if self._played < program.columns:
            section, start = self._section(x), self.complete(x)[0][self._played :]
            chart = chart_near(section, start, self._widths[self._played :])
            if chart.size and section.holds(chart.origin):
                chart, _ = paths.descend(chart.whitened(chart.origin), 0 * start, 1e-10, charts=8)
            point = np.concatenate([x, chart.origin])
        return point if barrier.value(program.cones, program.slack(point)) < np.inf else None

    def _lifted_inside(self, x: Floats) -> Floats:
        point = self._lifted(x)
        if point is None:
            raise ValueError(
                "the barrier has no derivatives at a point that is not strictly inside"
            )
        return point

    def _auxiliary_moves(self, point: Floats) -> Floats:
        """A well-scaled basis, one a column, of the moves that leave the played variables be."""
        x, u = np.split(point, [self._played])
        chart = DenseChart.near(self._section(x), u, self._widths[self._played :])
        basis = chart.whitened(u).basis if chart.size else chart.basis
        return np.vstack([np.zeros((len(x), chart.size)), basis])

    def _in_played(self, rows: Floats) -> Floats:
        """Linear functions of the columns, as functions of the played variables."""
        return rows[..., : self._played] + rows[..., self._played :] @ self._follow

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
