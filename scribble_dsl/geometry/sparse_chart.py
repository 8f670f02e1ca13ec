"""Coordinates for a large sparse set: the columns themselves, under their equalities."""

import copy
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from scribble_dsl.arrays import Flags, Floats
from scribble_dsl.compiled import random
from scribble_dsl.compiled.csr import Csr
from scribble_dsl.compiled.jit import entry
from scribble_dsl.cones import barrier
from scribble_dsl.geometry import frame as algebra
from scribble_dsl.geometry import newton, rank, saddle
from scribble_dsl.geometry.program import CANCELLED, Program, snapped
from scribble_dsl.geometry.sparse import SparseFrame, System

_SAMPLES = 32
_TANGENTS = 16


@dataclass(frozen=True)
class SparseChart:
    """The point with coordinates z is `origin + z`."""

    program: Program
    origin: Floats
    units: Floats  # each column's scale
    whole: System
    moves: Floats  # some directions within the hull, one a column

    @classmethod
    def near(cls, program: Program, guess: Floats, widths: Floats) -> "SparseChart":
        equalities = program.equalities
        nearest = saddle.euclidean(equalities @ sparse.diags_array(widths))
        origin = guess.copy()
        moves = np.random.default_rng(0).normal(size=(_TANGENTS, program.columns)) * widths
        for _ in range(3):
            excess = equalities @ origin + program.equality_offset
            origin += widths * saddle.least_change(nearest, excess)
            for move in moves:
                move += widths * saddle.least_change(nearest, equalities @ move)
        fixed = np.abs(moves).max(axis=0) <= CANCELLED * widths
        whole = _system(program, 0, equalities, widths)
        return cls(program, snapped(origin, fixed, widths), widths, whole, (moves * ~fixed).T)

    @property
    def size(self) -> int:
        return self.program.columns - self.program.equalities.shape[0]

    @property
    def work(self) -> float:
        """About how many multiplications a direction takes."""
        system = self.whole.saddle
        return (
            2.0 * len(system.factor.by_column.values) + len(system.entries) + len(system.unknowns)
        )

    def whitened(self, origin: Floats) -> "SparseChart":
        """The chart about a point inside. The factorisation is indifferent to the columns' scales,
        so they only set what counts as small."""
        program = self.program
        rows = barrier.derivatives(program.cones, program.slack(origin))[1] @ program.matrix
        curvature = np.bincount(rows.indices, rows.data**2, program.columns)
        units = np.power(curvature, -0.5, out=self.units.copy(), where=curvature > 0)
        # A column that an equality ties to the others can move no further than they do together.
        ties = program.equalities.tocoo()
        squares = (ties.data * units[ties.col]) ** 2
        others = np.bincount(ties.row, squares)[ties.row] - squares
        tied = np.sqrt(np.maximum(others, 1e-12 * squares)) / np.abs(ties.data)
        units[ties.col[curvature[ties.col] == 0]] = np.inf
        np.minimum.at(units, ties.col, np.where(others > 0, tied, self.units[ties.col]))
        return replace(self, origin=origin, units=units)

    def pull(self, cost: Floats) -> Floats:
        return cost

    def widths(self) -> Floats:
        """Estimated from random directions, to about 15%."""
        return self._widths

    def spread(self, cost: Floats) -> float:
        at = newton.factored(self.program.cones, self.frame())
        at.by_slack[:] = 0.0  # which leaves the cost alone in the gradient
        return float(_decrement(at, cost))

    def tangents(self, count: int) -> Floats:
        return self.moves[:, np.arange(count) % _TANGENTS]

    def frame(self, shrink: float = 0.0, marginal: bool = False) -> SparseFrame:
        program = self.program
        whole = hidden = copy.deepcopy(self.whole)
        saddle.set_widths(whole.saddle, program.equalities, self.units)
        saddle.hold_firmly(whole.saddle, ~self._is_moving)
        if marginal and program.played < program.columns:
            equalities = program.equalities[:, program.played :]
            equalities = equalities[rank.independent_rows(equalities)]
            hidden = _system(program, program.played, equalities, self.units[program.played :])
        kept = np.where(self._is_moving, 1 - shrink, 0.0)
        origin = np.concatenate([program.slack(self.origin), self.origin])
        return SparseFrame(origin, Csr.of(program.matrix), kept, whole, hidden)

    @property
    def _is_moving(self) -> Flags:
        return np.count_nonzero(self.moves, axis=1) > 0

    @cached_property
    def _widths(self) -> Floats:
        at = newton.factored(self.program.cones, self.frame())
        directions = at.blank_directions(_SAMPLES)
        _sample(at.frame, random.seeded(0), directions)
        return np.sqrt(np.mean(directions.steps**2, axis=0)) * self._is_moving


@entry
def _decrement(at: newton.Iterate, linear: Floats) -> float:
    return newton.newton_decrement(at, 1.0, linear)


@entry
def _sample(frame: SparseFrame, stream: random.Stream, out: algebra.Directions) -> None:
    algebra.sample(frame, stream, len(out.steps), out)


def _system(program: Program, first: int, equalities: sparse.csr_array, widths: Floats) -> System:
    """For the columns from `first` on. Each entry of M = R A is a sum of products of an entry of R
    with one of A, so that M's values are a fixed linear map of R's."""
    cones = program.cones
    height, width = len(cones.root_starts) - 1, program.columns - first
    products = program.matrix[:, first:][cones.root_columns].tocoo()
    root_rows = np.arange(height).repeat(np.diff(cones.root_starts))
    cells, cell = np.unique(root_rows[products.row] * width + products.col, return_inverse=True)
    mixing = sparse.csr_array((products.data, (cell, products.row)), (len(cells), len(root_rows)))
    rows = sparse.csr_array((np.ones(len(cells)), np.divmod(cells, width)), (height, width))
    return System(saddle.prepare(rows, equalities, widths), Csr.of(mixing), np.zeros(width))
