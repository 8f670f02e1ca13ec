"""A set and its barrier, as seen through one or two linear functions of the variables.

All of it comes from the minimisers x(w) of `R(x) - w * direction . (view @ x)`. Each has the least
R among the points that the view shows in its place. So the shadow of a level set of R is a level
set of that least value, and the shadow of the Dikin ellipsoid at x(w) is its Dikin ellipsoid.
"""

import heapq
import itertools
from collections.abc import Callable

import numpy as np
from scipy.optimize import brentq

from scribble_dsl.arrays import Floats
from scribble_dsl.cones import barrier
from scribble_dsl.geometry import newton
from scribble_dsl.model import Model

_GAP = 1e-5  # between a drawn boundary point and the true one, in Dikin radii at x1
_BEND = 1e-3  # the most that an outline cuts off, as a share of its width
_GROWTH = 8.0  # of w, from one minimiser to the next
_DECREMENT, _STEPS = 1e-6, 100


class Shadow:
    """The image of K under `view`, a matrix with a column for each played variable."""

    def __init__(self, model: Model, view: Floats) -> None:
        self._model, self._view, self._at = model, view, model.arena.iterate()
        self.center = view @ model.center
        self.central_shape = self.shape()
        self._least = self._value()

    def _moves(self) -> Floats:
        """H^-1 view', with H the Hessian at the point last visited."""
        at, played = self._at, self._view.shape[1]

        def newton_step(cost: Floats) -> Floats:
            newton.minimize(at, at.pull(cost), 0.0, 0)
            return at.step_image[len(at.by_slack) :][:played].copy()

        # The step is linear in the cost, so the barrier's own pull cancels.
        sizes = np.abs(self._view) @ self._model.arena.scales[:played]
        return np.column_stack(
            [
                (newton_step(-row / size) - newton_step(row / size)) * size / 2
                for row, size in zip(self._view, sizes, strict=True)
            ]
        )

    def shape(self) -> Floats:
        """S, for which the Dikin ellipsoid at the point last visited casts {u : u' S^-1 u <= 1}."""
        return self._view @ self._moves()

    def rise(self) -> float:
        """R at the point last visited, less R(x1)."""
        return self._value() - self._least

    def furthest(self, direction: Floats) -> Floats:
        """The shadow's boundary point with this outward normal."""
        self._restart()
        weight = 1.0
        while weight * _GAP < self._model.theta:
            weight *= _GROWTH
            self._visit(direction, weight)
        return self._place()

    def at_level(self, direction: Floats, level: float) -> Floats:
        """The point with this outward normal on the level set R = R(x1) + level."""
        return self._seek(direction, lambda: self.rise() - level)

    def part_way(self, direction: Floats, share: float) -> Floats:
        """The minimiser that has gone this share of the way to the boundary."""
        goal = direction @ (self.center + share * (self.furthest(direction) - self.center))
        return self._seek(direction, lambda: float(direction @ self._place() - goal))

    def outline(self, extreme: Callable[[Floats], Floats], most: int) -> Floats:
        """At most so many corners, anticlockwise, of the convex figure whose point with a given
        outward normal is `extreme(normal)`. The side that cuts off most is split first."""
        root = np.linalg.cholesky(self.central_shape)
        whiten = np.linalg.inv(root)

        def corner(normal: Floats) -> Floats:
            return whiten @ (extreme(normal @ whiten) - self.center)

        corners = [corner(np.array([np.cos(a), np.sin(a)])) for a in np.arange(0.1, 6, np.pi / 3)]
        tolerance = _BEND * np.ptp(corners, axis=0).min()
        bulges: list[tuple[float, int, Floats, Floats, Floats]] = []
        order = itertools.count()

        def examine(start: Floats, end: Floats) -> None:
            if (length := np.linalg.norm(end - start)) > tolerance:
                normal = (end - start)[::-1] * [1, -1] / length
                middle = corner(normal)
                depth = float(normal @ (middle - start))
                heapq.heappush(bulges, (-depth, next(order), start, middle, end))

        for start, end in itertools.pairwise([*corners, corners[0]]):
            examine(start, end)
        while bulges and -bulges[0][0] > tolerance and len(corners) + len(bulges) < most:
            *_, start, middle, end = heapq.heappop(bulges)
            corners.append(middle)
            examine(start, middle)
            examine(middle, end)
        points = np.array(corners + [middle for *_, middle, _ in bulges])
        return self.center + points[np.arctan2(points[:, 1], points[:, 0]).argsort()] @ root.T

    def _seek(self, direction: Floats, excess: Callable[[], float]) -> Floats:
        """The minimiser at which `excess`, negative at x1 and growing with w, is zero."""

        def excess_at(weight: float) -> float:
            self._visit(direction, weight)
            return excess()

        self._restart()
        low, high = 0.0, 1.0
        while excess_at(high) < 0:
            if high * _GAP > self._model.theta:  # this level is as good as the boundary
                return self._place()
            low, high = high, high * _GROWTH
        self._visit(direction, brentq(excess_at, low, high, rtol=1e-4))
        return self._place()

    def _visit(self, direction: Floats, weight: float) -> None:
        cost = -weight * direction / np.sqrt(direction @ self.central_shape @ direction)
        newton.minimize(self._at, self._at.pull(cost @ self._view), _DECREMENT, _STEPS)

    def _restart(self) -> None:
        self._at.z[:], self._at.image[:] = 0.0, self._at.frame.origin

    def _place(self) -> Floats:
        return self._view @ self._at.point[: self._view.shape[1]]

    def _value(self) -> float:
        at, own = self._at, self._model.own
        return own.at(at.point)[0] if own else barrier.value(at.cones, at.image[: len(at.by_slack)])
