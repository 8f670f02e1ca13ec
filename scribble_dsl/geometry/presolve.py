"""Simplifications that leave the set as it is and make its barrier smaller."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from scribble_dsl.arrays import Floats, Integers
from scribble_dsl.expressions.expression import Expression, concatenate
from scribble_dsl.geometry.conic import ConicSet, Rows
from scribble_dsl.geometry.program import EPSILON

# A constraint with no variable left in it may fail by this much: the rounding of its constants.
_CONSTANT_TOLERANCE = 1e-12


class Infeasible(Exception):
    """The set is empty. `conflict` works out why."""


@dataclass(frozen=True)
class Simplified:
    conic: ConicSet
    pairs: Integers  # the rows that bound one quantity from both sides, one pair a row
    lower: Floats  # each column's own bounds
    upper: Floats


def with_domain_rows(conic: ConicSet) -> ConicSet:
    """Adds a row for each entry of a block that has to be positive.

    `-log(gap)` is self-concordant together with any barrier whose local norm bounds the relative
    change of those entries (Nesterov and Nemirovski's compatibility). So blocks may share these
    rows, and presolve may drop any that the remaining rows imply.
    """
    if not conic.blocks:
        return conic
    domains = [block.domain for block in conic.blocks]
    origins = np.repeat([block.origin for block in conic.blocks], [part.size for part in domains])
    return replace(conic, rows=conic.rows.extended(concatenate(domains), origins))


def simplify(conic: ConicSet, notes: Counter[str]) -> Simplified:
    """Drops constant, repeated and plainly redundant rows, counting in `notes` what it did."""
    rows = _without_constants(conic.rows, highest=np.inf)
    equalities = _without_constants(conic.equalities, highest=_CONSTANT_TOLERANCE)
    lower, upper = _column_bounds(rows.expression, len(conic.names))
    needed = ~_implied_by_bounds(rows.expression, lower, upper)
    kept, pairs, closed = _tightest(rows.expression, needed.nonzero()[0])
    notes["redundant rows dropped"] += len(rows) - len(kept) - 2 * len(closed)
    if len(closed):
        notes["hidden equalities found"] += len(closed)
        equalities = equalities.extended(rows.expression.take(closed), rows.origins[closed])
    conic = replace(conic, rows=rows.take(kept), equalities=equalities)
    return Simplified(conic, np.searchsorted(kept, pairs), lower, upper)


def _without_constants(rows: Rows, highest: float) -> Rows:
    constant = np.diff(rows.expression.starts) == 0
    if not constant.any():
        return rows
    values = rows.expression.offset[constant]
    if (values < -_CONSTANT_TOLERANCE).any() or (values > highest).any():
        raise Infeasible
    return rows.take((~constant).nonzero()[0])


def _column_bounds(rows: Expression, columns: int) -> tuple[Floats, Floats]:
    single = (np.diff(rows.starts) == 1).nonzero()[0]
    column, coefficient = rows.symbols[rows.starts[single]], rows.coefficients[rows.starts[single]]
    bound, below = -rows.offset[single] / coefficient, coefficient > 0
    lower, upper = np.full(columns, -np.inf), np.full(columns, np.inf)
    np.maximum.at(lower, column[below], bound[below])
    np.minimum.at(upper, column[~below], bound[~below])
    return lower, upper


def _implied_by_bounds(rows: Expression, lower: Floats, upper: Floats) -> np.ndarray:
    worst = np.where(rows.coefficients > 0, lower[rows.symbols], upper[rows.symbols])
    least = np.bincount(rows.owners, rows.coefficients * worst, rows.size) + rows.offset
    return (least >= 0) & (np.diff(rows.starts) > 1)


def _tightest(rows: Expression, candidates: Integers) -> tuple[Integers, Integers, Integers]:
    """Of parallel rows, the tightest on each side.

    Returns the rows to keep, the pairs among them that face each other, and one row of each pair
    that leaves no room between its sides.
    """
    leading = rows.coefficients[rows.starts[:-1]]
    mantissas, exponents = np.frexp(rows.coefficients / leading[rows.owners])
    rounded = np.ldexp(np.round(mantissas * 2.0**46), exponents)
    terms = np.column_stack([rows.symbols, rounded]).tobytes()
    starts, room = (16 * rows.starts).tolist(), (rows.offset / np.abs(leading)).tolist()

    sides: dict[bytes, dict[bool, int]] = {}
    for row, rising in zip(candidates.tolist(), (leading[candidates] > 0).tolist(), strict=True):
        group = sides.setdefault(terms[starts[row] : starts[row + 1]], {})
        if rising not in group or room[row] < room[group[rising]]:
            group[rising] = row

    kept, pairs, closed = [], [], []
    for group in sides.values():
        members = list(group.values())
        if len(members) == 2:
            width = room[members[0]] + room[members[1]]
            if abs(width) <= 16 * EPSILON * abs(room[members[0]]):
                closed.append(members[0])
                continue
            if width < 0:
                raise Infeasible
            pairs.append(members)
        kept += members
    facing = np.array(pairs, dtype=np.int64).reshape(-1, 2)
    return np.array(sorted(kept), dtype=np.int64), facing, np.array(closed, dtype=np.int64)
