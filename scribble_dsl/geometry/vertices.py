"""The vertices of a polytope or the routes of a graph, where there are few enough to list."""

from collections.abc import Iterator

import numpy as np
import scipy.linalg

from scribble_dsl.arrays import Flags, Floats, Integers
from scribble_dsl.errors import ModelError
from scribble_dsl.geometry.body import Body
from scribble_dsl.geometry.routes import Arcs

MOST_VERTICES = 5000
MOST_DIMENSIONS = 200
_MOST_RAYS = 2 * MOST_VERTICES  # on the way, while only some of the inequalities have cut
_MOST_WORK = 2e10  # multiplications spent on degenerate rays: about a second
_TIGHT = 1e-9  # the product of a unit row and a unit ray that counts as zero
_CHUNK = 256
_FIX = "Use the method `scribble`, which needs no list of vertices."


def vertices(body: Body) -> Floats:
    """One a row, with the auxiliary columns after the played ones.

    With auxiliary variables they are the vertices of the lifted polytope: their played parts hold
    all of K's vertices, and perhaps other points of K.
    """
    if body.conic.blocks:
        raise ModelError("this method plays the vertices of a polytope, but K is curved", fix=_FIX)
    if body.network:
        return _routes(Arcs.of(body.network), body.conic.played)
    if body.program.columns - len(body.conic.equalities) > MOST_DIMENSIONS:
        raise _too_many(f"lists vertices in up to {MOST_DIMENSIONS} dimensions, and K has more")
    chart, program = body.dense_chart, body.program
    # K is the slice t = 1 of the cone {(z, t) : rows . (z, t) >= 0}.
    moves = program.matrix @ chart.basis / program.slack(chart.origin)[:, None]
    rays = _extreme_rays(np.column_stack([moves, np.ones(len(moves))]))
    if len(rays) > MOST_VERTICES:
        raise _too_many(f"takes up to {MOST_VERTICES:,} vertices, and K has {len(rays):,}")
    # Each goes as far along its ray as the rows allow, less the margin for rounding.
    z = rays[:, :-1]
    z *= (1 - body.margin) / (-z @ moves.T).max(axis=1, keepdims=True)
    return chart.origin + z @ chart.basis.T


def _too_many(limit: str) -> ModelError:
    return ModelError(f"too many vertices: this method {limit}", fix=_FIX)


def _routes(arcs: Arcs, links: int) -> Floats:
    if (count := arcs.route_count()) > MOST_VERTICES:
        raise _too_many(f"takes up to {MOST_VERTICES:,} routes, and K has {count:,}")
    found = np.zeros((count, max(links, arcs.columns.max() + 1)))
    unfinished: list[tuple[int, list[int]]] = [(0, [])]
    rows = iter(found)
    while unfinished:
        stop, taken = unfinished.pop()
        leaving = range(arcs.starts[stop], arcs.starts[stop + 1])
        unfinished += [(arcs.heads[arc], [*taken, arc]) for arc in leaving]
        if not leaving:
            row = next(rows)
            np.add.at(row, arcs.links[taken], 1.0)
            row[arcs.columns[taken]] = 1.0
    return found


def _extreme_rays(rows: Floats) -> Floats:
    """Of the pointed cone {r : rows r >= 0}, by the double description method.

    Each row cuts the cone of those before it. Unlike Qhull, that can stop once it has too many.
    """
    size = rows.shape[1]
    rows = _unit(rows)
    first = scipy.linalg.qr(rows.T, mode="r", pivoting=True)[1][:size]
    rays, tight = _unit(np.linalg.inv(rows[first]).T), ~np.eye(size, dtype=bool)
    work = 0
    for row in np.delete(rows, first, axis=0):
        heights = rays @ row
        above, below = heights > _TIGHT, heights < -_TIGHT
        if not below.any():
            continue
        parts = [(rays[~below], np.column_stack([tight, ~above])[~below])]
        count = len(parts[0][0])
        for high, low, tested in _edges(tight, above, below, size):
            count, work = count + len(high), work + tested * tight.size
            if count > _MOST_RAYS or work > _MOST_WORK:
                raise _too_many(f"takes up to {MOST_VERTICES:,}, and gave up listing those of K")
            crossings = heights[high, None] * rays[low] - heights[low, None] * rays[high]
            shared = np.column_stack([tight[high] & tight[low], np.ones(len(high), dtype=bool)])
            parts.append((_unit(crossings), shared))
        rays, tight = (np.vstack(part) for part in zip(*parts, strict=True))
    return rays


def _edges(
    tight: Flags, above: Flags, below: Flags, size: int
) -> Iterator[tuple[Integers, Integers, int]]:
    """Batches of the pairs of neighbouring rays that have one end above and the other below.

    Two rays are neighbours if they share size - 2 tight rows or more, and no third has all those.
    No third can, if either has no more tight rows than it needs. Each batch comes with the number
    of pairs for which a third had to be sought.
    """
    marks, highs, lows = tight.astype(np.float32), np.flatnonzero(above), np.flatnonzero(below)
    is_degenerate, low_marks = tight.sum(axis=1) >= size, marks[lows]
    for first in range(0, len(highs), _CHUNK):
        some = highs[first : first + _CHUNK]
        i, j = np.nonzero(marks[some] @ low_marks.T >= size - 2)
        for start in range(0, len(i), _CHUNK):
            high, low = some[i[start : start + _CHUNK]], lows[j[start : start + _CHUNK]]
            is_edge = ~(is_degenerate[high] & is_degenerate[low])
            shared = marks[high[~is_edge]] * marks[low[~is_edge]]
            holders = shared @ marks.T == shared.sum(axis=1, keepdims=True)
            is_edge[~is_edge] = holders.sum(axis=1) == 2
            yield high[is_edge], low[is_edge], len(shared)


def _unit(rows: Floats) -> Floats:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)
