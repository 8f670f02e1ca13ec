"""What a self-concordant barrier has to satisfy at a point, and the failures where it does not.

Each inequality is the exact integral of the defining one over a finite step, so a difference has
no truncation error, and only rounding needs an allowance. A NaN fails every one of them.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from scribble_dsl.arrays import Floats
from scribble_dsl.checks.lines import Line, Site

NOT_CONVEX = "not_convex"
NOT_SELF_CONCORDANT = "not_self_concordant"
THETA_TOO_SMALL = "theta_too_small"
NO_BLOWUP = "no_blowup"

_STEP = 2e-3  # in the local norm. It pins D2R to 4/3 of this fraction.
_TOLERANCE = 1e-5
_NOISE_FACTOR = 10.0
_VANISHING = 0.1  # a boundary this near in the local norm is one at which the barrier stays finite


@dataclass(frozen=True)
class Failure:
    """A counterexample. The point and the direction h are in the played variables."""

    kind: str
    point: Floats
    direction: Floats
    reason: str  # the inequality, with both its sides

    def __str__(self) -> str:
        return f"{self.kind}: {self.reason}"


def at_site(site: Site, theta: float) -> Iterator[Failure]:
    if not site.theta <= theta * (1 + _allowance(site)):
        reason = f"DR[h]^2 / D2R[h,h] is {site.theta:.6g}, above theta = {theta:g}"
        yield _failure(THETA_TOO_SMALL, site, site.steepest(), reason)


def along_line(line: Line) -> Iterator[Failure]:
    checks = [_boundary_is_far]
    if line.boundary > _STEP:
        checks += [_hessian_changes_slowly, _value_follows_derivatives]
    for check in checks:
        if fault := check(line):
            yield _failure(fault[0], line.site, line.direction, fault[1])


def _boundary_is_far(line: Line) -> tuple[str, str] | None:
    """The Dikin ellipsoid lies in the set."""
    if line.boundary >= 1 - _allowance(line.site):
        return None
    kind = NO_BLOWUP if line.boundary < _VANISHING else NOT_SELF_CONCORDANT
    return kind, f"the boundary lies at local distance {line.boundary:.6g}, below 1"


def _hessian_changes_slowly(line: Line) -> tuple[str, str] | None:
    """|D3R[h,h,h]| <= 2 D2R[h,h]^1.5 says that D2R[h,h]^-0.5 has a slope of at most 1."""
    norm = line.norm(_STEP)
    rate = abs(1 / norm - 1) / _STEP if norm else math.inf
    if rate <= 1 + _allowance(line.site) + line.site.rounding / _STEP:
        return None
    return NOT_SELF_CONCORDANT, f"|D3R[h,h,h]| / D2R[h,h]^1.5 reaches {2 * rate:.6g}, above 2"


def _value_follows_derivatives(line: Line) -> tuple[str, str] | None:
    """t - log(1 + t) <= R(x + t h) - R(x) - t DR[h] <= -t - log(1 - t).

    A gradient or a Hessian that is not the value's own breaks this too.
    """
    site = line.site
    rise = line.value(_STEP) - site.value - _STEP * line.slope
    least, most = _STEP - math.log1p(_STEP), -_STEP - math.log1p(-_STEP)
    allowed = site.rounding + most * _allowance(site)
    if least - allowed <= rise <= most + allowed:
        return None
    return NOT_CONVEX if rise < -allowed else NOT_SELF_CONCORDANT, (
        f"at local distance {_STEP:g} the value is {rise:.6g} above its tangent, where the "
        f"gradient and the Hessian allow {least:.6g} to {most:.6g}"
    )


def _allowance(site: Site) -> float:
    """The fraction by which a side of an inequality may be off."""
    return _TOLERANCE + _NOISE_FACTOR * site.noise


def _failure(kind: str, site: Site, direction: Floats, reason: str) -> Failure:
    played = site.program.played
    return Failure(kind, site.point[:played].copy(), direction[:played].copy(), reason)
