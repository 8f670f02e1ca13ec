"""The evidence against a user's barrier. Floats only raise a suspicion: mpmath decides."""

import math
from collections import Counter
from typing import Any

import mpmath
import numpy as np

from scribble_dsl.arrays import Floats
from scribble_dsl.checks import jets
from scribble_dsl.checks.findings import (
    NO_BLOWUP,
    NOT_CONVEX,
    NOT_SELF_CONCORDANT,
    THETA_TOO_SMALL,
    Failure,
)
from scribble_dsl.cones.tape import Tape

_TOLERANCE = 1e-7
_NOISE_FACTOR = 10.0
_MOST_NOISE = 0.01
_LEAST_CURVATURE = 1e-24  # beside the derived barrier's: what a rounded direction can make of none
_VANISHING = 0.1  # a local distance that falls like this power of the distance tends to zero


class Evidence:
    """The failures confirmed so far, and the largest theta.

    Each `noise` is how far rounding may have moved K's boundary, in the local norm.
    """

    def __init__(self, formula: Tape, claimed: float | None) -> None:
        self.formula, self._claimed = formula, claimed
        self.theta_limit = math.inf if claimed is None else claimed
        self.theta_seen = 0.0
        self.counts = Counter[str]()
        self._found: dict[str, Failure] = {}
        self._overreach: Failure | None = None

    @property
    def failures(self) -> list[Failure]:
        """A Dikin ellipsoid that leaves K refutes blow-up or self-concordance. Unless the latter
        is refuted anyway, it counts against the former."""
        if self._overreach and not {NO_BLOWUP, NOT_SELF_CONCORDANT} & set(self._found):
            return [*self._found.values(), self._overreach]
        return list(self._found.values())

    def is_open(self, kind: str) -> bool:
        """Whether no failure of this kind has been found yet."""
        return kind not in self._found

    def weigh(self, point: Floats, direction: Floats, noise: float) -> None:
        """Holds the three inequalities against a point, and a direction of derived local norm 1."""
        if (noise := noise + jets.uncertainty(self.formula, point)) > _MOST_NOISE:
            return
        value, slope, curvature, third = self._precisely(point, direction)

        def refute(kind: str, reason: str, left: Any, right: Any) -> None:
            self._found.setdefault(kind, _failure(kind, point, direction, reason, left, right))

        if not mpmath.isfinite(value + slope + curvature + third):
            reason = "the function is undefined or infinite at this point inside the set"
            return refute(NOT_CONVEX, reason, math.inf, math.inf)
        least, slack = _LEAST_CURVATURE + noise**2, 1 + allowance(noise)
        if curvature < -least:
            return refute(NOT_CONVEX, "D2R[h,h] = {right} is below {left}", 0, curvature)
        curvature = max(curvature, 0)
        ratio, theta = abs(third) / (2 * (curvature + least) ** 1.5), slope**2 / (curvature + least)
        self.theta_seen = max(self.theta_seen, float(theta))
        if ratio > slack:
            reason = "|D3R[h,h,h]| = {left} is above 2 D2R[h,h]^1.5 = {right}"
            refute(NOT_SELF_CONCORDANT, reason, abs(third), 2 * curvature**1.5)
        if theta > self.theta_limit * slack:
            reason = "|DR[h]| = {left} is above sqrt(theta D2R[h,h]) = {right}"
            even = "even " if self._claimed is None else ""
            reason += f", {even}for theta = {self.theta_limit:g}"
            refute(THETA_TOO_SMALL, reason, abs(slope), mpmath.sqrt(self.theta_limit * curvature))

    def weigh_chord(self, first: Floats, second: Floats, direction: Floats) -> None:
        """A convex function's slope never falls. It does across a pole inside the set."""
        before, after = (self._precisely(point, direction)[1] for point in (first, second))
        noise = max(jets.uncertainty(self.formula, point) for point in (first, second))
        if noise < _MOST_NOISE and falls(before, after):
            step = np.linalg.norm(second - first) / np.linalg.norm(direction)
            reason = f"DR[h] falls from {{left}} at x to {{right}} at x + {step:.9g} h"
            failure = _failure(NOT_CONVEX, first, direction, reason, before, after)
            self._found.setdefault(NOT_CONVEX, failure)

    def weigh_boundary(self, point: Floats, direction: Floats, noise: float, is_deep: bool) -> None:
        """A barrier's Dikin ellipsoid lies in K, whose boundary is no further than x + h."""
        if (noise := noise + jets.uncertainty(self.formula, point)) > _MOST_NOISE:
            return
        _, _, curvature, third = self._precisely(point, direction)
        if not 0 <= curvature + _LEAST_CURVATURE < (1 - allowance(noise)) ** 2:
            return
        reason = "the boundary is within x + h, at local distance {right}, which is below {left}"
        distance = mpmath.sqrt(max(curvature, 0))
        failure = _failure(NO_BLOWUP, point, direction, reason, 1, distance)
        self._overreach = self._overreach or failure
        # The local distance falls like the power 1 - D3R / (2 D2R) of |h|: 0 for any c log(slack).
        if is_deep and third <= 2 * (1 - _VANISHING) * curvature + _LEAST_CURVATURE:
            self._found.setdefault(NO_BLOWUP, failure)

    def _precisely(self, point: Floats, direction: Floats) -> list[Any]:
        return jets.precisely(lambda x: self.formula.exact(x)[0], point, direction)


def falls(before: Any, after: Any) -> Any:
    """Whether a slope drops by far more than rounding could explain. Takes arrays too."""
    return before - after > _TOLERANCE + 0.1 * (abs(before) + abs(after))


def allowance(noise: float) -> float:
    """The fraction by which a side may be off, from the rounding of the user's constants."""
    return _TOLERANCE + _NOISE_FACTOR * noise


def _failure(
    kind: str, point: Floats, direction: Floats, reason: str, left: Any, right: Any
) -> Failure:
    left, right = float(left), float(right)
    reason = reason.format(left=f"{left:.9g}", right=f"{right:.9g}")
    return Failure(kind, point.copy(), direction.copy(), reason, left, right)
