"""A set made ready to play in: presolved, with its barrier, its theta and its analytic centre."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scribble_dsl.arrays import Floats, Integers
from scribble_dsl.errors import UnboundedSet
from scribble_dsl.geometry import newton, paths, recession
from scribble_dsl.geometry.chart import DenseChart as Chart
from scribble_dsl.geometry.conflict import explain_empty
from scribble_dsl.geometry.conic import ConicSet
from scribble_dsl.geometry.hull import Hull, line_columns
from scribble_dsl.geometry.interior import Interior, find_interior
from scribble_dsl.geometry.linear import ill_conditioned
from scribble_dsl.geometry.presolve import Infeasible, with_domain_rows
from scribble_dsl.geometry.program import Program

_CENTRED = 1e-10  # the Newton decrement at x1
_LEAST_MARGIN = 1e-10
_GREATEST_MARGIN = 0.05


@dataclass(frozen=True)
class Body:
    conic: ConicSet  # as presolve left it
    pairs: Integers  # of rows that bound one quantity from both sides
    dimension: int
    chart: Chart  # whitened at the centre or, if the set is unbounded, at some point inside
    unbounded: UnboundedSet | None
    notes: Counter[str]  # what presolve did

    @property
    def program(self) -> Program:
        return self.chart.program

    @property
    def theta(self) -> int:
        """One for each logarithm, but one for both rows of a pair."""
        return len(self.conic.rows) - len(self.pairs) + len(self.conic.blocks)

    @property
    def center(self) -> Floats:
        """x1, with the auxiliary variables after the played ones."""
        if self.unbounded:
            raise self.unbounded.at(None)
        return self.chart.origin

    @cached_property
    def scales(self) -> Floats:
        """A positive unit for each column: its Dikin half-width, or its size if it cannot move."""
        widths = self.chart.widths()
        return np.where(widths > 0, widths, np.abs(self.chart.origin) + (self.chart.origin == 0))

    @cached_property
    def reach(self) -> Floats:
        """A bound on how far each column gets from the centre."""
        return self.chart.widths() * (self.theta + 2 * np.sqrt(self.theta))

    @cached_property
    def margin(self) -> float:
        """Plays are drawn toward x1 by this fraction, so that rounding cannot put one outside."""
        noise = self.program.noise(self.center, np.abs(self.center) + self.reach)
        if noise > _GREATEST_MARGIN:
            raise ill_conditioned("rounding alone could put a point outside it")
        return max(noise, _LEAST_MARGIN)

    def iterate(self) -> newton.Iterate:
        """Where a learner starts: at x1."""
        at = newton.start(self.program.cones, self.chart.frame(self.margin), self.chart.size)
        newton.minimize(at, np.zeros(self.chart.size), 0.0, 0)  # makes the first factor
        return at


def build(conic: ConicSet) -> Body:
    conic, notes = with_domain_rows(conic), Counter[str]()
    try:
        interior = find_interior(conic, notes)
    except Infeasible:
        raise explain_empty(conic) from None
    hull = interior.hull
    chart, escape = _centre(interior)
    unbounded = None if escape is None else recession.unbounded(conic.names[: conic.played], escape)
    return Body(hull.conic, interior.pairs, hull.dimension, chart, unbounded, +notes)


def _centre(interior: Interior) -> tuple[Chart, Floats | None]:
    """A chart at the centre; or one at the given point, and a direction in which the set escapes.

    A Newton decrement below 1 proves that the set is bounded, so most sets need no other test.
    """
    hull = interior.hull
    first = hull.chart.whitened(interior.point) if hull.chart.size else hull.chart
    if _has_played_lines(hull):
        return first, recession.along_lines(hull)
    if not first.size:
        return first, None
    flat = np.zeros(len(first.origin))
    chart, centred = paths.descend(first, flat, _CENTRED, charts=1)
    if centred:
        return chart, None
    ray, grows = recession.find_ray(hull)
    if grows.any():
        return first, ray
    chart, centred = paths.descend(chart, flat, _CENTRED, charts=12)
    if centred:
        return chart, None
    growth = chart.widths() / np.maximum(first.widths(), 1e-300)
    if not hull.conic.blocks or growth.max() < 1e6:
        raise ill_conditioned("Newton's method does not find its centre")
    return first, np.copysign(growth > 1e3, chart.origin - first.origin)


def _has_played_lines(hull: Hull) -> bool:
    if not len(hull.lines):
        return False
    program = Program.of(hull.conic)
    return len(line_columns(program, np.arange(program.played, program.columns))) < len(hull.lines)
