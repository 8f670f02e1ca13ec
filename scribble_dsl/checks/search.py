"""The search for a counterexample to a user's barrier.

It follows central paths to every face and to some edges and vertices, shoots chains of rays, and
then climbs from the points at which an inequality came nearest to failing.
"""

import math
from collections.abc import Callable, Iterable
from operator import attrgetter

import numpy as np

from scribble_dsl.arrays import Floats
from scribble_dsl.checks import jets
from scribble_dsl.checks.domain import Domain, Ray, Spot
from scribble_dsl.checks.findings import NO_BLOWUP, NOT_CONVEX, NOT_SELF_CONCORDANT
from scribble_dsl.checks.probe import Probe, probe
from scribble_dsl.checks.witnesses import Evidence, allowance, falls

_PATHS = 10  # toward edges, and as many toward random extreme points
_CHAINS, _CHAIN_LENGTH = 8, 4
_CLIMB = 20  # steps
_MOST_FACES = 60
_WORK = 6000  # instructions times dimensions, above which a formula gets a shorter search
_SCAN = np.linspace(0, 1, 200)
_DEEP = 1e-4  # of a ray's length: so near its end, only the face that it meets matters
_RUNAWAY = 1e4  # with no theta claimed, so many times the barrier's size at the start is too much
_SETTLED = 1.002  # a climb that raises the ratio by less than this factor has reached the top


class Search:
    def __init__(
        self, domain: Domain, evidence: Evidence, rng: np.random.Generator, effort: float
    ) -> None:
        self._domain, self._evidence, self._rng = domain, evidence, rng
        self._leading, self._formula = domain.leading, evidence.formula
        work = len(self._formula.code.instructions) * domain.dimension
        self._effort = effort * min(1.0, _WORK / max(work, 1))
        self._probes: list[Probe] = []

    def run(self) -> None:
        domain, evidence = self._domain, self._evidence
        if not domain.dimension:
            return self._confirm(domain.start, np.zeros(self._leading))
        first = self._examine(domain.start)
        if first and evidence.theta_limit == math.inf:
            evidence.theta_limit = _RUNAWAY * max(1.0, first.theta, first.total_curvature)
        for cost in self._costs():
            self._descend(cost)
        for _ in range(self._share(_CHAINS)):
            self._chain()
        if not self._probes:
            return
        for flat in sorted(self._probes, key=attrgetter("least_curvature"))[: self._share(3)]:
            self._shoot_both_ways(flat)
        self._climb_all()
        self._weigh(max(self._probes, key=attrgetter("theta")), always=True)

    def settled_ratio(self) -> float | None:
        """The greatest |D3R| / (2 D2R^1.5), or None if climbing keeps raising it."""
        if not self._probes:
            return None
        top = max(self._probes, key=_sure_ratio)
        for _ in range(3):
            last, top = top, self._climb(top, _sure_ratio, 2 * _CLIMB)
            if top.ratio <= _SETTLED * last.ratio and top.least_curvature > 1e-9:
                self._weigh(top, always=True)
                return top.ratio
        return None

    def _share(self, count: int) -> int:
        return math.ceil(count * self._effort)

    def _costs(self) -> Iterable[Floats]:
        """Least on one face each, then where a few faces meet, then at random extreme points."""
        rows, rng, axes = self._domain.rows, self._rng, self._domain.start.axes
        count, leading = rows.shape[0], self._leading
        for row in rng.permutation(count)[: self._share(_MOST_FACES)]:
            yield rows[[row]].toarray()[0]
        for _ in range(self._share(_PATHS) if count > 2 else 0):
            size = rng.integers(2, max(2, min(count - 1, self._domain.dimension)) + 1)
            chosen = rows[rng.choice(count, size, replace=False)].toarray()
            yield 1 / (np.linalg.norm(chosen @ axes, axis=1) + 1e-100) @ chosen
        for _ in range(self._share(_PATHS)):
            cost = np.zeros(len(axes))
            cost[:leading] = np.linalg.lstsq(axes[:leading].T, rng.normal(size=axes.shape[1]))[0]
            yield cost

    def _descend(self, cost: Floats) -> None:
        """Examines a path's end and two points on the way."""
        points = list(self._domain.path(cost))
        if not points:
            return
        self._evidence.counts["paths"] += 1
        indices = {0, int(self._rng.integers(len(points))), len(points) - 1}
        for index in indices:
            self._visit(points[index])

    def _chain(self) -> None:
        """Random rays, each from a point of the last one."""
        spot: Spot | None = self._domain.start
        for _ in range(_CHAIN_LENGTH):
            if spot is None:
                return
            ray = self._shoot(spot, self._random_move(spot))
            # Mostly a shallow point, which leaves digits for the next ray.
            index = int(len(ray.points) * self._rng.random() ** 2)
            if spot := self._domain.spot(ray.points[index] + self._slide()):
                self._examine(spot)

    def _slide(self) -> Floats:
        """A move along the lines that K contains."""
        lines = self._domain.lines
        return lines @ self._rng.normal(size=lines.shape[1]) * 10 ** self._rng.uniform(-1, 4)

    def _random_move(self, spot: Spot) -> Floats:
        mixture = self._rng.normal(size=spot.axes.shape[1])
        return spot.axes @ mixture / np.linalg.norm(mixture)

    def _climb_all(self) -> None:
        """Near any face the ratio is almost 1, which would hide a rise further in."""
        steps, shallow = self._share(_CLIMB), self._probes[0].spot.noise * 1e3
        inner = [found for found in self._probes if found.spot.noise <= shallow]
        self._climb(self._probes[0], _sure_ratio, steps)
        for score in (_sure_ratio, attrgetter("theta"), _flatness):
            self._climb(max(inner or self._probes, key=score), score, steps)
        self._climb(max(self._probes, key=_sure_ratio), _sure_ratio, steps)
        self._shoot_both_ways(max(self._probes, key=_flatness))

    def _climb(self, top: Probe, score: Callable[[Probe], float], steps: int) -> Probe:
        """Steps within the Dikin ellipsoid, which stay inside at any depth."""
        reach = 0.7
        for _ in range(steps):
            random = self._random_move(top.spot)
            moves = [top.sharpest, top.flattest, random, random]
            move = moves[self._rng.integers(len(moves))] * self._rng.choice([-1, 1])
            found = self._visit(top.spot.point + reach * move)
            if found and score(found) > score(top):
                top, reach = found, min(2 * reach, 0.9)
            else:
                reach *= 0.75
        return top

    def _visit(self, point: Floats) -> Probe | None:
        spot = self._domain.spot(point)
        return self._examine(spot) if spot else None

    def _examine(self, spot: Spot) -> Probe | None:
        self._evidence.counts["points"] += 1
        found = probe(self._formula, spot, self._leading, self._rng)
        if found:
            self._probes.append(found)
            self._weigh(found)
        elif self._evidence.is_open(NOT_CONVEX):
            self._confirm(spot, self._random_move(spot))
        return found

    def _weigh(self, found: Probe, always: bool = False) -> None:
        """Has mpmath confirm what the floats suspect, or `always` the ratio and theta."""
        evidence, spot = self._evidence, found.spot
        slack = 1 + allowance(spot.noise)
        if found.least_curvature < 0 and evidence.is_open(NOT_CONVEX):
            self._confirm(spot, found.flattest)
        if always or (found.ratio > slack and evidence.is_open(NOT_SELF_CONCORDANT)):
            self._confirm(spot, found.sharpest)
        # Theta is confirmed once it beats the record by a tenth, or passes the limit.
        record = min(1.1 * evidence.theta_seen, max(evidence.theta_limit, evidence.theta_seen))
        if always or found.theta > record * slack:
            self._confirm(spot, found.steepest)

    def _confirm(self, spot: Spot, move: Floats) -> None:
        self._evidence.weigh(spot.point[: self._leading], move[: self._leading], spot.noise)

    def _shoot_both_ways(self, found: Probe) -> None:
        for sign in (1, -1):
            self._shoot(found.spot, sign * found.flattest)

    def _shoot(self, spot: Spot, move: Floats) -> Ray:
        ray = self._domain.ray(spot, move)
        self._evidence.counts["rays"] += 1
        self._scan(spot, ray)
        if ray.length == math.inf:
            self._visit(ray.points[-1])
        elif self._evidence.is_open(NO_BLOWUP):
            self._weigh_end(ray)
        return ray

    def _scan(self, spot: Spot, ray: Ray) -> None:
        """Many points of the ray in its own direction only, which is cheap."""
        evidence, direction = self._evidence, ray.direction
        steps = np.union1d(_SCAN * ray.steps[0], ray.steps)
        points = spot.point[: self._leading, None] + direction[:, None] * steps
        value, slope, curvature, third = jets.along(self._formula, points, direction[:, None])
        with np.errstate(all="ignore"):
            ratio = np.abs(third) / (2 * curvature**1.5)
            drops = falls(slope[:-1], slope[1:])
        suspects = {NOT_CONVEX: ~np.isfinite(value) | (curvature < 0)}
        suspects[NOT_SELF_CONCORDANT] = ratio > 1 + 10 * allowance(spot.noise)
        for kind, flags in suspects.items():
            if flags.any() and evidence.is_open(kind):
                index = flags.argmax() if kind == NOT_CONVEX else np.nanargmax(ratio)
                self._visit(_lifted(spot, ray, steps[index]))
        if drops.any() and evidence.is_open(NOT_CONVEX):
            before, after = points.T[drops.argmax() :][:2]
            evidence.weigh_chord(before, after, direction)

    def _weigh_end(self, ray: Ray) -> None:
        point, left = ray.points[-1][: self._leading], ray.length - ray.steps[-1]
        curvature = jets.along(self._formula, point[:, None], ray.direction[:, None])[2, 0]
        if left**2 * curvature < 1 - allowance(ray.noise):
            is_deep = left < _DEEP * ray.length
            self._evidence.weigh_boundary(point, ray.direction * left, ray.noise, is_deep)


def _lifted(spot: Spot, ray: Ray, step: float) -> Floats:
    """The ray's point at this step, with lifts between those of its neighbours."""
    steps, points = np.append(0.0, ray.steps), np.array([spot.point, *ray.points])
    return np.array([np.interp(step, steps, column) for column in points.T])


def _sure_ratio(found: Probe) -> float:
    """The ratio, less what rounding may have added to it."""
    return found.ratio / (1 + allowance(found.spot.noise))


def _flatness(found: Probe) -> float:
    return -found.least_curvature
