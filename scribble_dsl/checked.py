"""Numbers that a user's program hands in, checked."""

import math
import numbers
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from scribble_dsl.arrays import Floats
from scribble_dsl.errors import ModelError


def whole(value: Any, what: str, least: int) -> int:
    if not isinstance(value, numbers.Real) or value % 1 != 0 or value < least:
        raise ValueError(f"{what} has to be a whole number, at least {least}, not {value!r}")
    return int(value) if isinstance(value, numbers.Integral) else int(float(value))


def outcome(value: Any, kind: str, play: int | str) -> float:
    """A loss or a reward."""
    try:
        if math.isfinite(value):
            return float(value)
        shown = "NaN" if math.isnan(value) else "infinite"
    except (TypeError, OverflowError):
        shown = f"{value!r:.60}"
    raise ValueError(f"the {kind} of play {play} is {shown}; it has to be one finite number")


def vector(given: ArrayLike, size: int, what: str) -> Floats:
    try:
        array = np.asarray(given, dtype=float).ravel()
        if len(array) == size and np.isfinite(array).all():
            return array
    except (TypeError, ValueError, OverflowError):
        pass
    raise ModelError(f"{what} has to be {size} finite numbers, one a variable, not {given!r:.80}")
