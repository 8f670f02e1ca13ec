"""A point strictly inside the set, found by taking away whatever leaves it no interior."""

from collections import Counter, deque
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from scribble_dsl.arrays import Flags, Floats, Integers
from scribble_dsl.cones import barrier
from scribble_dsl.errors import ModelError
from scribble_dsl.geometry import faces, paths
from scribble_dsl.geometry.charts import Chart
from scribble_dsl.geometry.conic import ConicSet, Rows
from scribble_dsl.geometry.hull import Hull, find_hull, line_columns, settled, with_constants_pinned
from scribble_dsl.geometry.linear import ill_conditioned, loosest
from scribble_dsl.geometry.presolve import Infeasible, simplify

_TRAIL = 4  # points at the end of a path


@dataclass(frozen=True)
class Interior:
    hull: Hull
    pairs: Integers  # of rows that face each other
    point: Floats


def find_interior(conic: ConicSet, notes: Counter[str]) -> Interior:
    """Raises `Infeasible` for an empty set."""
    searched = None  # the number of independent equalities at the last search
    while True:
        simplified = simplify(conic, notes)
        try:
            hull = find_hull(simplified)
        except Infeasible:
            if searched is None:
                raise
            raise too_thin() from None  # a linear program took the set for a flat one
        independent = len(hull.conic.equalities)
        notes["dependent equalities dropped"] += len(simplified.conic.equalities) - independent
        if pinned := with_constants_pinned(hull):
            conic = pinned
            continue
        if searched == independent:
            raise too_thin()
        searched = independent
        found = _enter_rows(hull, simplified.pairs, notes)
        if not isinstance(found, ConicSet):
            found = _enter_blocks(hull, found, notes)
        if not isinstance(found, ConicSet):
            return Interior(hull, simplified.pairs, found)
        conic = found


def too_thin() -> ModelError:
    return ill_conditioned("its width is lost in rounding")


def _enter_rows(hull: Hull, pairs: Integers, notes: Counter[str]) -> Floats | ConicSet:
    """A point inside the linear rows; or else the set, with its hidden equalities stated."""
    conic, start = hull.conic, hull.chart.origin
    program = hull.chart.program.polyhedron()
    if program.holds(start):
        return start
    lines = line_columns(program, np.arange(program.columns))  # which only the blocks close
    program = program.holding(lines, start[lines])
    slack, reach = program.slack(start), program.reach(hull.widths)
    shift = np.maximum(0.1 * reach - slack, 0.0) + np.maximum(-slack, 0.0)
    shift += 4 * program.rounding(np.abs(start))
    trail: deque[tuple[float, Floats]] = deque(maxlen=_TRAIL)
    for chart, fall in paths.enter(program, start, shift, hull.widths):
        point, height = chart.origin[:-1], chart.origin[-1]
        if height < 0 and program.holds(point):
            return point
        if height > 1e3 * fall:
            trail.clear()  # the set seems to be empty
            break
        trail.append((fall, chart.program.slack(chart.origin)[1:]))

    if (tight := _vanishing(trail)) is None:
        point, tight = _loosest_point(hull, conic.rows)
        if not tight.any() and program.holds(point):
            return point
    if not tight.any() or tight[pairs].all(axis=1).any():
        raise too_thin()
    return _with_equalities(conic, conic.rows, tight, notes)


def _vanishing(trail: deque[tuple[float, Floats]]) -> Flags | None:
    """The rows that can only hold as equalities, if the end of the path leaves no doubt: their
    slacks fall as fast as the bound on the height does, and the others have settled."""
    if len(trail) < _TRAIL:
        return None
    (earlier, before), (fall, after) = trail[0], trail[-1]
    if not fall < min(1e-11, 1e-3 * earlier):  # the path stopped too soon to tell
        return None
    falling = after < 10 * (fall / earlier) * before
    steady = after > before / 2
    return falling if falling.any() and (falling != steady).all() else None


def _loosest_point(hull: Hull, rows: Rows) -> tuple[Floats, Flags]:
    """A point of the hull that is strictly inside every row that can be; and the other rows."""
    program, start = hull.chart.program, hull.chart.origin
    matrix, units = rows.expression.matrix(program.columns), sparse.diags_array(hull.widths)
    slack = settled(rows.expression, start, hull.widths)
    # The cone over the set, in units of the widths, with a last row for its height.
    cone = sparse.block_array(
        [[matrix @ units, slack[:, None]], [None, np.ones((1, 1))]], format="csr"
    )
    equalities = sparse.csr_array(program.equalities @ units)
    equalities.resize((equalities.shape[0], program.columns + 1))
    ray, loose = loosest(cone, equalities)
    if not loose[-1]:
        raise Infeasible
    return start + hull.widths * ray[:-1] / ray[-1], ~loose[:-1]


def _with_equalities(conic: ConicSet, rows: Rows, tight: Flags, notes: Counter[str]) -> ConicSet:
    """The rows themselves stay, to be pinned to zero and dropped on the next pass."""
    notes["inequalities that can only hold as equalities"] += int(tight.sum())
    found = rows.take(np.flatnonzero(tight))
    return replace(conic, equalities=conic.equalities.extended(found.expression, found.origins))


def _enter_blocks(hull: Hull, start: Floats, notes: Counter[str]) -> Floats | ConicSet:
    """A point inside every cone, from one inside the linear rows; or else a flatter set."""
    program = hull.chart.program
    if not hull.conic.blocks or program.holds(start):
        return start
    shift = barrier.lift(program.cones, program.slack(start))
    for pull in (1.0, 1e-9):
        for chart, fall in paths.enter(program, start, shift, hull.widths, pull=pull):
            point, height = chart.origin[:-1], chart.origin[-1]
            if height < 0 and program.holds(point):
                return point
            is_empty, is_flat = height > 1e6 * fall, fall < 1e-7
        if fall < 1e-12:  # the path ran to its end, so the pull did not hold it back
            break
    if is_empty:
        raise Infeasible
    rows = faces.implied_rows(hull.conic)
    rows = rows.take(np.flatnonzero(np.diff(rows.expression.starts)))
    _, tight = _loosest_point(hull, rows)
    if tight.any():
        return _with_equalities(hull.conic, rows, tight, notes)
    raise _touching(hull.conic, chart) if is_flat else ill_conditioned("no point inside was found")


def _touching(conic: ConicSet, last: Chart) -> ModelError:
    """Names the blocks that resist the shift most, at the end of its path."""
    program = last.program
    gradient = barrier.gradient(program.cones, program.slack(last.origin))
    resistance = np.abs(gradient * program.matrix[:, [-1]].toarray()[:, 0])
    by_block = np.add.reduceat(resistance, program.cones.blocks["start"])
    pressed = [conic.blocks[i].origin for i in np.flatnonzero(by_block > 1e-3 * by_block.max())]
    origins = [conic.origins[origin] for origin in dict.fromkeys(pressed)]
    return ModelError(
        f"the set has no interior: {' and '.join(map(str, origins[:4]))} can hold only with "
        "equality, which leaves a single point or a flat piece, and nothing to learn across it",
        origins[0].span,
        "Loosen the constraint a little, or describe that piece with linear equalities.",
    )
