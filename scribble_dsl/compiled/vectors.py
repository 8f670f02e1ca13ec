"""Loops over vectors. NumPy's own expressions would allocate, and are slow to compile."""

from scribble_dsl.arrays import Floats
from scribble_dsl.compiled.jit import inline


@inline
def dot(left: Floats, right: Floats) -> float:
    total = 0.0
    for i in range(len(left)):
        total += left[i] * right[i]
    return total


@inline
def combine(out: Floats, base: Floats, factor: float, step: Floats) -> None:
    """out = base + factor * step, over the length of `out`, which is neither of the others."""
    for i in range(len(out)):
        out[i] = base[i] + factor * step[i]


@inline
def accumulate(out: Floats, factor: float, step: Floats) -> None:
    """out += factor * step, over the length of `out`."""
    for i in range(len(out)):
        out[i] += factor * step[i]


@inline
def assign(out: Floats, factor: float, source: Floats) -> None:
    """out = factor * source, over the length of `out`."""
    for i in range(len(out)):
        out[i] = factor * source[i]


@inline
def clear(out: Floats) -> None:
    for i in range(len(out)):
        out[i] = 0.0
