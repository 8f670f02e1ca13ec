"""Simplifications that leave the set as it is and make its barrier smaller."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from scribble_dsl.arrays import Floats, Integers
from scribble_dsl.expressions.expression import Expression, concatenate
from scribble_dsl.geometry import faces
from scribble_dsl.geometry.conic import Block, ConicSet, Rows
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
    return replace(conic, rows=_with_domains(conic.rows, conic.blocks))


def with_own_domain_rows(conic: ConicSet) -> ConicSet:
    """After presolve: repeats the rows that a block has to have to itself, if they are shared.

    The power cone's barrier is known to be self-concordant only as a whole.
    """
    own = [block for block in conic.blocks if not block.family.shares_domain]
    if not own:
        return conic
    nothing = conic.rows.take(np.zeros(0, dtype=np.int64))
    others = [block for block in conic.blocks if block.family.shares_domain]
    needed, shared = (_without_constants(_with_domains(nothing, b), np.inf) for b in (own, others))
    # A row that is there may serve one block, unless it also stands in for another's domain.
    spare, relied_on = Counter(_identities(conic.rows)), set(_identities(shared))
    stands_in = not relied_on <= set(spare)
    spare.subtract(relied_on)
    missing = []
    for row, key in enumerate(_identities(needed)):
        spare[key] -= 1
        if stands_in or spare[key] < 0:
            missing.append(row)
    added = needed.take(np.array(missing, dtype=np.int64))
    return replace(conic, rows=conic.rows.extended(added.expression, added.origins))


def _with_domains(rows: Rows, blocks: list[Block]) -> Rows:
    if not blocks:
        return rows
    domains = [block.domain for block in blocks]
    origins = np.repeat([block.origin for block in blocks], [part.size for part in domains])
    return rows.extended(concatenate(domains), origins)


def simplify(conic: ConicSet, notes: Counter[str]) -> Simplified:
    """Drops constant, repeated and plainly redundant rows, counting in `notes` what it did."""
    _without_constants(conic.rows, highest=np.inf)  # before any block's constants are relied on
    conic = faces.on_their_faces(conic)
    rows = _without_constants(conic.rows, highest=np.inf)
    equalities = _without_constants(conic.equalities, highest=_CONSTANT_TOLERANCE)
    lower, upper = _column_bounds(rows.expression, len(conic.names))
    needed = ~_implied_by_bounds(rows.expression, lower, upper)
    kept, pairs, closed = _tightest(rows.expression, needed.nonzero()[0])
    notes["repeated or redundant inequalities dropped"] += len(rows) - len(kept) - 2 * len(closed)
    if len(closed):
        notes["pairs of bounds that meet, made equalities"] += len(closed)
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


def _normalised(rows: Expression) -> tuple[list[bytes], list[bool], list[float]]:
    """Each row over its leading coefficient: a key that parallel rows share, whether that
    coefficient is positive, and the offset in units of its size."""
    leading = rows.coefficients[rows.starts[:-1]]
    mantissas, exponents = np.frexp(rows.coefficients / leading[rows.owners])
    rounded = np.ldexp(np.round(mantissas * 2.0**46), exponents)
    terms = np.column_stack([rows.symbols, rounded]).tobytes()
    keys = [terms[first:last] for first, last in pairwise((16 * rows.starts).tolist())]
    return keys, (leading > 0).tolist(), (rows.offset / np.abs(leading)).tolist()


def _identities(rows: Rows) -> list[tuple[bytes, bool, float]]:
    return list(zip(*_normalised(rows.expression), strict=True))


def _tightest(rows: Expression, candidates: Integers) -> tuple[Integers, Integers, Integers]:
    """Of parallel rows, the tightest on each side.

    Returns the rows to keep, the pairs among them that face each other, and one row of each pair
    that leaves no room between its sides.
    """
    directions, rises, room = _normalised(rows)
    sides: dict[bytes, dict[bool, int]] = {}
    for row in candidates.tolist():
        group, rising = sides.setdefault(directions[row], {}), rises[row]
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
