"""Losses in unknown units, with an offset and the odd wild value, made fit to learn from."""

from typing import Any

import numpy as np

from scribble_dsl.compiled.jit import inline

_SLOWEST_LEVEL = 0.03  # the running level weighs the newest loss at least this much
_WIDENING = 2.0
_ROUNDING = 1e-13  # of the loss: a smaller residual is none

GAUGE = np.dtype(
    [
        ("seen", np.int64),
        ("level", np.float64),
        ("other", np.float64),  # the second loss, until the third comes
        ("unit", np.float64),  # the first residual that was not zero
        ("largest", np.float64),  # of the residuals since, after clipping
        ("widening", np.float64),
    ]
)


@inline
def residual(gauge: Any, loss: float) -> float:
    """The loss less the level of those before it, clipped, in units of the first such residual.

    Subtracting a level that was fixed before the play leaves the estimate unbiased. Clipping does
    not, but each clip at least doubles the limit, so losses with a finite range are clipped only
    a logarithmic number of times, and one wild loss does no more than double it.
    """
    gauge.seen += 1
    if gauge.seen <= 3:
        _calibrate(gauge, loss)
        return 0.0
    excess = loss - gauge.level
    size, limit = abs(excess), gauge.widening * gauge.largest
    if size <= _ROUNDING * abs(loss):
        return 0.0
    if 0 < limit < size:
        excess, size = np.copysign(limit, excess), limit
        gauge.widening *= gauge.widening  # clips in a row mean that the scale has changed
    else:
        gauge.widening = _WIDENING
    gauge.largest = max(gauge.largest, size)
    gauge.unit = gauge.unit or size
    gauge.level += max(1 / gauge.seen, _SLOWEST_LEVEL) * excess
    return excess / gauge.unit


@inline
def _calibrate(gauge: Any, loss: float) -> None:
    """The first three losses set the level and the limit, which no one of them can spoil."""
    if gauge.seen == 1:
        gauge.level = loss
    elif gauge.seen == 2:
        gauge.other = loss
    else:
        low, high = min(gauge.level, gauge.other), max(gauge.level, gauge.other)
        gauge.level = max(low, min(high, loss))
        nearest = min(gauge.level - min(low, loss), max(high, loss) - gauge.level)
        gauge.largest = nearest if nearest > _ROUNDING * abs(gauge.level) else 0.0
        gauge.widening = _WIDENING
