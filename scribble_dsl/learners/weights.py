"""Exponential weights, for the learners that keep one on each vertex."""

import math

from scribble_dsl.arrays import Floats
from scribble_dsl.compiled.jit import kernel
from scribble_dsl.compiled.vectors import assign


@kernel
def exponential_weights(eta: float, losses: Floats, out: Floats) -> None:
    """out is proportional to exp(-eta * losses), and sums to 1. It may be `losses` itself."""
    least, mass = math.inf, 0.0
    for i in range(len(losses)):
        least = min(least, losses[i])
    for i in range(len(losses)):
        out[i] = math.exp(eta * (least - losses[i]))
        mass += out[i]
    assign(out, 1 / mass, out)
