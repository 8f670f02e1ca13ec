"""The dense frame: equalities are eliminated, and H gets a Cholesky factor L."""

from typing import Any, NamedTuple

from scribble_dsl.arrays import Floats
from scribble_dsl.compiled import lapack
from scribble_dsl.compiled.jit import inline, kernel
from scribble_dsl.compiled.random import Stream, fill_signs
from scribble_dsl.compiled.vectors import accumulate, assign, clear, dot
from scribble_dsl.cones.layout import Cones
from scribble_dsl.geometry import frame as algebra
from scribble_dsl.geometry.frame import Directions

BATCH = 64


class DenseFrame(NamedTuple):
    origin: Floats
    maps: Floats  # from z to the image
    hidden: int  # so many leading coordinates move auxiliary variables only
    scaled: Floats  # M = R A, with M'M = H
    factor: Floats  # L

    @property
    def size(self) -> int:
        return len(self.factor)

    @property
    def best_batch(self) -> int:
        """How many directions to draw at once."""
        return BATCH


@algebra.add_image.register(DenseFrame)
def add_image(frame: DenseFrame, step: Floats, out: Floats) -> None:
    lapack.add_product(frame.maps, step, out)


@algebra.add_gradient.register(DenseFrame)
def _add_gradient(frame: DenseFrame, image: Floats, by_slack: Floats, out: Floats) -> None:
    lapack.add_transposed_product(frame.maps, by_slack, out)


@kernel
def pull(frame: Any, slacks: int, cost: Floats, out: Floats) -> None:
    """`cost . x`, over the leading columns, as a linear term in z."""
    clear(out)
    lapack.add_transposed_product(frame.maps[slacks:], cost, out)


@algebra.factorize.register(DenseFrame)
def _factorize(frame: DenseFrame, cones: Cones, image: Floats, root: Floats) -> None:
    scale(frame, cones, root)
    factor_scaled(frame)


@kernel
def scale(frame: Any, cones: Cones, root: Floats) -> None:
    """Sets `frame.scaled` to R A."""
    for row in range(len(frame.scaled)):
        out, first = frame.scaled[row], cones.root_starts[row]
        assign(out, root[first], frame.maps[cones.root_columns[first]])
        for k in range(first + 1, cones.root_starts[row + 1]):
            accumulate(out, root[k], frame.maps[cones.root_columns[k]])


@kernel
def factor_scaled(frame: Any) -> None:
    """Factors M'M, with its diagonal inflated as little as makes it definite."""
    inflation = 0.0
    while inflation < 1:
        lapack.gram(frame.scaled, frame.factor)
        for j in range(len(frame.factor)):
            frame.factor[j, j] *= 1 + inflation
        if lapack.cholesky(frame.factor):
            break
        inflation = 1e-14 + 100 * inflation


@algebra.solve.register(DenseFrame)
def solve(frame: DenseFrame, z: Floats, gradient: Floats, step: Floats) -> bool:
    factor = frame.factor
    assign(step, -1.0, gradient)
    substitute_forward(factor, step)
    for j in range(len(step) - 1, -1, -1):
        step[j] /= factor[j, j]
        accumulate(step[:j], -step[j], factor[j])
    return True


@inline
def substitute_forward(lower: Floats, vector: Floats) -> None:
    """Overwrites v with L^-1 v. For one vector this is quicker than `lapack.solve_lower`."""
    for j in range(len(vector)):
        vector[j] = (vector[j] - dot(vector[:j], lower[j])) / lower[j, j]


@algebra.sample.register(DenseFrame)
def _sample(frame: DenseFrame, stream: Stream, count: int, out: Directions) -> None:
    # Signs on the slacks, not on the coordinates: near a vertex each tight slack then changes by
    # the same fraction, which makes the chord as long as it can be.
    for row in range(count):
        fill_signs(stream, out.signs[row])
    lapack.multiply(out.signs, frame.scaled, out.steps, count)
    lapack.solve_lower(frame.factor, out.steps, count)
    unwhiten(frame, count, out)


@kernel
def unwhiten(frame: Any, count: int, out: Directions) -> None:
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
    lapack.multiply_transposed(out.steps, frame.maps, out.images, count)
