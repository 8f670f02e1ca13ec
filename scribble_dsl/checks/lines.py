"""The engine's barrier kernels, as the verifier reads them: at a point, and along lines."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scribble_dsl.arrays import Floats
from scribble_dsl.cones import barrier
from scribble_dsl.cones.layout import Cones
from scribble_dsl.geometry import newton
from scribble_dsl.geometry.charts import Chart
from scribble_dsl.geometry.program import EPSILON

_TANGENTS = 16  # mixed into one random direction
_HORIZON = 1e4  # a boundary further off in the local norm counts as none
_BISECTIONS = 24


class Site:
    """The barrier at the origin of a whitened chart."""

    def __init__(self, chart: Chart) -> None:
        self.chart, self.program, self.point = chart, chart.program, chart.origin
        self.slack = self.program.slack(self.point)
        self.value = barrier.value(self.program.cones, self.slack)
        self.gradient, self.root = barrier.derivatives(self.program.cones, self.slack)

    @cached_property
    def theta(self) -> float:
        """g' H^-1 g: the supremum of DR[h]^2 / D2R[h,h] over all directions."""
        return self.chart.spread(self.gradient @ self.program.matrix) ** 2

    @cached_property
    def noise(self) -> float:
        """How far, in the local norm, rounding may have put the slacks from those of a point."""
        return self.program.noise(self.point, np.abs(self.point) + self.chart.widths())

    @cached_property
    def rounding(self) -> float:
        """How wrong a value near here may be, from rounded slacks and from summing logarithms."""
        sizes = np.abs(self.slack)
        logarithms = np.abs(np.log(sizes[sizes > 0])).sum()
        return 16 * EPSILON * (np.abs(self.gradient) @ sizes + math.sqrt(len(sizes)) * logarithms)

    def steepest(self) -> Floats:
        """The direction that attains `theta`: Newton's."""
        at = newton.factored(self.program.cones, self.chart.frame())
        return at.step_image[len(self.slack) :]

    def line(self, direction: Floats) -> "Line":
        change = self.program.matrix @ direction
        length = np.linalg.norm(self.root @ change)
        return Line(self, direction / length, change / length)

    def random_line(self, rng: np.random.Generator) -> "Line":
        return self.line(self.chart.tangents(_TANGENTS) @ rng.normal(size=_TANGENTS))


@dataclass(frozen=True)
class Line:
    """The barrier at x + step * h, where h has local norm 1 at x.

    Steps are taken in the slacks, which loses no digits on a set that is far from the origin.
    """

    site: Site
    direction: Floats  # h
    change: Floats  # of the slacks, along h

    @property
    def slope(self) -> float:
        """DR[h] at x."""
        return float(self.site.gradient @ self.change)

    def value(self, step: float) -> float:
        return barrier.value(self.site.program.cones, self.site.slack + step * self.change)

    def norm(self, step: float) -> float:
        """The local norm of h, at a step that stays inside."""
        _, root = barrier.derivatives(self.site.program.cones, self.site.slack + step * self.change)
        return float(np.linalg.norm(root @ self.change))

    @cached_property
    def boundary(self) -> float:
        """The step at which the line leaves the barrier's domain, from below."""
        if self.value(_HORIZON) < math.inf:
            return math.inf
        cones, slack = self.site.program.cones, self.site.slack
        return bracket_boundary(cones, slack, self.change, 1 / _HORIZON, _HORIZON, _BISECTIONS)[0]


def bracket_boundary(
    cones: Cones, slack: Floats, change: Floats, inside: float, outside: float, bisections: int
) -> tuple[float, float]:
    """Narrows two positive steps between which `slack + step * change` leaves the cones."""
    for _ in range(bisections):
        middle = math.sqrt(inside * outside)
        if barrier.value(cones, slack + middle * change) < math.inf:
            inside = middle
        else:
            outside = middle
    return inside, outside
