"""K as a user's barrier sees it: points inside, directions in its hull, and rays to its boundary.

That barrier is a function of the leading columns. The others are lifts, which follow along.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, takewhile

import numpy as np
import scipy.linalg
from scipy import sparse

from scribble_dsl.arrays import Floats
from scribble_dsl.checks.lines import Site, bracket_boundary
from scribble_dsl.cones import barrier
from scribble_dsl.geometry import paths, rank
from scribble_dsl.geometry.body import Body
from scribble_dsl.geometry.charts import Chart, chart_near
from scribble_dsl.geometry.dense_chart import DenseChart
from scribble_dsl.geometry.program import Program

# The constants of K and of the barrier were rounded apart, so their boundaries differ. Where that
# comes to more than this in the local norm, a point says nothing about the barrier.
_MOST_NOISE = 2e-3
_DECADES = 14
_PATH_POINTS = 12
_BISECTIONS = 60
_HEAVY = 1e4  # beside a cost of this size in the local norm, a path's tilt is negligible


@dataclass(frozen=True)
class Spot:
    """A point of K that is far enough from the boundary to examine."""

    point: Floats  # with its lifts
    axes: Floats  # of the derived barrier's Dikin ellipsoid, one a column, then K's lines
    noise: float  # how far rounding may have moved the boundary, in the local norm


@dataclass(frozen=True)
class Ray:
    """Points start + step * direction, in the leading columns, ever nearer the boundary."""

    direction: Floats
    steps: Floats
    points: list[Floats]  # with their lifts
    length: float  # the boundary is no further than this step; infinite if none was met
    noise: float  # at the last point, which also has the rounding of the start


class Domain:
    def __init__(self, body: Body, leading: int) -> None:
        self.leading, self._body, self._program = leading, body, body.program
        program, chart = body.program, body.chart
        if not isinstance(chart, DenseChart):
            chart = DenseChart.near(program, chart.origin, body.scales).whitened(chart.origin)
        self._chart = chart
        ties = program.equalities[:, leading:]
        self._ties = rank.independent_rows(ties) if ties.nnz else np.zeros(0, dtype=np.int64)
        # The leading columns' freedom: each equality takes one, unless a lift takes it up.
        self._size = leading - ties.shape[0] + len(self._ties)
        self.lines = _lines(body)
        self.dimension = self._size + self.lines.shape[1]
        self.rows = program.matrix[: program.cones.rows]
        self.start = self._spot(chart.origin, self._noise(chart.origin))

    def _noise(self, point: Floats, start: Floats | float = 0.0) -> float:
        """A barrier may name a variable by the others of an equality, and so by their rounding."""
        sizes = np.abs(point) + np.abs(start) + self._body.scales
        if self._program.equalities.nnz:
            ties = abs(self._program.equalities).tocoo()
            np.maximum.at(sizes, ties.col, (ties @ sizes[:, None])[ties.row, 0] / ties.data)
        return self._program.noise(point, sizes)

    def spot(self, point: Floats) -> Spot | None:
        """None if the point is outside, or too near the boundary to tell."""
        noise = self._noise(point)
        return self._spot(point, noise) if noise < _MOST_NOISE else None

    def path(self, cost: Floats) -> Iterator[Floats]:
        """A central path from the start, toward the face or vertex at which the cost is least."""
        if self._chart.spread(cost) > 0:
            points = (chart.origin for chart, _ in _follow(self._chart, cost))
            yield from takewhile(lambda point: self._noise(point) < _MOST_NOISE, points)

    def ray(self, spot: Spot, move: Floats) -> Ray:
        """`move` is a combination of the spot's axes, of length 1."""
        lifted = self.leading < self._program.columns
        steps, points, length = (self._lifted_ladder if lifted else self._ladder)(spot.point, move)
        if lifted and not points:  # where the lifts end a straight ray, K itself may go on
            (steps, points, _), length = self._ladder(spot.point, move), math.inf
        count, noise = len(points), math.inf
        while count and not (noise := self._noise(points[count - 1], spot.point)) < _MOST_NOISE:
            count -= 1
        if not count:  # the spot is as near the boundary as can be resolved
            steps, points, noise, count = np.zeros(1), [spot.point], spot.noise, 1
        # A ray that runs almost along a face may meet it only by its direction's rounding.
        if length < math.inf and not self._noise(spot.point, length * move) < _MOST_NOISE:
            length = math.inf
        return Ray(move[: self.leading], steps[:count], points[:count], length, noise)

    def _spot(self, point: Floats, noise: float) -> Spot:
        axes = self._chart.whitened(point).basis if self._chart.size else self._chart.basis
        if self._size < axes.shape[1]:
            seen = axes[: self.leading] / self._body.scales[: self.leading, None]
            axes = axes @ np.linalg.svd(seen)[2][: self._size].T
        return Spot(point, np.hstack([axes, self.lines]), noise)

    def _ladder(self, start: Floats, move: Floats) -> tuple[Floats, list[Floats], float]:
        """Points a decade apart, with the lifts on a straight line too."""
        program, decades = self._program, 10.0 ** np.arange(1, _DECADES)
        slack, change = program.slack(start), program.matrix @ move
        inside, outside = 0.5, 1e9
        if barrier.value(program.cones, slack + outside * change) < math.inf:
            steps, outside = decades[decades < outside], math.inf
        else:
            inside, outside = bracket_boundary(
                program.cones, slack, change, inside, outside, _BISECTIONS
            )
            steps = inside * (1 - 1 / decades)
        return steps.astype(float), [start + step * move for step in steps], outside

    def _lifted_ladder(self, start: Floats, move: Floats) -> tuple[Floats, list[Floats], float]:
        """The central path that maximises the step, over the step and the lifts."""
        program, leading = self._program, self.leading
        column = np.where(np.arange(len(move)) < leading, move, 0.0)
        lifts = sparse.eye_array(len(move), format="csr")[:, leading:]
        embedding = sparse.hstack([sparse.csr_array(column[:, None]), lifts], format="csr")
        section = replace(
            program,
            matrix=program.matrix @ embedding,
            offset=program.slack(start),
            equalities=program.equalities[self._ties] @ embedding,
            equality_offset=np.zeros(len(self._ties)),
            played=1,
        )
        steps, points, length = [], [], math.inf
        if self._size:
            widths = np.append(1.0, self._body.scales[leading:])
            origin, cost = np.zeros(len(widths)), -np.eye(1, len(widths))[0]
            first = chart_near(section, origin, widths).whitened(origin)
            for chart, weight in _follow(first, cost):
                steps.append(chart.origin[0])
                points.append(start + embedding @ chart.origin)
                if weight * first.spread(cost) > _HEAVY:  # the duality gap, with room to spare
                    length = chart.origin[0] + 2 * (len(program.offset) + 1) / weight
        # The last two points only serve to place the boundary.
        return np.array(steps[:-2]), points[:-2], length


def _follow(chart: Chart, cost: Floats) -> Iterator[tuple[Chart, float]]:
    """The tilt puts the chart's origin on the path, even if the set has no centre."""
    tilt = -Site(chart).gradient @ chart.program.matrix
    return islice(paths.follow(chart, cost, tilt), 1, _PATH_POINTS + 1)


def _lines(body: Body) -> Floats:
    """The moves that change no slack, one a column."""
    program = Program.of(body.conic)
    count = body.program.equalities.shape[0] - program.equalities.shape[0]
    if not count:
        return np.zeros((program.columns, 0))
    held = body.program.equalities[-count:].indices
    matrix = sparse.vstack([program.matrix, program.equalities]).toarray()
    lines = np.eye(program.columns)[:, held]
    others = np.delete(np.arange(program.columns), held)
    if len(others):
        lines[others] = -scipy.linalg.lstsq(matrix[:, others], matrix[:, held])[0]
    return lines
