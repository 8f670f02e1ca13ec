"""The dense frame for a user's barrier, whose derivatives come from a tape.

The set's own cones still say what is inside, so that no play depends on the user's formula being
right. They also centre any columns that the formula does not name, with a vanishing weight.
"""

from typing import NamedTuple

from scribble_dsl.arrays import Floats, Integers
from scribble_dsl.compiled import lapack
from scribble_dsl.compiled.random import Stream, fill_signs
from scribble_dsl.compiled.vectors import accumulate, assign, clear, dot
from scribble_dsl.cones import product, tape
from scribble_dsl.cones.layout import Cones
from scribble_dsl.geometry import dense
from scribble_dsl.geometry import frame as algebra
from scribble_dsl.geometry.frame import Directions


class OwnFrame(NamedTuple):
    origin: Floats  # these five as in a DenseFrame
    maps: Floats
    hidden: int
    scaled: Floats
    factor: Floats
    code: tape.Code  # gives the value, the gradient, then the Hessian's entries
    cells: Integers  # the row and column of each of those entries
    curved: Floats  # room for the Hessian times the named columns' maps
    first: int  # where the columns start in the image
    derived_weight: float

    @property
    def size(self) -> int:
        return len(self.factor)

    @property
    def best_batch(self) -> int:
        return dense.BATCH


algebra.add_image.register(OwnFrame)(dense.add_image)
algebra.solve.register(OwnFrame)(dense.solve)


@algebra.value.register(OwnFrame)
def _value(frame: OwnFrame, cones: Cones, image: Floats) -> float:
    tape.run(frame.code, image[frame.first : frame.first + len(frame.curved)])
    derived = frame.derived_weight * product.value(cones, image)
    return frame.code.values[frame.code.outputs[0]] + derived


@algebra.add_gradient.register(OwnFrame)
def _add_gradient(frame: OwnFrame, image: Floats, by_slack: Floats, out: Floats) -> None:
    code, named = frame.code, len(frame.curved)
    tape.run(code, image[frame.first : frame.first + named])
    for i in range(frame.first):
        accumulate(out, frame.derived_weight * by_slack[i], frame.maps[i])
    for j in range(named):
        accumulate(out, code.values[code.outputs[1 + j]], frame.maps[frame.first + j])


@algebra.factorize.register(OwnFrame)
def _factorize(frame: OwnFrame, cones: Cones, image: Floats, root: Floats) -> None:
    code, named, factor = frame.code, len(frame.curved), frame.factor
    tape.run(code, image[frame.first : frame.first + named])
    for j in range(named):
        clear(frame.curved[j])
    for k in range(len(frame.cells)):
        entry = code.values[code.outputs[1 + named + k]]
        accumulate(
            frame.curved[frame.cells[k, 0]], entry, frame.maps[frame.first + frame.cells[k, 1]]
        )

    dense.scale(frame, cones, root)
    lapack.gram(frame.scaled, factor)
    for row in range(len(factor)):
        assign(factor[row], frame.derived_weight, factor[row])
        for j in range(named):
            accumulate(factor[row], frame.maps[frame.first + j, row], frame.curved[j])
    if not (lapack.cholesky(factor) and 0 < factor[-1, -1] < 1e300):
        dense.factor_scaled(frame)  # any factor keeps the estimates unbiased


@algebra.local_norm.register(OwnFrame)
def _local_norm(frame: OwnFrame, cones: Cones, root: Floats, step: Floats, change: Floats) -> float:
    squares = 0.0
    for j in range(len(step)):
        squares += dot(step[j:], frame.factor[j:, j]) ** 2
    return squares**0.5


@algebra.sample.register(OwnFrame)
def _sample(frame: OwnFrame, stream: Stream, count: int, out: Directions) -> None:
    for row in range(count):
        fill_signs(stream, out.steps[row])
    dense.unwhiten(frame, count, out)
