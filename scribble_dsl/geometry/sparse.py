"""The sparse frame: z is the columns' own change, and the equalities stay in the linear systems."""

from typing import NamedTuple

from scribble_dsl.arrays import Floats
from scribble_dsl.compiled.csr import Csr, add_product, add_transposed_product
from scribble_dsl.compiled.jit import inline, kernel
from scribble_dsl.compiled.random import Stream, fill_signs
from scribble_dsl.compiled.vectors import accumulate, clear
from scribble_dsl.cones.layout import Cones
from scribble_dsl.geometry import frame as algebra
from scribble_dsl.geometry import saddle
from scribble_dsl.geometry.frame import Directions
from scribble_dsl.geometry.saddle import Saddle


class System(NamedTuple):
    """The Newton system of some of the columns."""

    saddle: Saddle  # with M = R A
    mixing: Csr  # takes the values of R to those of M
    change: Floats


class SparseFrame(NamedTuple):
    origin: Floats
    slacks: Csr  # A
    kept: Floats  # the share of z that reaches each column of the image: none, if it is fixed
    whole: System
    hidden: System  # of the auxiliary columns; `whole` again where they need none

    @property
    def size(self) -> int:
        return len(self.whole.change)

    @property
    def best_batch(self) -> int:
        return 1


@algebra.add_image.register(SparseFrame)
def _add_image(frame: SparseFrame, step: Floats, out: Floats) -> None:
    slacks = len(out) - len(step)
    add_product(frame.slacks, step, out[:slacks])
    for j in range(len(step)):
        out[slacks + j] += frame.kept[j] * step[j]


@algebra.add_gradient.register(SparseFrame)
def _add_gradient(frame: SparseFrame, image: Floats, by_slack: Floats, out: Floats) -> None:
    add_transposed_product(frame.slacks, by_slack, out)


@algebra.factorize.register(SparseFrame)
def _factorize(frame: SparseFrame, cones: Cones, image: Floats, root: Floats) -> None:
    _factorize_system(frame.whole, root)
    if _has_hidden(frame):
        _factorize_system(frame.hidden, root)


@inline
def _has_hidden(frame: SparseFrame) -> bool:
    return len(frame.hidden.change) < len(frame.whole.change)


@kernel
def _factorize_system(system: System, root: Floats) -> None:
    clear(system.saddle.rows.values)
    add_product(system.mixing, root, system.saddle.rows.values)
    saddle.factorize(system.saddle)


@algebra.solve.register(SparseFrame)
def _solve(frame: SparseFrame, z: Floats, gradient: Floats, step: Floats) -> bool:
    # Most of a gradient may only push against the equalities. The first solve finds that part, so
    # that its rounding error does not swamp the second.
    whole = frame.whole.saddle
    if len(whole.multipliers):
        saddle.solve(whole, -1.0, gradient, z, step)
        add_transposed_product(whole.equalities, whole.multipliers, gradient)
    return saddle.solve(whole, -1.0, gradient, z, step)


@algebra.sample.register(SparseFrame)
def _sample(frame: SparseFrame, stream: Stream, count: int, out: Directions) -> None:
    whole = frame.whole.saddle
    for row in range(count):
        signs, step, dual = out.signs[row], out.steps[row], out.duals[row]
        fill_signs(stream, signs)
        clear(dual)
        add_transposed_product(whole.rows, signs, dual)
        saddle.solve(whole, 1.0, dual, step[:0], step)
        if _has_hidden(frame):
            _settle(frame.hidden, whole.rows, step, dual, signs)
        clear(out.images[row])
        algebra.add_image(frame, step, out.images[row])


@kernel
def _settle(hidden: System, rows: Csr, step: Floats, dual: Floats, work: Floats) -> None:
    """Gives a step the auxiliary part of least local norm, as the marginal barrier would."""
    played = len(step) - len(hidden.change)
    _curve(rows, step, dual, work)
    saddle.solve(hidden.saddle, -1.0, dual[played:], step[:0], hidden.change)
    accumulate(step[played:], 1.0, hidden.change)
    _curve(rows, step, dual, work)


@kernel
def _curve(rows: Csr, step: Floats, out: Floats, work: Floats) -> None:
    """out = M'M step."""
    clear(work)
    add_product(rows, step, work)
    clear(out)
    add_transposed_product(rows, work, out)
