"""Sparse matrices as kernels see them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from scribble_dsl.arrays import Floats
from scribble_dsl.compiled.jit import kernel

# Unsigned, which spares each access numba's test for a negative index.
Indices = NDArray[np.uint32]


class Csr(NamedTuple):
    starts: Indices
    columns: Indices
    values: Floats

    @classmethod
    def of(cls, matrix: Any) -> "Csr":
        rows = sparse.csr_array(matrix)
        return cls(rows.indptr.astype(np.uint32), rows.indices.astype(np.uint32), rows.data * 1.0)


@kernel
def add_product(matrix: Csr, vector: Floats, out: Floats) -> None:
    """out += matrix @ vector, over the length of `out`."""
    for i in range(len(out)):
        total = 0.0
        k, stop = matrix.starts[i], matrix.starts[i + 1]
        while k < stop:
            total += matrix.values[k] * vector[matrix.columns[k]]
            k += np.uint32(1)
        out[i] += total


@kernel
def add_transposed_product(matrix: Csr, vector: Floats, out: Floats) -> None:
    """out += matrix' @ vector, over the length of `vector`."""
    for i in range(len(vector)):
        factor = vector[i]
        k, stop = matrix.starts[i], matrix.starts[i + 1]
        while k < stop:
            out[matrix.columns[k]] += matrix.values[k] * factor
            k += np.uint32(1)
