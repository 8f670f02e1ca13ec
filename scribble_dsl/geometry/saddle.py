"""Least squares under equalities, kept sparse: the v with M'M v + E'y = b and E v = c.

It factors [[-I, M, 0], [M', 0, E'], [0, E, 0]]. Short rows of M go first, which forms their part of
M'M. Long rows and equalities go after their own variables, so that they fill nothing in and every
pivot has a known sign. Only a variable that stands in very many of them, a hub, goes after them.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import sparse

from scribble_dsl.arrays import Flags, Floats, Integers
from scribble_dsl.compiled import ldl
from scribble_dsl.compiled.csr import Csr, Indices
from scribble_dsl.compiled.jit import entry, kernel
from scribble_dsl.compiled.vectors import clear

_SHORT = 10  # entries in a row
_RIDGE = 1e-6  # holds a variable that the short rows leave free, as a share of its curvature
_EXACT = 1e-14  # an equality's residual, as a share of its terms
_ACCEPTABLE = 1e-12
_REFINEMENTS = 4


class Saddle(NamedTuple):
    rows: Csr  # M
    equalities: Csr  # E
    factor: ldl.Factor
    short: int  # so many unknowns, the short rows, come first
    places: Indices  # among the unknowns: of each variable, then of each equality
    sources: Indices  # for each entry of the factor's matrix, its place in `entries`
    entries: Floats  # the values of M, then those of E
    curvatures: Floats  # of each variable, at the least
    sizes: Floats  # of each equality's terms, at the least
    residual: Floats
    multipliers: Floats  # y, from the last solve
    unknowns: Floats


def prepare(rows: sparse.csr_array, equalities: sparse.csr_array, widths: Floats) -> Saddle:
    """For matrices M with the pattern of `rows`, whose values are `entries[: rows.nnz]`."""
    (count, variables), fixed = rows.shape, equalities.shape[0]
    stacked = sparse.vstack([rows, equalities], format="csr")
    order, short = _order(stacked, count, widths)
    place = np.argsort(order)
    size = len(order)
    ends = place[variables + np.arange(count + fixed).repeat(np.diff(stacked.indptr))]
    ends = ends, place[stacked.indices]
    triplets = np.arange(stacked.nnz) + 1, (np.maximum(*ends), np.minimum(*ends))
    lower = sparse.csr_array(triplets, shape=(size, size))
    diagonal = np.repeat([0.0, -1.0, 0.0], [variables, count, fixed])[order]
    saddle = Saddle(
        Csr.of(rows),
        Csr.of(equalities),
        ldl.analyse(Csr.of(lower), diagonal, np.zeros(size)),
        short,
        np.append(place[:variables], place[variables + count :]).astype(np.uint32),
        (lower.data - 1).astype(np.uint32),
        stacked.data.copy(),
        np.zeros(variables),
        np.zeros(fixed),
        np.zeros(fixed),
        np.zeros(fixed),
        np.zeros(size),
    )
    set_widths(saddle, equalities, widths)
    return saddle


def set_widths(saddle: Saddle, equalities: sparse.csr_array, widths: Floats) -> None:
    """Sets what counts as small."""
    saddle.curvatures[:] = widths**-2.0
    saddle.sizes[:] = abs(equalities) @ widths


def hold_firmly(saddle: Saddle, is_fixed: Flags) -> None:
    """A ridge changes nothing for variables that the equalities fix. A weak one would make the
    equalities' pivots so large that the small ones among them seem to cancel."""
    saddle.curvatures[is_fixed] /= _RIDGE


def _order(stacked: sparse.csr_array, count: int, widths: Floats) -> tuple[Integers, int]:
    """The order of the unknowns (variables, rows, equalities), and how many short rows lead it."""
    pattern = sparse.csr_array(
        (np.ones(stacked.nnz), stacked.indices, stacked.indptr), stacked.shape
    )
    variables, lengths = stacked.shape[1], np.diff(stacked.indptr)
    is_row = np.arange(len(lengths)) < count
    is_short = is_row & (lengths <= _SHORT)
    is_short |= is_row & (lengths**2 <= 4 * variables) & (pattern @ (is_short @ pattern == 0) > 0)
    short, late = pattern[is_short], pattern[~is_short].tocoo()

    graph = sparse.block_array([[short.T @ short, late.T], [late, None]], format="csr")
    turn = _minimum_degree(graph)
    is_hub = np.bincount(late.col, minlength=variables) > hub_degree(len(turn))
    waits = ~is_hub[late.col]
    if is_hub.any():
        # An equality that depends on others but for its hubs would have no pivot before them.
        rest = (stacked[count:] @ sparse.diags_array(widths))[:, ~is_hub]
        needs_hubs = ~is_row
        needs_hubs[count + independent_equalities(euclidean(rest))] = False
        waits |= needs_hubs[~is_short][late.row]
    np.maximum.at(turn, variables + late.row[waits], turn[late.col[waits]] + 0.5)
    others = np.append(np.arange(variables), variables + np.flatnonzero(~is_short))
    order = np.append(variables + np.flatnonzero(is_short), others[np.argsort(turn, kind="stable")])
    return order, int(is_short.sum())


def hub_degree(nodes: int) -> float:
    """In a graph of so many nodes, one with more neighbours than this is a hub."""
    return 5 * math.sqrt(nodes)


def _minimum_degree(graph: sparse.csr_array) -> Floats:
    """Each node's turn, by SuperLU. Hubs, which would take it quadratic time, go last."""
    from scipy.sparse.linalg import spilu

    degrees = np.diff(graph.indptr)
    turn = np.full(len(degrees), len(degrees) - 1.0)
    ordinary = np.flatnonzero(degrees <= hub_degree(len(degrees)))
    if len(ordinary):
        part = graph[ordinary][:, ordinary]
        dominant = (part + sparse.diags_array(1 + 2 * part.sum(axis=1))).tocsc()
        settings = {"diag_pivot_thresh": 0, "options": {"SymmetricMode": True}}
        turn[ordinary] = spilu(dominant, 1, 1, permc_spec="MMD_AT_PLUS_A", **settings).perm_c
    return turn


@kernel
def factorize(saddle: Saddle) -> None:
    """For the values now in `saddle.rows`."""
    rows, floors = saddle.rows, saddle.factor.floors
    for j in range(len(saddle.curvatures)):
        floors[saddle.places[j]] = _RIDGE * saddle.curvatures[j]
    for k in range(len(rows.values)):
        saddle.entries[k] = rows.values[k]
        floors[saddle.places[rows.columns[k]]] += _RIDGE * rows.values[k] ** 2
    for k in range(len(saddle.sources)):
        saddle.factor.lower.values[k] = saddle.entries[saddle.sources[k]]
    ldl.factorize(saddle.factor)


@kernel
def solve(saddle: Saddle, sign: float, force: Floats, start: Floats, out: Floats) -> bool:
    """The v for b = sign * force with E (start + v) = 0; an empty `start` stands for zero.

    It is refined until the equalities hold. If they will not, it says so and gives v = 0.
    """
    places, unknowns, residual = saddle.places, saddle.unknowns, saddle.residual
    clear(out)
    clear(saddle.multipliers)
    for j in range(len(out)):
        unknowns[places[j]] = sign * force[j]
    error = _measure(saddle, start, out)
    for _ in range(1 + _REFINEMENTS):
        for i in range(len(residual)):
            unknowns[places[len(out) + i]] = -residual[i]
        ldl.solve(saddle.factor, saddle.short, unknowns)
        for j in range(len(out)):
            out[j] += unknowns[places[j]]
        for i in range(len(residual)):
            saddle.multipliers[i] += unknowns[places[len(out) + i]]
        clear(unknowns[saddle.short :])
        error = _measure(saddle, start, out)
        if error <= _EXACT:
            break
    if not error <= _ACCEPTABLE:
        clear(out)
    return error <= _ACCEPTABLE


@kernel
def _measure(saddle: Saddle, start: Floats, step: Floats) -> float:
    """Sets the residual to E (start + step), and returns its largest share of its terms."""
    equalities, worst = saddle.equalities, 0.0
    starts, columns, values = equalities.starts, equalities.columns, equalities.values
    for i in range(len(saddle.residual)):
        total, size = 0.0, saddle.sizes[i]
        for k in range(starts[i], starts[i + 1]):
            term = values[k] * (step[columns[k]] + (start[columns[k]] if len(start) else 0.0))
            total += term
            size += abs(term)
        saddle.residual[i] = total
        worst = max(abs(total) / size, worst)
    return worst


def euclidean(equalities: sparse.csr_array) -> Saddle:
    """The factored system for M = I."""
    variables = equalities.shape[1]
    saddle = prepare(sparse.eye_array(variables, format="csr"), equalities, np.ones(variables))
    _factorize(saddle)
    return saddle


def independent_equalities(saddle: Saddle) -> Integers:
    variables = len(saddle.places) - len(saddle.sizes)
    return np.flatnonzero(saddle.factor.inverse_pivots[saddle.places[variables:]])


def least_change(saddle: Saddle, excess: Floats) -> Floats:
    """The v of least |M v| with E v = -excess."""
    variables = len(saddle.places) - len(excess)
    unknowns = np.zeros_like(saddle.unknowns)
    unknowns[saddle.places[variables:]] = -excess
    _solve_unknowns(saddle.factor, saddle.short, unknowns)
    return unknowns[saddle.places[:variables]]


@entry
def _factorize(saddle: Saddle) -> None:
    factorize(saddle)


@entry
def _solve_unknowns(factor: ldl.Factor, first: int, unknowns: Floats) -> None:
    ldl.solve(factor, first, unknowns)
