"""The eigenvectors of the barrier's Hessian in the user's variables, for step 4 of Algorithm 1."""

from typing import NamedTuple

import numpy as np

from scribble_dsl.arrays import Floats, Integers
from scribble_dsl.compiled import lapack
from scribble_dsl.compiled.jit import kernel
from scribble_dsl.compiled.vectors import assign
from scribble_dsl.geometry import newton
from scribble_dsl.geometry.body import Body


class Eigenproblem(NamedTuple):
    lengths: Floats  # F, such that a move z has length |F z| in the user's played variables
    whitened: Floats  # G
    played: Floats  # its columns that are not zero
    vectors: Floats
    values: Floats
    work: Floats
    counters: Integers


def create(body: Body) -> Eigenproblem:
    chart, n = body.dense_chart, body.dimension
    moves = chart.basis[: body.conic.played, chart.hidden :]
    lengths = np.zeros((n, chart.size))
    lengths[:, chart.hidden :] = np.linalg.qr(moves / np.abs(moves).max(), mode="r")
    return Eigenproblem(
        lengths,
        whitened=np.zeros_like(lengths),
        played=np.zeros((n, n)),
        vectors=np.zeros((n, n)),
        values=np.zeros(n),
        work=np.zeros(1 + 6 * n + 2 * n * n),
        counters=np.zeros(3 + 5 * n, dtype=np.int64),
    )


@kernel
def decompose(at: newton.Iterate, problem: Eigenproblem) -> None:
    """Finds orthonormal u_i such that L'^-1 u_i is lambda_i^(-1/2) e_i in the user's variables.

    They are the eigenvectors of G'G, with G = F L'^-1. However ill-conditioned the Hessian is,
    they stay orthonormal, which keeps the play in K and the estimate unbiased.
    """
    n = len(problem.lengths)
    for j in range(n):
        assign(problem.whitened[j], 1.0, problem.lengths[j])
    lapack.solve_lower(at.frame.factor, problem.whitened, n)
    for j in range(n):
        assign(problem.played[j], 1.0, problem.whitened[j, at.frame.hidden :])
    lapack.gram(problem.played, problem.vectors)
    lapack.eigenvectors(problem.vectors, problem.values, problem.work, problem.counters)
