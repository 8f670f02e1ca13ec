"""A point of K near a given one whose entries are all multiples of a step, such as a cent."""

import math
from collections.abc import Callable
from decimal import Decimal

import numpy as np
from scipy import sparse

from scribble_dsl.arrays import Floats
from scribble_dsl.geometry.body import Body
from scribble_dsl.geometry.lattice import Lattice
from scribble_dsl.geometry.linear import highs_with, unit_rows
from scribble_dsl.geometry.program import EPSILON, Program

_TOLERANCE = 1e-12  # the usual one would let a cent pass in a budget of a million
_MOST_STEPS = 1e13  # from zero; beyond that, floating point blurs neighbouring multiples
_MOST_NODES = 20_000  # of branch and bound: unlike a time limit, this ends alike on every machine


def rounded(
    body: Body, x: Floats, step: float, contains: Callable[[Floats, float], bool]
) -> Floats:
    """The nearest multiples that meet the linear constraints, if they meet the curved ones too.

    If they do not, `x` is drawn toward x1, twice as far each time, until they do.
    """
    if not 0 < step < math.inf:
        raise ValueError(f"the step to round to has to be a positive number, not {step}")
    if not np.isfinite(x).all():
        raise ValueError("only finite numbers can be rounded")
    largest = np.abs(x).max()
    if largest > _MOST_STEPS * step:
        raise ValueError(f"a step of {step:g} is too fine for amounts as large as {largest:g}")
    grid = _Grid(Program.of(body.conic).polyhedron(), body.chart.origin, step)
    inward = body.chart.origin[: len(x)] - x
    doublings = math.ceil(math.log2(1 + 8 * np.abs(inward).max() / step))
    for pull in [0.0, *2.0 ** np.arange(-doublings, 1)]:
        point = grid.nearest(x + pull * inward)
        if point is None:
            break
        if contains(point, _TOLERANCE):
            return point
    raise ValueError(
        f"found no multiples of {step:g} that meet every constraint. Round to a finer step, "
        "or make the totals and fixed amounts multiples of this one."
    )


class _Grid:
    """The points of a polyhedron whose played entries are multiples of `step`."""

    def __init__(self, program: Program, inside: Floats, step: float) -> None:
        self._step, self._auxiliary = step, inside[program.played :]
        rows = sparse.vstack([program.matrix, program.equalities], format="csr")
        factors = unit_rows(rows)
        self._rows = sparse.diags_array(factors) @ rows
        self._offset = factors * np.concatenate([program.offset, program.equality_offset])
        self._is_equality = np.arange(len(factors)) >= len(program.offset)
        # An auxiliary variable makes up for any move, so its equalities are not hard to meet.
        self._is_rigid = self._is_equality & (abs(rows[:, program.played :]).sum(axis=1) == 0)
        self._lattice = Lattice(self._rows[self._is_rigid][:, : program.played])

    def nearest(self, target: Floats) -> Floats | None:
        """Solved for the few steps by which to leave plain rounding, so that numbers stay small."""
        plain = np.round(target / self._step)
        lowest, highest = self._room(plain)
        if (lowest <= 0).all() and (highest >= 0).all():
            return self._multiples(plain)
        first = self._lattice.move(lowest[self._is_rigid])
        moves = self._shortest_moves(target / self._step - plain, first, *self._room(plain + first))
        return None if moves is None else self._multiples(plain + moves)

    def _room(self, counts: Floats) -> tuple[Floats, Floats]:
        """The least and the most by which each row may change from this point, in steps."""
        start = np.concatenate([self._multiples(counts), self._auxiliary])
        slack = self._rows @ start + self._offset
        terms = np.diff(self._rows.indptr) + 2  # a sum's rounding grows with its length
        noise = EPSILON * terms * (abs(self._rows) @ np.abs(start) + np.abs(self._offset))
        highest = np.where(self._is_equality, noise - slack, np.inf)
        return (-slack - noise) / self._step, highest / self._step

    def _multiples(self, counts: Floats) -> Floats:
        """Multiplied in decimal: 123456 * 0.01 is 1234.56, not 1234.5600000000002."""
        step = Decimal(str(self._step))
        return np.array([float(int(count) * step) for count in counts])

    def _shortest_moves(
        self, wanted: Floats, first: Floats, lowest: Floats, highest: Floats
    ) -> Floats | None:
        """m = first + strides k near `wanted`, for whole k and real u that keep the rows' change,
        rows (strides k, u), between `lowest` and `highest`.

        m is priced in four parts: (m - wanted)^2 grows by 1 - 2 wanted with a first step up and by
        3 - 2 wanted with the second, which is the price of all later ones too; steps down mirror
        that.
        """
        size, strides, each = len(wanted), self._lattice.strides, sparse.eye_array(len(wanted))
        matrix = sparse.block_array(
            [
                [self._rows[:, :size] @ strides, self._rows[:, size:], None],
                [-strides, None, sparse.hstack([each, each, -each, -each])],
            ],
            format="csr",
        )
        counts = [self._rows.shape[1], size, size, size, size]  # k with u, then the parts
        prices = [1 - 2 * wanted, 3 - 2 * wanted, 1 + 2 * wanted, 3 + 2 * wanted]
        solution = _branch_and_bound(
            np.concatenate([np.zeros(counts[0]), *prices]),
            matrix,
            sides=(np.append(lowest, first), np.append(highest, first)),
            bounds=np.repeat([[-np.inf, 0, 0, 0, 0], [np.inf, 1, np.inf, 1, np.inf]], counts, 1),
            whole=size,
        )
        return None if solution is None else first + strides @ np.round(solution[:size])


def _branch_and_bound(
    cost: Floats, matrix: sparse.csr_array, sides: tuple[Floats, Floats], bounds: Floats, whole: int
) -> Floats | None:
    """The cheapest v found within `bounds`, with `matrix v` between `sides` and its first `whole`
    entries whole numbers."""
    solver = highs_with(matrix, *sides, lower=bounds[0], upper=bounds[1])
    solver.setOptionValue("mip_feasibility_tolerance", 1e-9)
    solver.setOptionValue("mip_max_nodes", _MOST_NODES)
    solver.setOptionValue("mip_heuristic_run_feasibility_jump", False)  # slow to start
    columns = np.arange(len(cost), dtype=np.int32)
    solver.changeColsCost(len(cost), columns, cost)
    solver.changeColsIntegrality(whole, columns[:whole], np.ones(whole, dtype=np.uint8))
    solver.run()
    solution = solver.getSolution()
    return np.array(solution.col_value) if solution.value_valid else None
