"""A user's barrier at one point: the directions in which each inequality is hardest pressed."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from scribble_dsl.arrays import Floats
from scribble_dsl.checks import jets
from scribble_dsl.checks.domain import Spot
from scribble_dsl.cones.tape import Tape

_MOST_AXES = 48  # beyond this, the gradient's direction and random others stand for them all
_STARTS = 4
_ITERATIONS = 6
_FLAT = 1e-14  # of the greatest curvature: what rounding leaves of none


@dataclass(frozen=True)
class Probe:
    """Each direction is a combination of the spot's axes, of length 1."""

    spot: Spot
    least_curvature: float  # beside the derived barrier's
    total_curvature: float
    theta: float  # g' H^-1 g
    ratio: float  # |D3R[h,h,h]| / (2 D2R[h,h]^1.5)
    flattest: Floats
    steepest: Floats  # attains theta
    sharpest: Floats  # attains the ratio


def probe(formula: Tape, spot: Spot, leading: int, rng: np.random.Generator) -> Probe | None:
    """None where floats cannot give the derivatives."""
    point, axes = spot.point[:leading, None], spot.axes
    if axes.shape[1] > _MOST_AXES:
        mixtures = rng.normal(size=(axes.shape[1], _MOST_AXES))
        mixtures[:, 0] = np.nan_to_num(jets.along(formula, point, axes[:leading])[1])
        axes = axes @ np.linalg.qr(mixtures)[0]

    def derivatives(combinations: Floats) -> Floats:
        return jets.along(formula, point, axes[:leading] @ combinations)

    # H[i, j] = (D2R[e_i + e_j] - D2R[e_i] - D2R[e_j]) / 2, and the diagonal comes as D2R[2 e_i].
    unit = np.eye(axes.shape[1])
    i, j = np.tril_indices(len(unit))
    found = derivatives(unit[:, i] + unit[:, j])
    if not (np.abs(found) < 1e150).all():
        return None
    gradient, diagonal = found[1, i == j] / 2, found[2, i == j] / 4
    hessian = np.zeros_like(unit)
    hessian[i, j] = (found[2] - diagonal[i] - diagonal[j]) / 2
    curvatures, principal = np.linalg.eigh(hessian)
    whitening = principal / np.sqrt(np.abs(curvatures) + _FLAT * np.abs(curvatures).max() + 1e-60)
    slopes = gradient @ whitening

    def cubic(directions: Floats) -> Floats:
        return np.nan_to_num(derivatives(whitening @ directions)[3])

    def move(direction: Floats) -> Floats:
        return axes @ _normalised(whitening @ direction)

    starts = _normalised(np.column_stack([slopes, unit, rng.normal(size=unit.shape)]))
    sharpest, third = _power_iteration(cubic, starts)
    return Probe(
        spot,
        least_curvature=float(curvatures[0]),
        total_curvature=float(curvatures.sum()),
        theta=float(slopes @ slopes),
        ratio=third / 2,
        flattest=axes @ principal[:, 0],
        steepest=move(slopes),
        sharpest=move(sharpest),
    )


def _power_iteration(cubic: Callable[[Floats], Floats], starts: Floats) -> tuple[Floats, float]:
    """The unit vector at which a cubic form T is greatest in size, and that size.

    Its gradient comes from T(h + e) - T(h - e) = 6 T[h, h, e] + 2 T(e).
    """
    size = len(starts)
    unit = np.eye(size)
    on_axes, values = np.split(cubic(np.hstack([unit, starts])), [size])
    chosen = np.argsort(-np.abs(values))[:_STARTS]
    current = starts[:, chosen] * np.where(values[chosen] < 0, -1, 1)
    best, greatest = current[:, 0], abs(values[chosen[0]])
    offsets = np.hstack([unit, -unit, np.zeros((size, 1))])
    for _ in range(_ITERATIONS if size > 1 else 0):
        around = cubic((current[:, None] + offsets[:, :, None]).reshape(size, -1))
        ahead, behind, (values,) = np.split(around.reshape(2 * size + 1, -1), [size, 2 * size])
        if values.max() > greatest:
            best, greatest = current[:, values.argmax()], values.max()
        # The shift damps the swing of a plain power iteration.
        slope = (ahead - behind - 2 * on_axes[:, None]) / 6
        current, last = _normalised(slope + np.abs(values) / 4 * current), current
        if np.abs(current - last).max() < 1e-3:
            break
    return best, float(greatest)


def _normalised(columns: Floats) -> Floats:
    return columns / (np.hypot.reduce(np.abs(columns), axis=0) + 1e-300)
