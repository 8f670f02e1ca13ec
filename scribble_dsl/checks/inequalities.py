"""What a self-concordant barrier has to satisfy at a point, and the failures where it does not.

Each inequality is the exact integral of the defining one over a finite step, so a difference has
no truncation error, and only rounding needs an allowance. A NaN fails every one of them.
"""

import math
from collections.abc import Iterator

from scribble_dsl.arrays import Floats
from scribble_dsl.checks.findings import (
    NO_BLOWUP,
    NOT_CONVEX,
    NOT_SELF_CONCORDANT,
    THETA_TOO_SMALL,
    Failure,
)
from scribble_dsl.checks.lines import Line, Site

Fault = tuple[str, str, float, float]  # a failure's kind, its reason and its two sides

_STEP = 2e-3  # in the local norm. It pins D2R to 4/3 of this fraction.
_TOLERANCE = 1e-5
_NOISE_FACTOR = 10.0
_VANISHING = 0.1  # a boundary this near in the local norm is one at which the barrier stays finite


def at_site(site: Site, theta: float) -> Iterator[Failure]:
    if not site.theta <= theta * (1 + allowance(site)):
        reason = f"DR[h]^2 / D2R[h,h] is {site.theta:.6g}, above theta = {theta:g}"
        yield failure(site, site.steepest(), (THETA_TOO_SMALL, reason, site.theta, theta))


def along_line(line: Line) -> Iterator[Failure]:
    checks = [_boundary_is_far]
    if line.boundary > _STEP:
        checks += [_hessian_changes_slowly, _value_follows_derivatives]
    for check in checks:
        if fault := check(line):
            yield failure(line.site, line.direction, fault)


def _boundary_is_far(line: Line) -> Fault | None:
    """The Dikin ellipsoid lies in the set."""
    if line.boundary >= 1 - allowance(line.site):
        return None
    kind = NO_BLOWUP if line.boundary < _VANISHING else NOT_SELF_CONCORDANT
    reason = f"the boundary lies at local distance {line.boundary:.6g}, below 1"
    return kind, reason, 1.0, line.boundary


def _hessian_changes_slowly(line: Line) -> Fault | None:
    """|D3R[h,h,h]| <= 2 D2R[h,h]^1.5 says that D2R[h,h]^-0.5 has a slope of at most 1."""
    norm = line.norm(_STEP)
    rate = abs(1 / norm - 1) / _STEP if norm else math.inf
    if rate <= 1 + allowance(line.site) + line.site.rounding / _STEP:
        return None
    reason = f"|D3R[h,h,h]| / D2R[h,h]^1.5 reaches {2 * rate:.6g}, above 2"
    return NOT_SELF_CONCORDANT, reason, 2 * rate, 2.0


def _value_follows_derivatives(line: Line) -> Fault | None:
    """t - log(1 + t) <= R(x + t h) - R(x) - t DR[h] <= -t - log(1 - t).

    A gradient or a Hessian that is not the value's own breaks this too.
    """
    site = line.site
    rise = line.value(_STEP) - site.value - _STEP * line.slope
    least, most = _STEP - math.log1p(_STEP), -_STEP - math.log1p(-_STEP)
    allowed = site.rounding + most * allowance(site)
    if least - allowed <= rise <= most + allowed:
        return None
    reason = (
        f"at local distance {_STEP:g} the value is {rise:.6g} above its tangent, where the "
        f"gradient and the Hessian allow {least:.6g} to {most:.6g}"
    )
    left, right = (least, rise) if rise < least else (rise, most)
    return NOT_CONVEX if rise < -allowed else NOT_SELF_CONCORDANT, reason, left, right


def allowance(site: Site) -> float:
    """The fraction by which a side of an inequality may be off."""
    return _TOLERANCE + _NOISE_FACTOR * site.noise


def failure(site: Site, direction: Floats, fault: Fault) -> Failure:
    (kind, reason, left, right), played = fault, site.program.played
    return Failure(kind, site.point[:played].copy(), direction[:played].copy(), reason, left, right)
