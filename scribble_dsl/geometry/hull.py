"""The affine hull of a simplified set: independent equalities, a chart, and what they pin down."""

from dataclasses import dataclass, replace

import numpy as np

from scribble_dsl.arrays import Floats, Integers
from scribble_dsl.expressions.expression import Expression
from scribble_dsl.geometry import rank
from scribble_dsl.geometry.charts import Chart, chart_near
from scribble_dsl.geometry.conic import ConicSet, Rows
from scribble_dsl.geometry.linear import ill_conditioned
from scribble_dsl.geometry.presolve import Infeasible, Simplified
from scribble_dsl.geometry.program import CANCELLED, Program

_VAST = 1e8  # the width of a pair of bounds
_EXTREME = 1e100  # beyond this, squares of widths overflow


@dataclass(frozen=True)
class Hull:
    conic: ConicSet  # with independent equalities
    chart: Chart  # of the set's slice across its lines
    widths: Floats  # a guess at each column's scale
    dimension: int  # of the played variables' hull
    lines: Integers  # one column, held at zero in the chart, for each line that the set contains


def find_hull(simplified: Simplified) -> Hull:
    conic, columns = simplified.conic, len(simplified.conic.names)
    program, stated = Program.of(conic), conic.equalities.expression
    independent = rank.independent_rows(program.equalities)
    if len(independent) < stated.size:
        conic = replace(conic, equalities=conic.equalities.take(independent))
        program = Program.of(conic)
    guess, widths = _survey(program, simplified.lower, simplified.upper)
    if not (widths.min() > 1 / _EXTREME and max(widths.max(), np.abs(guess).max()) < _EXTREME):
        raise ill_conditioned(f"its sizes have to lie between {1 / _EXTREME:g} and {_EXTREME:g}")

    auxiliary = columns - conic.played
    if auxiliary:
        auxiliary -= len(rank.independent_rows(program.equalities[:, conic.played :]))
    dimension = columns - len(independent) - auxiliary

    lines = line_columns(program, np.arange(columns))
    chart = chart_near(program.holding(lines, np.zeros(len(lines))), guess, widths)
    if len(independent) < stated.size and settled(stated, chart.origin, widths).any():
        raise Infeasible
    return Hull(conic, chart, widths, dimension, lines)


def line_columns(program: Program, among: Integers) -> Integers:
    """Of these columns, as many as there are independent moves of them that change nothing."""
    matrix = program.matrix
    pinned = np.zeros(program.columns, dtype=bool)
    pinned[matrix.indices[matrix.indptr[:-1][np.diff(matrix.indptr) == 1]]] = True
    loose = among[~pinned[among]]
    if not len(loose):
        return loose
    stacked = program.stacked if len(loose) == program.columns else program.stacked[:, loose]
    return np.delete(loose, rank.independent_rows(stacked.T.tocsr()))


def with_constants_pinned(hull: Hull) -> ConicSet | None:
    """The set with each slack that the equalities fix as a constant; None if there is none."""
    conic, chart = hull.conic, hull.chart
    if not len(conic.equalities):
        return None
    changes, sizes = chart.program.operator @ chart.tangents(3), chart.program.reach(hull.widths)
    fixed = (np.abs(changes).max(axis=1) <= CANCELLED * sizes) & (sizes > 0)
    if not fixed.any():
        return None
    slacks = conic.slacks
    slacks = slacks.scaled(~fixed) + fixed * settled(slacks, chart.origin, hull.widths)
    cuts = np.cumsum([len(conic.rows), *(block.entries.size for block in conic.blocks)])
    rows, *parts = (slacks.take(part) for part in np.split(slacks.positions(), cuts[:-1]))
    blocks = [replace(block, entries=part) for block, part in zip(conic.blocks, parts, strict=True)]
    return replace(conic, rows=Rows(rows, conic.rows.origins), blocks=blocks)


def settled(expression: Expression, point: Floats, widths: Floats) -> Floats:
    """The expression's values at a point of the chart, with those that cancel set to zero."""
    matrix = expression.matrix(len(point))
    values = matrix @ point + expression.offset
    sizes = abs(matrix) @ (np.abs(point) + widths) + np.abs(expression.offset)
    return np.where(np.abs(values) <= CANCELLED * sizes, 0.0, values)


def _survey(program: Program, lower: Floats, upper: Floats) -> tuple[Floats, Floats]:
    """A guess at a point inside, and at each column's scale."""
    lower, upper = _drawn_in(program, lower, upper)
    widths = upper - lower
    known = np.isfinite(widths) & (widths > 0)
    if not known.all():
        widths = np.where(known, widths, _natural_units(program))
    guess = np.where(np.isfinite(upper), upper - widths / 2, 0.0)
    return np.where(np.isfinite(lower), lower + widths / 2, guess), widths


def _drawn_in(program: Program, lower: Floats, upper: Floats) -> tuple[Floats, Floats]:
    """Bounds such as 1e20, which stand for none, say nothing of a column's scale. They are brought
    down to that of the other rows, whose constants would be lost in rounding beside them."""
    is_vast = np.isfinite(upper - lower) & (upper - lower > _VAST)
    if not is_vast.any():
        return lower, upper
    joint = np.diff(program.matrix.indptr) > 1
    others = replace(program, matrix=program.matrix[joint], offset=program.offset[joint])
    if not (others.offset.any() or others.equality_offset.any()):
        return lower, upper
    reach = np.where(is_vast, np.sqrt(_VAST) * _natural_units(others, quantile=1.0), np.inf)
    nearest = np.clip(0.0, lower, upper)
    return np.maximum(lower, nearest - reach), np.minimum(upper, nearest + reach)


def _natural_units(program: Program, quantile: float = 0.5) -> Floats:
    """Scales for the columns in which the coefficients, and this quantile of the constants, are
    near 1."""
    units, matrix = np.ones(program.columns), program.stacked
    if matrix.nnz:
        by_row, units = rank.balancing(matrix)
        constants = np.abs(np.append(program.offset, program.equality_offset)) * by_row
        constants = constants[(constants > 0) & (np.diff(matrix.indptr) > 0)]
        if len(constants):
            units = units * np.sort(constants)[int(quantile * (len(constants) - 1))]
    return units
