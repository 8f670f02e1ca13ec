"""The point of K nearest to a target in the played variables, for any K.

It minimises `stiffness |x - target|^2 / 2 + barrier` as the stiffness grows.
"""

import math
from typing import NamedTuple

import numpy as np

from scribble_dsl.arrays import Floats
from scribble_dsl.compiled import lapack
from scribble_dsl.compiled.jit import entry, kernel
from scribble_dsl.compiled.vectors import accumulate, assign, clear, combine, dot
from scribble_dsl.cones import product
from scribble_dsl.cones.layout import Cones
from scribble_dsl.geometry import dense, newton
from scribble_dsl.geometry import frame as algebra
from scribble_dsl.geometry.body import Body

_GROWTH = 30.0
_NEAR = 0.5
_MOST_STEPS = 60  # for each stiffness


class SpringFrame(NamedTuple):
    """A dense frame whose barrier has that quadratic added."""

    origin: Floats  # these five as in a DenseFrame
    maps: Floats
    hidden: int
    scaled: Floats
    factor: Floats
    first: int  # where the columns start in the image
    target: Floats
    stiffness: Floats  # one number
    metric: Floats  # the Hessian in z of |x|^2 / 2

    @property
    def size(self) -> int:
        return len(self.factor)


class Projector(NamedTuple):
    at: newton.Iterate
    coordinates: Floats  # take a move of the played variables to z
    center_gradient: Floats  # in the slacks
    offset: Floats  # of the target from x1
    flat: Floats  # a linear term of zero


def create(body: Body) -> Projector:
    chart, played = body.dense_chart, body.conic.played
    basis, first = chart.basis[:played], len(body.program.offset)
    springs = first, np.zeros(played), np.zeros(1), basis.T @ basis
    at = newton.factored(body.program.cones, SpringFrame(*chart.frame(body.margin), *springs))
    coordinates = np.vstack([np.zeros((chart.hidden, played)), chart.coordinates])
    return Projector(at, coordinates, at.by_slack.copy(), np.zeros(played), np.zeros_like(at.z))


@kernel
def project(projector: Projector, target: Floats, accuracy: float, out: Floats) -> None:
    """Writes all the columns of the point of K nearest to a target in its hull.

    It is off by about `accuracy` times the target's distance, or by the square root of that
    fraction where the answer is about to leave a face.
    """
    at, frame, offset = projector.at, projector.at.frame, projector.offset
    combine(offset, target, -1.0, frame.origin[frame.first :])
    for j in range(len(at.step)):
        at.step[j] = dot(offset, projector.coordinates[j])
    clear(at.step_image)
    algebra.add_image(frame, at.step, at.step_image)
    cones, gradient = at.cones, projector.center_gradient
    reach = product.chord(cones, frame.origin, gradient, at.step_image, 1.0)[0]
    if reach >= 1:
        combine(out, frame.origin[frame.first :], 1.0, at.step_image[frame.first :])
        return

    # From the ray toward the target, as far inside as the target may be outside.
    length = math.sqrt(dot(offset, offset))
    distance = length * max(1 - reach, 1e-9)
    clear(at.z)
    newton.advance(at, reach * max(0.5, 1 - distance / length))
    assign(frame.target, 1.0, target)
    firmness = 1.0
    while True:
        frame.stiffness[0] = firmness / distance**2
        newton.refactor(at)
        is_last = firmness * accuracy >= 1
        tolerance = min(_NEAR, 30 * math.sqrt(accuracy)) if is_last else _NEAR
        newton.argmin(at, 0.0, projector.flat, tolerance, _MOST_STEPS)
        if is_last:
            break
        firmness *= _GROWTH
    assign(out, 1.0, at.image[frame.first :])


@entry
def find_nearest(projector: Projector, target: Floats, accuracy: float, out: Floats) -> None:
    project(projector, target, accuracy, out)


algebra.add_image.register(SpringFrame)(dense.add_image)
algebra.solve.register(SpringFrame)(dense.solve)


@algebra.value.register(SpringFrame)
def _value(frame: SpringFrame, cones: Cones, image: Floats) -> float:
    squares = 0.0
    for j in range(len(frame.target)):
        squares += (image[frame.first + j] - frame.target[j]) ** 2
    return product.value(cones, image) + frame.stiffness[0] * squares / 2


@algebra.add_gradient.register(SpringFrame)
def _add_gradient(frame: SpringFrame, image: Floats, by_slack: Floats, out: Floats) -> None:
    for i in range(frame.first):
        accumulate(out, by_slack[i], frame.maps[i])
    for j in range(len(frame.target)):
        force = frame.stiffness[0] * (image[frame.first + j] - frame.target[j])
        accumulate(out, force, frame.maps[frame.first + j])


@algebra.factorize.register(SpringFrame)
def _factorize(frame: SpringFrame, cones: Cones, image: Floats, root: Floats) -> None:
    dense.scale(frame, cones, root)
    lapack.gram(frame.scaled, frame.factor)
    for j in range(len(frame.factor)):
        accumulate(frame.factor[j], frame.stiffness[0], frame.metric[j])
    if not lapack.cholesky(frame.factor):
        dense.factor_scaled(frame)


@algebra.local_norm.register(SpringFrame)
def _norm(frame: SpringFrame, cones: Cones, root: Floats, step: Floats, change: Floats) -> float:
    move = change[frame.first : frame.first + len(frame.target)]
    return math.sqrt(
        product.local_norm(cones, root, change) ** 2 + frame.stiffness[0] * dot(move, move)
    )
