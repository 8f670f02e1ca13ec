"""Points at which a barrier is hardest pressed: near the boundary, in corners, and far out."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from scribble_dsl.arrays import Floats
from scribble_dsl.checks.lines import Line, Site
from scribble_dsl.geometry import paths
from scribble_dsl.geometry.body import Body

_MOST_NOISE = 1e-3  # where rounding moves a point further in the local norm, nothing is tested
_DEEPEST_STEP = 2.0  # a ray stops short of the boundary by 10^-this of its length, at least
_OPEN_STEP = 30.0  # in the local norm, along a ray that meets no boundary
_PATH_POINTS = 4


@dataclass(frozen=True)
class Sample:
    site: Site
    lines: list[Line]  # through the site: those to test


def chained_rays(body: Body, rng: np.random.Generator, length: int) -> Iterator[Sample]:
    """The chart's origin, then the ends of random rays that each start where the last one stopped.

    The line of arrival runs into the nearest face, along which self-concordance is tight.
    """
    site = Site(body.chart)
    arrival: list[Line] = []
    for remaining in reversed(range(length)):
        ray = site.random_line(rng)
        yield Sample(site, [*arrival, ray])
        if not remaining:
            return
        step = ray.boundary * (1 - 10 ** -rng.uniform(0.3, _DEEPEST_STEP))
        point = site.point + (step if step < np.inf else _OPEN_STEP) * ray.direction
        if not _is_resolved(body, point):
            return
        site = Site(site.chart.whitened(point))
        arrival = [site.line(ray.direction)]


def central_path(body: Body, rng: np.random.Generator) -> Iterator[Sample]:
    """Minimisers of a growing random cost, on a bounded body. They near a vertex, where theta is
    tight."""
    last = body.center
    cost = rng.normal(size=len(last)) / body.scales
    for chart, _ in islice(
        paths.follow(body.chart, cost, np.zeros_like(cost)), 1, _PATH_POINTS + 1
    ):
        if np.array_equal(chart.origin, last) or not _is_resolved(body, chart.origin):
            return
        site = Site(chart)
        yield Sample(site, [site.line(site.point - last), site.random_line(rng)])
        last = site.point


def _is_resolved(body: Body, point: Floats) -> bool:
    return body.program.noise(point, np.abs(point) + body.scales) < _MOST_NOISE
