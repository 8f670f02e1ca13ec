"""Coordinates on a set's affine hull, with the equalities eliminated."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
import scipy.linalg
from scipy.linalg import lapack

from scribble_dsl.arrays import Floats, Integers
from scribble_dsl.cones import barrier
from scribble_dsl.geometry import rank
from scribble_dsl.geometry.dense import DenseFrame
from scribble_dsl.geometry.program import CANCELLED, EPSILON, Program, snapped


@dataclass(frozen=True)
class DenseChart:
    """The point with coordinates z is `origin + basis @ z`."""

    program: Program
    origin: Floats
    basis: Floats
    hidden: int  # so many leading coordinates move auxiliary variables only
    free: Integers  # the columns that fix all the others
    bound: Integers  # the others
    follow: Floats  # how they follow

    @classmethod
    def near(cls, program: Program, guess: Floats, widths: Floats) -> "DenseChart":
        """A chart about the point of the hull nearest to `guess`, in units of `widths`."""
        stated = program.equalities.toarray()
        lengths = np.sqrt((stated * stated) @ widths**2)
        equalities = stated * widths / lengths[:, None]
        bound, is_free = _bound_columns(program, equalities), np.ones(program.columns, dtype=bool)
        is_free[bound] = False
        order = (np.arange(program.columns) + program.played) % program.columns  # auxiliary first
        free, origin = order[is_free[order]], guess
        basis = np.zeros((program.columns, len(free)))
        basis[free, np.arange(len(free))] = 1.0
        if len(bound):
            basis[bound] = -np.linalg.solve(equalities[:, bound], equalities[:, free])
            fixed = np.abs(basis).max(axis=1, initial=0.0) <= CANCELLED
            basis[fixed] = 0.0
            for _ in range(2):
                excess = stated @ origin + program.equality_offset
                if (np.abs(excess) > 4 * EPSILON * (np.abs(stated) @ np.abs(origin))).any():
                    origin = origin - widths * _least_solution(equalities, excess / lengths)
            origin = snapped(origin, fixed, widths)
        hidden = int(np.count_nonzero(free >= program.played))
        basis *= widths[:, None]
        return cls(program, origin, basis, hidden, free, bound, basis[bound] / widths[free])

    @property
    def size(self) -> int:
        return self.basis.shape[1]

    def whitened(self, origin: Floats) -> "DenseChart":
        """The chart about a point inside, in which the barrier's Hessian there is the identity.

        It comes from a QR factorisation, so a set may be 1e15 times as long as it is wide.
        """
        program, n = self.program, self.size
        scaled = barrier.scaled(program.cones, program.slack(origin), self._slack_moves)
        triangle = lapack.dgeqrf(scaled, lwork=rank.WORK_SPACE * n)[0][:n]
        moves, _ = lapack.dtrtrs(triangle, self.basis[self.free].T, trans=1)
        basis = np.empty_like(self.basis)
        basis[self.free], basis[self.bound] = moves.T, self.follow @ moves.T
        return replace(self, origin=origin, basis=basis)

    def pull(self, cost: Floats) -> Floats:
        """`cost . x` as a linear term in z."""
        return cost @ self.basis

    def widths(self) -> Floats:
        """In a whitened chart, each column's half-width over the Dikin ellipsoid."""
        return np.linalg.norm(self.basis, axis=1)

    @cached_property
    def coordinates(self) -> Floats:
        """Takes a move of the played variables within the hull to its coordinates, less the
        hidden ones. It reads the free columns alone."""
        free = self.free[self.hidden :]
        matrix = np.zeros((len(free), self.program.played))
        scales = np.linalg.norm(self.basis[free], axis=1)
        matrix[:, free] = np.linalg.inv(self.basis[free, self.hidden :] / scales[:, None]) / scales
        return matrix

    def principal_axes(self, theta: float) -> tuple[Floats, float, float]:
        """At x1: the Dikin ellipsoid's axes, one a row, of length 1 in the played variables; the
        radius of a ball within K; and an estimate of K's own radius, exact for a box or a ball."""
        moves = self.basis[:, self.hidden :]
        _, lengths, turn = np.linalg.svd(moves[: self.program.played], full_matrices=False)
        return turn @ moves.T / lengths[:, None], lengths[-1], lengths[0] * np.sqrt(2 * theta)

    def spread(self, cost: Floats) -> float:
        """In a whitened chart, the greatest change of `cost . x` over the Dikin ellipsoid."""
        return float(np.linalg.norm(self.pull(cost)))

    def tangents(self, count: int) -> Floats:
        """Directions within the hull, one a column, in general position."""
        return self.basis @ _general_position(self.size, count)

    def frame(self, shrink: float = 0.0, marginal: bool = False) -> DenseFrame:
        """For the kernels. Their columns are drawn toward the origin by the fraction `shrink`.

        Only a `marginal` frame has to be able to sample, which a dense one always can.
        """
        program, n = self.program, self.size
        maps = np.ascontiguousarray(np.vstack([self._slack_moves, self.basis * (1 - shrink)]))
        origin = np.concatenate([program.slack(self.origin), self.origin])
        scaled = np.zeros((len(program.cones.root_starts) - 1, n))
        return DenseFrame(origin, maps, self.hidden, scaled, np.zeros((n, n)))

    @cached_property
    def _slack_moves(self) -> Floats:
        return self.program.operator @ self.basis


@lru_cache(maxsize=64)
def _general_position(size: int, count: int) -> Floats:
    return np.random.default_rng(0).normal(size=(size, count))


def _least_solution(matrix: Floats, right: Floats) -> Floats:
    """The shortest v with `matrix @ v = right`, for independent rows."""
    padded = np.append(right, np.zeros(matrix.shape[1] - len(right)))
    return lapack.dgels(matrix.T, padded, trans="T", lwork=rank.WORK_SPACE * len(padded))[1]


def _bound_columns(program: Program, equalities: Floats) -> Integers:
    """One column to solve each equality for: auxiliary before played, and wide before narrow."""
    played = program.played
    chosen = np.zeros(0, dtype=np.int64)
    if not len(equalities):
        return chosen
    remaining = equalities[:, :played]
    if played < program.columns:
        count = len(rank.independent_rows(program.equalities[:, played:]))
        orthogonal, _, order = scipy.linalg.qr(equalities[:, played:], pivoting=True)
        chosen, remaining = played + order[:count], orthogonal[:, count:].T @ remaining
    if len(remaining):
        chosen = np.concatenate([chosen, rank.pivots(remaining)[0][: len(remaining)]])
    return chosen
