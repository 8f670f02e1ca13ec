"""Loops over vectors. NumPy's own expressions would allocate, and are slow to compile."""

from typing import Any

from numba import types
from numba.extending import intrinsic

from scribble_dsl.arrays import Floats
from scribble_dsl.compiled.jit import inline, kernel


@inline
def dot(left: Floats, right: Floats) -> float:
    total = 0.0
    for i in range(len(left)):
        total += left[i] * right[i]
    return total


@kernel
def extremes(left: Floats, right: Floats, count: int) -> tuple[float, float]:
    """The least and the greatest of 0 and the first entries of `left * right`, which are finite."""
    falling = rising = 0.0
    for i in range(count):
        product = left[i] * right[i]
        falling, rising = _larger(falling, -product), _larger(rising, product)
    return -falling, rising


@intrinsic
def _larger(_typing: Any, left: Any, right: Any) -> Any:
    """`max`, with the promise of no NaN, without which LLVM does not vectorise a loop over it."""

    def generate(context: Any, builder: Any, signature: Any, pair: Any) -> Any:
        is_greater = builder.fcmp_ordered(">", *pair, flags=["fast"])
        return builder.select(is_greater, *pair, flags=["fast"])

    return types.float64(types.float64, types.float64), generate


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
