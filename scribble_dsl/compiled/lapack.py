"""SciPy's BLAS and LAPACK, called from kernels, in place and in a way that numba can cache.

Arrays are row-major and Fortran reads them as their transposes: the lower triangle here is its
"U".
"""

from typing import Any

import llvmlite.binding
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import get_cython_function_address, intrinsic

from scribble_dsl.arrays import Floats, Integers
from scribble_dsl.compiled.jit import kernel

for _library, _names in {
    "blas": "dgemm dgemv dsyrk dtrmm dtrsm",
    "lapack": "dpotrf dsyevd",
}.items():
    for _name in _names.split():
        _address = get_cython_function_address(f"scipy.linalg.cython_{_library}", _name)
        llvmlite.binding.add_symbol(f"scribble_{_name}", _address)


@intrinsic(prefer_literal=True)
def _fortran(_typing: Any, name: Any, flags: Any, values: Any) -> Any:
    """Calls `name(*flags, *values, info)`, all by reference, and returns `info`."""
    if not (isinstance(name, types.StringLiteral) and isinstance(flags, types.StringLiteral)):
        return None

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        byte, integer = ir.IntType(8), ir.IntType(32)
        cells = [cgutils.alloca_once_value(builder, byte(ord(c))) for c in flags.literal_value]
        for kind, value in zip(values, cgutils.unpack_tuple(builder, arguments[2]), strict=True):
            if isinstance(kind, types.Array):
                cells.append(context.make_array(kind)(context, builder, value).data)
            else:
                narrow = builder.trunc(value, integer) if isinstance(kind, types.Integer) else value
                cells.append(cgutils.alloca_once_value(builder, narrow))
        info = cgutils.alloca_once_value(builder, integer(0))  # BLAS ignores the extra argument
        pointers = [builder.bitcast(cell, cgutils.voidptr_t) for cell in [*cells, info]]
        prototype = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t] * len(pointers))
        symbol = f"scribble_{name.literal_value}"
        builder.call(cgutils.get_or_insert_function(builder.module, prototype, symbol), pointers)
        return builder.load(info)

    return types.int32(name, flags, values), generate


@kernel
def multiply(left: Floats, right: Floats, out: Floats, rows: int) -> None:
    """out = left @ right, on the first rows."""
    inner, wide = right.shape
    _fortran("dgemm", "NN", (wide, rows, inner, 1.0, right, wide, left, inner, 0.0, out, wide))


@kernel
def multiply_transposed(left: Floats, right: Floats, out: Floats, rows: int) -> None:
    """out = left @ right', on the first rows."""
    wide, inner = right.shape
    _fortran("dgemm", "TN", (wide, rows, inner, 1.0, right, inner, left, inner, 0.0, out, wide))


@kernel
def add_product(matrix: Floats, vector: Floats, out: Floats) -> None:
    """out += matrix @ vector, over the length of `out`."""
    wide = matrix.shape[1]
    _fortran("dgemv", "T", (wide, len(out), 1.0, matrix, wide, vector, 1, 1.0, out, 1))


@kernel
def add_transposed_product(matrix: Floats, vector: Floats, out: Floats) -> None:
    """out += matrix' @ vector, over the length of `vector`."""
    wide = matrix.shape[1]
    _fortran("dgemv", "N", (wide, len(vector), 1.0, matrix, wide, vector, 1, 1.0, out, 1))


@kernel
def gram(matrix: Floats, out: Floats) -> None:
    """The lower triangle of out = matrix' @ matrix."""
    inner, n = matrix.shape
    _fortran("dsyrk", "UN", (n, inner, 1.0, matrix, n, 0.0, out, n))


@kernel
def cholesky(matrix: Floats) -> bool:
    """Overwrites the lower triangle with L, where L L' = matrix. False if it is not definite."""
    n = len(matrix)
    return _fortran("dpotrf", "U", (n, matrix, n)) == 0


@kernel
def times_lower(lower: Floats, vectors: Floats, rows: int) -> None:
    """Overwrites each of the first rows v with L v."""
    n = len(lower)
    _fortran("dtrmm", "LUTN", (n, rows, 1.0, lower, n, vectors, n))


@kernel
def solve_lower(lower: Floats, vectors: Floats, rows: int) -> None:
    """Overwrites each of the first rows v with L^-1 v."""
    n = len(lower)
    _fortran("dtrsm", "LUTN", (n, rows, 1.0, lower, n, vectors, n))


@kernel
def solve_upper(lower: Floats, vectors: Floats, rows: int) -> None:
    """Overwrites each of the first rows v with L'^-1 v."""
    n = len(lower)
    _fortran("dtrsm", "LUNN", (n, rows, 1.0, lower, n, vectors, n))


@kernel
def eigenvectors(matrix: Floats, values: Floats, work: Floats, counters: Integers) -> bool:
    """Overwrites a symmetric matrix with its eigenvectors, one a row.

    For side n, `work` holds 1 + 6n + 2n^2 numbers and `counters` 3 + 5n.
    """
    n = len(matrix)
    spaces = (n, matrix, n, values, work, len(work), counters, len(counters))
    return _fortran("dsyevd", "VU", spaces) == 0
