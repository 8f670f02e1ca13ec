"""A set made ready to play in: presolved, with its barrier, its theta and its analytic centre."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from scribble_dsl.arrays import Floats, Integers
from scribble_dsl.errors import ModelError, UnboundedSet
from scribble_dsl.expressions.network import Network
from scribble_dsl.geometry import faces, newton, paths, recession
from scribble_dsl.geometry.charts import Chart, fastest
from scribble_dsl.geometry.conflict import explain_empty
from scribble_dsl.geometry.conic import ConicSet
from scribble_dsl.geometry.dense_chart import DenseChart
from scribble_dsl.geometry.hull import Hull, line_columns
from scribble_dsl.geometry.interior import Interior, find_interior, too_thin
from scribble_dsl.geometry.linear import ill_conditioned
from scribble_dsl.geometry.presolve import Infeasible, with_domain_rows, with_own_domain_rows
from scribble_dsl.geometry.program import CANCELLED, Program

_CENTRED = 1e-10  # the Newton decrement at x1
_NEARLY_CENTRED = 1e-7  # will do, where rounding allows no better
_MOST_CHARTS, _SLACKS_A_CHART = 12, 2000
_LEAST_MARGIN = 1e-10
_GREATEST_MARGIN = 0.05
_FAR_WIDER = 1e3
_MOST_DENSE = 4000  # columns


@dataclass(frozen=True)
class Body:
    conic: ConicSet  # as presolve left it
    pairs: Integers  # of rows that bound one quantity from both sides
    dimension: int
    chart: Chart  # whitened at the centre or, if the set is unbounded, at some point inside
    unbounded: UnboundedSet | None
    notes: Counter[str]  # what presolve did
    network: Network | None = field(default=None, kw_only=True)  # if the plays are routes

    @property
    def program(self) -> Program:
        return self.chart.program

    @property
    def theta(self) -> float:
        return self.logarithms

    @property
    def logarithms(self) -> int:
        """Of the derived barrier, counting both rows of a pair as one."""
        return (
            len(self.conic.rows) - len(self.pairs) + sum(block.theta for block in self.conic.blocks)
        )

    @property
    def center(self) -> Floats:
        """x1, with the auxiliary variables after the played ones."""
        self.require_bounded()
        return self.chart.origin

    def require_bounded(self) -> None:
        if self.unbounded:
            raise self.unbounded.at(None)

    @cached_property
    def scales(self) -> Floats:
        """A positive unit for each column: its Dikin half-width, or its size if it cannot move."""
        return _units(self.chart)

    @cached_property
    def reach(self) -> Floats:
        """A bound on how far each column gets from the centre."""
        return self.chart.widths() * (self.logarithms + 2 * np.sqrt(self.logarithms))

    @cached_property
    def margin(self) -> float:
        """Plays are drawn toward x1 by this fraction, so that rounding cannot put one outside."""
        noise = self.program.noise(self.center, np.abs(self.center) + self.reach)
        if noise > _GREATEST_MARGIN:
            raise ill_conditioned("rounding alone could put a point outside it")
        return max(noise, _LEAST_MARGIN)

    @cached_property
    def fastest_chart(self) -> Chart:
        return fastest(self.chart)

    @cached_property
    def dense_chart(self) -> DenseChart:
        if isinstance(self.chart, DenseChart):
            return self.chart
        if self.program.columns > _MOST_DENSE:
            raise ModelError(
                f"this method works with dense matrices, and takes up to {_MOST_DENSE:,} "
                f"variables, not {self.program.columns:,}",
                fix="Use the method `scribble`, which keeps a sparse set sparse.",
            )
        return DenseChart.near(self.program, self.center, self.scales).whitened(self.center)

    def iterate(self, chart: Chart | None = None) -> newton.Iterate:
        """Where a learner starts: at x1, with the first factor made."""
        frame = self._frame(chart or self.fastest_chart, self.margin)
        return newton.factored(self.program.cones, frame)

    def _frame(self, chart: Chart, shrink: float) -> Any:
        return chart.frame(shrink, marginal=True)


def build(conic: ConicSet) -> Body:
    stated, notes = with_domain_rows(conic), Counter[str]()
    found: Body | ConicSet = stated
    while isinstance(found, ConicSet):
        try:
            interior = find_interior(found, notes)
        except Infeasible:
            raise explain_empty(stated) from None
        found = _centred(_with_own_rows(interior), notes)
    return found


def _with_own_rows(interior: Interior) -> Interior:
    hull = interior.hull
    conic = with_own_domain_rows(hull.conic)
    if len(conic.rows) == len(hull.conic.rows):
        return interior
    program = Program.of(conic).holding(hull.lines, np.zeros(len(hull.lines)))
    chart = type(hull.chart).near(program, interior.point, hull.widths)
    return replace(interior, hull=replace(hull, conic=conic, chart=chart))


def _centred(interior: Interior, notes: Counter[str]) -> Body | ConicSet:
    """The body; or, if an auxiliary variable can run off, the set without what that undoes.

    A Newton decrement below 1 proves that the set is bounded, so most sets need no other test.
    """
    hull, conic = interior.hull, interior.hull.conic

    def body(chart: Chart, escape: Floats | None = None) -> Body:
        error = None if escape is None else recession.unbounded(conic.names[: conic.played], escape)
        notes["equalities eliminated"] = len(conic.equalities)
        notes["two-sided bounds counted once in theta"] = len(interior.pairs)
        return Body(conic, interior.pairs, hull.dimension, chart, error, +notes)

    first = hull.chart.whitened(interior.point) if hull.chart.size else hull.chart
    if _has_played_lines(hull):
        return body(first, recession.along_lines(hull))
    if not first.size:
        return body(first)
    flat = np.zeros(len(first.origin))
    # A large set takes more steps, and a search for rays in it takes far longer than they do.
    patience = min(_MOST_CHARTS, 1 + len(first.program.offset) // _SLACKS_A_CHART)
    chart, decrement = paths.descend(first, flat, _CENTRED, patience)
    if decrement < _NEARLY_CENTRED:
        return body(_back_on_hull(chart, hull.widths))
    if conic.played < len(conic.names):
        _, grows = recession.find_ray(hull, first_column=conic.played)
        if count := int(grows.sum()):
            notes["inequalities that auxiliary variables can always meet, dropped"] += count
            return faces.without_growing(conic, grows)
    ray, grows = recession.find_ray(hull)
    if grows.any():
        return body(first, ray)
    chart, decrement = paths.descend(chart, flat, _CENTRED, _MOST_CHARTS)
    if decrement < _NEARLY_CENTRED:
        return body(_back_on_hull(chart, hull.widths))
    growth = chart.widths() / np.maximum(first.widths(), 1e-300)
    if not conic.blocks or growth.max() < 1e6:
        raise ill_conditioned("Newton's method does not find its centre")
    if growth[: conic.played].max() < 1e3:
        raise recession.unbounded_lift(conic.names, growth > 1e3)
    return body(first, np.copysign(growth > 1e3, chart.origin - first.origin))


def _back_on_hull(chart: Chart, guessed_widths: Floats) -> Chart:
    """At the centre. Bounds far wider than the set lead the search a long way round, and its
    rounding errors then show in the equalities."""
    program, center = chart.program, chart.origin
    if not len(program.equality_offset):
        return chart
    equalities, units = program.equalities, _units(chart)
    if (guessed_widths <= _FAR_WIDER * units).all():
        return chart
    excess = np.abs(equalities @ center + program.equality_offset)
    if (excess <= CANCELLED * (abs(equalities) @ (np.abs(center) + units))).all():
        return chart
    chart = type(chart).near(program, center, units)
    if not program.holds(chart.origin):
        raise too_thin()
    return paths.descend(chart.whitened(chart.origin), 0 * center, _CENTRED, _MOST_CHARTS)[0]


def _units(chart: Chart) -> Floats:
    widths = chart.widths()
    return np.where(widths > 0, widths, np.abs(chart.origin) + (chart.origin == 0))


def _has_played_lines(hull: Hull) -> bool:
    if not len(hull.lines):
        return False
    program = Program.of(hull.conic)
    return len(line_columns(program, np.arange(program.played, program.columns))) < len(hull.lines)
