"""A point strictly inside the set, found by taking away whatever leaves it no interior."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from scribble_dsl.arrays import Floats, Integers
from scribble_dsl.cones import barrier
from scribble_dsl.errors import ModelError
from scribble_dsl.geometry import paths
from scribble_dsl.geometry.conic import ConicSet
from scribble_dsl.geometry.hull import Hull, find_hull, line_columns, with_constants_pinned
from scribble_dsl.geometry.linear import ill_conditioned, loosest
from scribble_dsl.geometry.presolve import Infeasible, simplify


@dataclass(frozen=True)
class Interior:
    hull: Hull
    pairs: Integers  # of rows that face each other
    point: Floats


def find_interior(conic: ConicSet, notes: Counter[str]) -> Interior:
    """Raises `Infeasible` for an empty set."""
    while True:
        simplified = simplify(conic, notes)
        hull = find_hull(simplified)
        found = with_constants_pinned(hull) or _enter_rows(hull, simplified.pairs, notes)
        if not isinstance(found, ConicSet):
            found = _enter_blocks(hull, found)
        if not isinstance(found, ConicSet):
            return Interior(hull, simplified.pairs, found)
        conic = found


def _enter_rows(hull: Hull, pairs: Integers, notes: Counter[str]) -> Floats | ConicSet:
    """A point inside the linear rows; or else the set, with its hidden equalities stated."""
    conic, start = hull.conic, hull.chart.origin
    program = hull.chart.program.polyhedron()
    if program.holds(start):
        return start
    lines = line_columns(program, np.arange(program.columns))  # which only the blocks close
    program = program.holding(lines, start[lines])
    slack, reach = program.slack(start), abs(program.matrix) @ hull.widths
    shift = np.maximum(0.1 * reach - slack, 0.0) + np.maximum(-slack, 0.0)
    shift += 4 * program.rounding(np.abs(start))
    for chart, fall in paths.enter(program, start, shift, hull.widths):
        point, height = chart.origin[:-1], chart.origin[-1]
        if height < 0 and program.holds(point):
            return point
        if height > 1e3 * fall:
            break

    # The cone over the set, in units of the widths, and with a last row for its height.
    units = sparse.diags_array(hull.widths)
    slack[np.abs(slack) <= program.rounding(np.abs(start))] = 0.0
    one = sparse.csr_array([[1.0]])
    rows = sparse.block_array([[program.matrix @ units, slack[:, None]], [None, one]], format="csr")
    equalities = sparse.csr_array(program.equalities @ units)
    equalities.resize((equalities.shape[0], program.columns + 1))
    ray, loose = loosest(rows, equalities)
    if not loose[-1]:
        raise Infeasible
    tight = (~loose[:-1]).nonzero()[0]
    point = start + hull.widths * ray[:-1] / ray[-1]
    if not len(tight) and program.holds(point):
        return point
    if not len(tight) or np.isin(pairs, tight).all(axis=1).any():
        raise ill_conditioned("its width is lost in rounding")
    notes["hidden equalities found"] += len(tight)
    stated = conic.equalities.extended(conic.rows.expression.take(tight), conic.rows.origins[tight])
    return replace(conic, equalities=stated, rows=conic.rows.take(loose[:-1].nonzero()[0]))


def _enter_blocks(hull: Hull, start: Floats) -> Floats | ConicSet:
    """A point inside every cone, from one inside the linear rows."""
    program = hull.chart.program
    if program.cones.blocks is None or program.holds(start):
        return start
    shift = barrier.lift(program.cones, program.slack(start))
    for chart, fall in paths.enter(program, start, shift, hull.widths):
        point, height = chart.origin[:-1], chart.origin[-1]
        if height < 0 and program.holds(point):
            return point
        stuck = height > 10 * fall
    if stuck:
        raise Infeasible
    raise ModelError("the set has no interior: a curved constraint can hold only with equality")
