"""Newton's method on `rate * linear . z + barrier(z)`: single damped steps, and the argmin."""

import math
from typing import Any, NamedTuple

import numpy as np

from scribble_dsl.arrays import Floats
from scribble_dsl.compiled.jit import entry, kernel
from scribble_dsl.compiled.vectors import assign, clear, combine, dot
from scribble_dsl.cones import product
from scribble_dsl.cones.layout import Cones
from scribble_dsl.geometry import frame as algebra

_HALVINGS = 40


class Iterate(NamedTuple):
    """A point inside the set, the factor that was last made, and room to work in."""

    cones: Cones
    frame: Any
    z: Floats
    image: Floats
    by_slack: Floats  # the barrier's gradient in the slacks
    root: Floats  # R, where the factor was made
    gradient: Floats
    step: Floats
    step_image: Floats
    trial: Floats
    trial_image: Floats

    @property
    def point(self) -> Floats:
        return self.image[len(self.by_slack) :]

    def pull(self, cost: Floats) -> Floats:
        """`cost . x`, over the leading columns, as a linear term in z."""
        slacks = len(self.by_slack)
        if hasattr(self.frame, "maps"):
            return cost @ self.frame.maps[slacks : slacks + len(cost)]
        return np.pad(cost, (0, len(self.z) - len(cost)))

    def blank_directions(self, count: int) -> algebra.Directions:
        sizes = len(self.cones.root_starts) - 1, len(self.z), len(self.z), len(self.image)
        return algebra.Directions(*(np.zeros((count, size)) for size in sizes))


def start(cones: Cones, frame: Any) -> Iterate:
    """An iterate at z = 0. It needs a `refactor` before it steps."""
    image, size, slacks = frame.origin, frame.size, len(cones.weights)
    return Iterate(
        cones,
        frame,
        z=np.zeros(size),
        image=image.copy(),
        by_slack=np.zeros(slacks),
        root=np.zeros(len(cones.root_columns)),
        gradient=np.zeros(size),
        step=np.zeros(size),
        step_image=np.zeros_like(image),
        trial=np.zeros(size),
        trial_image=np.zeros_like(image),
    )


def factored(cones: Cones, frame: Any) -> Iterate:
    """An iterate at z = 0, with its first factor made."""
    at = start(cones, frame)
    minimize(at, np.zeros(frame.size), 0.0, 0)  # in no steps
    return at


@kernel
def refactor(at: Iterate) -> None:
    product.gradient(at.cones, at.image, at.by_slack)
    product.root(at.cones, at.image, at.root)
    algebra.factorize(at.frame, at.cones, at.image, at.root)


@kernel
def aim(at: Iterate, rate: float, linear: Floats) -> bool:
    """Sets `at.step` to the Newton step under the present factor. False if it cannot be found."""
    assign(at.gradient, rate, linear)
    algebra.add_gradient(at.frame, at.image, at.by_slack, at.gradient)
    found: bool = algebra.solve(at.frame, at.z, at.gradient, at.step)
    clear(at.step_image)
    algebra.add_image(at.frame, at.step, at.step_image)
    return found


@kernel
def newton_decrement(at: Iterate, rate: float, linear: Floats) -> float:
    """Aims, and returns the step's local norm."""
    found = aim(at, rate, linear)
    norm = algebra.local_norm(at.frame, at.cones, at.root, at.step, at.step_image)
    return norm if found else math.inf


@kernel
def advance(at: Iterate, length: float) -> float:
    """Goes `length` along the step, or as many halves less as keeps it inside. Returns how far."""
    for _ in range(_HALVINGS):
        combine(at.trial, at.z, length, at.step)
        assign(at.trial_image, 1.0, at.frame.origin)
        algebra.add_image(at.frame, at.trial, at.trial_image)
        if product.inside(at.cones, at.trial_image):
            assign(at.z, 1.0, at.trial)
            assign(at.image, 1.0, at.trial_image)
            product.gradient(at.cones, at.image, at.by_slack)
            return length
        length /= 2
    return 0.0


@kernel
def argmin(at: Iterate, rate: float, linear: Floats, tolerance: float, steps: int) -> float:
    """Steps until the Newton decrement is within `tolerance`, and returns the last decrement.

    The factor has to be fresh on entry, and is fresh on return.
    """
    decrement = newton_decrement(at, rate, linear)
    for _ in range(steps):
        if not tolerance < decrement < math.inf:
            break
        length = 1.0 if decrement < 0.5 else _search(at, rate * dot(linear, at.step), decrement)
        if advance(at, length) == 0:
            break
        refactor(at)
        decrement = newton_decrement(at, rate, linear)
    return decrement


@kernel
def _search(at: Iterate, linear_slope: float, decrement: float) -> float:
    """Backtracks while that lowers the objective, down to the damped length that self-concordance
    proves to be good. Stopping at the first good length would hug a curved boundary."""
    cones, damped = at.cones, 1 / (1 + decrement)
    best, lowest = damped, algebra.value(at.frame, cones, at.image)
    length = 1.0
    while length > damped:
        combine(at.trial_image, at.image, length, at.step_image)
        if product.inside(cones, at.trial_image):
            objective = algebra.value(at.frame, cones, at.trial_image) + length * linear_slope
            if objective < lowest:
                best, lowest = length, objective
            elif best > damped:
                break
        length *= 0.7
    return best


@entry
def minimize(at: Iterate, linear: Floats, tolerance: float, steps: int) -> float:
    refactor(at)
    return argmin(at, 1.0, linear, tolerance, steps)
