"""Random numbers whose whole state is one array, so that a saved learner resumes bit for bit.

The generator is SplitMix64. Handing a NumPy `Generator` to a kernel costs 10 us a call.
"""

import math

import numpy as np
from numpy.typing import NDArray

from scribble_dsl.arrays import Floats
from scribble_dsl.compiled.jit import inline, kernel

Stream = NDArray[np.uint64]

_INCREMENT = np.uint64(0x9E3779B97F4A7C15)
_FIRST_MIXER = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_MIXER = np.uint64(0x94D049BB133111EB)


def seeded(seed: int, branch: int = 0) -> Stream:
    """Streams on different branches of one seed are independent."""
    sequence = np.random.SeedSequence(seed, spawn_key=(branch,) if branch else ())
    return sequence.generate_state(1, np.uint64).view(np.uint64)


@inline
def _bits(stream: Stream) -> int:
    stream[0] += _INCREMENT
    word = stream[0]
    word = (word ^ (word >> 30)) * _FIRST_MIXER
    word = (word ^ (word >> 27)) * _SECOND_MIXER
    return word ^ (word >> 31)


@inline
def uniform(stream: Stream) -> float:
    """A draw from [0, 1)."""
    return (_bits(stream) >> 11) * 2.0**-53


@kernel
def fill_normal(stream: Stream, out: Floats) -> None:
    """By Box and Muller's transform."""
    for i in range(0, len(out), 2):
        radius, angle = math.sqrt(-2 * math.log(1 - uniform(stream))), 2 * math.pi * uniform(stream)
        out[min(i + 1, len(out) - 1)] = radius * math.sin(angle)
        out[i] = radius * math.cos(angle)


@kernel
def fill_signs(stream: Stream, out: Floats) -> None:
    for first in range(0, len(out), 64):
        word, chunk = _bits(stream), out[first : first + 64]
        for i in range(len(chunk)):
            chunk[i] = 1.0 if (word >> i) & 1 else -1.0
