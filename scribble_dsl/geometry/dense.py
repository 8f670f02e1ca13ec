"""The dense frame: equalities are eliminated, and H gets a Cholesky factor L."""

from typing import Any, NamedTuple

from scribble_dsl.arrays import Floats
from scribble_dsl.compiled import lapack
from scribble_dsl.compiled.jit import kernel
from scribble_dsl.compiled.random import Stream, fill_signs
from scribble_dsl.compiled.vectors import accumulate, assign, dot
from scribble_dsl.cones.layout import Cones
from scribble_dsl.geometry import frame as protocol
from scribble_dsl.geometry.frame import Directions


class DenseFrame(NamedTuple):
    origin: Floats
    maps: Floats  # row j is the image of coordinate j
    hidden: int  # so many leading coordinates move auxiliary variables only
    scaled: Floats  # maps R', whose Gram matrix is H
    factor: Floats  # L

    @property
    def size(self) -> int:
        return len(self.maps)

    @property
    def best_batch(self) -> int:
        """How many directions to draw at once."""
        return 64


@protocol.add_image.register(DenseFrame)
def _add_image(frame: DenseFrame, step: Floats, out: Floats) -> None:
    for j in range(len(step)):
        accumulate(out, step[j], frame.maps[j])


@protocol.add_pullback.register(DenseFrame)
def _add_pullback(frame: DenseFrame, by_slack: Floats, out: Floats) -> None:
    for j in range(len(out)):
        out[j] += dot(by_slack, frame.maps[j])


@protocol.factorize.register(DenseFrame)
def _factorize(frame: DenseFrame, cones: Cones, root: Floats) -> None:
    for j in range(len(frame.maps)):
        _apply_root(cones, cones.blocks, root, frame.maps[j], frame.scaled[j])
    inflation = 0.0
    while inflation < 1:
        lapack.gram(frame.scaled, frame.factor)
        for j in range(len(frame.factor)):
            frame.factor[j, j] *= 1 + inflation
        if lapack.cholesky(frame.factor):
            break
        inflation = 1e-14 + 100 * inflation


@kernel
def _apply_root(cones: Cones, blocks: Any, root: Floats, change: Floats, out: Floats) -> None:
    for i in range(cones.rows):
        out[i] = root[i] * change[i]
    if blocks is not None:
        for row in range(cones.rows, len(out)):
            total = 0.0
            for k in range(cones.root_starts[row], cones.root_starts[row + 1]):
                total += root[k] * change[cones.root_columns[k]]
            out[row] = total


@protocol.solve.register(DenseFrame)
def _solve(frame: DenseFrame, z: Floats, gradient: Floats, step: Floats) -> None:
    factor = frame.factor
    for j in range(len(step)):
        step[j] = (-gradient[j] - dot(step[:j], factor[j])) / factor[j, j]
    for j in range(len(step) - 1, -1, -1):
        step[j] /= factor[j, j]
        accumulate(step[:j], -step[j], factor[j])


@protocol.sample.register(DenseFrame)
def _sample(frame: DenseFrame, stream: Stream, count: int, out: Directions) -> None:
    # Signs on the slacks, not on the coordinates: near a vertex each tight slack then changes by
    # the same fraction, which makes the chord as long as it can be.
    for row in range(count):
        fill_signs(stream, out.signs[row])
    lapack.multiply_transposed(out.signs, frame.scaled, out.steps, count)
    lapack.solve_lower(frame.factor, out.steps, count)
    unwhiten(frame, count, out)


@kernel
def unwhiten(frame: DenseFrame, count: int, out: Directions) -> None:
    """Turns each u in `out.steps` into the direction L'^-1 u, whose dual is L u.

    With u zero in the hidden coordinates, L's trailing block alone acts on the played variables,
    and that block is the factor of the marginal barrier's Hessian.
    """
    for row in range(count):
        for j in range(frame.hidden):
            out.steps[row, j] = 0.0
        assign(out.duals[row], 1.0, out.steps[row])
    lapack.times_lower(frame.factor, out.duals, count)
    lapack.solve_upper(frame.factor, out.steps, count)
    lapack.multiply(out.steps, frame.maps, out.images, count)
