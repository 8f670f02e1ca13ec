"""Chooses the acyclic graph whose routes a model plays.

Flows on a graph with cycles may go round them, so they are not mixtures of routes. On an acyclic
graph they are.
"""

import graphlib
from typing import NamedTuple

import numpy as np
from scipy import sparse

from scribble_dsl.arrays import Flags, Floats, Integers
from scribble_dsl.errors import ModelError
from scribble_dsl.expressions.network import Links
from scribble_dsl.frontends.limits import Limit
from scribble_dsl.wording import counted

MAX_LINKS = Limit(10_000, "links in a route for max_links")
COPIES = Limit(200_000, "copies of links, one for each hop that max_links allows")
# The least that a link costs, as a share of the shortest route: far above rounding error.
_LEAST_COST = 1e-10


class Arcs(NamedTuple):
    """As in `Network`."""

    tails: Integers
    heads: Integers
    links: Integers


def usable_links(links: Links, source: int, target: int, allowed: Flags) -> Flags:
    """Those of the allowed links that lie on some walk which meets each end once."""
    tails, heads = links.tails, links.heads
    usable = allowed & (tails != heads) & (heads != source) & (tails != target)
    if links.passable is not None:
        usable &= links.passable[heads] | (heads == target)
    before, after = _distances(links, source, target, usable, np.ones(len(tails)))
    return usable & np.isfinite(before[tails] + after[heads])


def forward_arcs(links: Links, source: int, target: int, usable: Flags) -> Arcs:
    """The links that lead forward in one order of the nodes.

    Strong components come in topological order, so only links on a cycle can be lost. Inside a
    component, nodes go by the share of the way that lies behind them.
    """
    stages = component_order(links, usable)
    on_cycle = usable & (stages[links.tails] == stages[links.heads])
    keys = [_progress(links, source, target, usable), stages] if on_cycle.any() else [stages]
    ranks = np.lexsort(keys).argsort()

    def forward(ranks: Integers) -> Integers:
        rising = usable & (ranks[links.tails] < ranks[links.heads])
        return np.flatnonzero(usable_links(links, source, target, rising))

    ranks = _with_detours(links, source, usable, ranks, np.unique(links.heads[forward(ranks)]))
    kept = forward(ranks)
    return _numbered(ranks[links.tails[kept]], ranks[links.heads[kept]], kept)


def hop_arcs(links: Links, source: int, target: int, usable: Flags, max_links: int) -> Arcs:
    """A copy of a link for each hop at which a walk of up to `max_links` links can take it."""
    MAX_LINKS.check(max_links)
    count = len(links.nodes)
    before, after = _distances(links, source, target, usable, np.ones(len(usable)))
    if max_links < (fewest := int(before[target])):
        raise ModelError(
            f"max_links {max_links} is too small: every route has at least "
            + counted(fewest, "link")
        )
    # A route leaves each node at most once, so further hops would add only walks.
    most = min(max_links, len(np.unique(links.tails[usable])))
    chosen = np.flatnonzero(usable)
    leaving = sparse.csr_array(
        (np.ones(len(chosen)), (links.tails[chosen], chosen)), shape=(count, len(usable))
    )
    layers, reached, total = [], np.array([source]), 0
    for hop in range(most):
        taken = leaving[reached].indices.astype(np.int64)
        taken = taken[hop + 1 + after[links.heads[taken]] <= most]
        COPIES.check(total := total + len(taken))
        layers.append(taken)
        reached = np.unique(links.heads[taken])
    copied = np.concatenate(layers)
    hops = np.arange(most).repeat([len(layer) for layer in layers])
    arrivals = np.where(links.heads[copied] == target, most, hops + 1)
    return _numbered(
        hops * count + links.tails[copied], arrivals * count + links.heads[copied], copied
    )


def _progress(links: Links, source: int, target: int, usable: Flags) -> Floats:
    """d(s, v) / (d(s, v) + d(v, t)), which rises along every shortest route if no link is free."""
    costs = links.data[links.cost] if links.cost else np.ones(len(usable))
    faulty = np.flatnonzero(usable & ~(np.isfinite(costs) & (costs >= 0)))
    if len(faulty):
        tail, head = (links.nodes[ends[faulty[0]]] for ends in (links.tails, links.heads))
        raise ModelError(
            f"the link {tail}->{head} has {links.cost} {costs[faulty[0]]:g}: on a graph with "
            "cycles, routes are chosen by this cost, which must be finite and at least 0",
            fix="Correct it, or give max_links, which needs no costs.",
        )
    shortest = _distances(links, source, target, usable, costs)[0][target]
    scale = shortest or costs[costs > 0].min(initial=1.0)
    before, after = _distances(links, source, target, usable, costs.clip(_LEAST_COST * scale))
    way = before + after
    return np.divide(before, way, out=np.zeros(len(way)), where=np.isfinite(way))


def _with_detours(
    links: Links, source: int, usable: Flags, ranks: Integers, served: Integers
) -> Integers:
    """New ranks. Each node that no route serves moves to just after the first served node that
    leads to it, nearest first. So a one-way detour is kept even if it sets out the wrong way."""
    from scipy.sparse.csgraph import dijkstra

    count = len(ranks)
    aside = _cheapest(links, usable & ~np.isin(links.heads, served), np.ones(len(usable)))
    # Fewer than `count` hops fit between the head starts of two served nodes.
    head_starts = sparse.csr_array(
        (count * (ranks[served] + 1.0), (np.full(len(served), source), served)), aside.shape
    )
    return np.argsort(dijkstra(aside + head_starts, indices=source), kind="stable").argsort()


def component_order(links: Links, usable: Flags) -> Integers:
    """For each node, the place of its strong component in a topological order."""
    from scipy.sparse.csgraph import connected_components

    matrix = _cheapest(links, usable, np.ones(len(usable)))
    count, components = connected_components(matrix, connection="strong")
    sorter = graphlib.TopologicalSorter[int](dict.fromkeys(range(count), ()))
    tails, heads = components[links.tails[usable]], components[links.heads[usable]]
    for tail, head in zip(tails.tolist(), heads.tolist(), strict=True):
        if tail != head:
            sorter.add(head, tail)
    return np.argsort(list(sorter.static_order()))[components]


def _distances(
    links: Links, source: int, target: int, chosen: Flags, costs: Floats
) -> tuple[Floats, Floats]:
    """From the source to each node, and from each node to the target."""
    from scipy.sparse.csgraph import dijkstra

    matrix = _cheapest(links, chosen, costs)
    return dijkstra(matrix, indices=source), dijkstra(matrix.T, indices=target)


def _cheapest(links: Links, chosen: Flags, costs: Floats) -> sparse.csr_array:
    """The least cost from node to node; SciPy would add up parallel links."""
    count = len(links.nodes)
    by_cost = np.flatnonzero(chosen)[costs[chosen].argsort()]
    pairs = np.ravel_multi_index((links.tails[by_cost], links.heads[by_cost]), (count, count))
    kept = by_cost[np.unique(pairs, return_index=True)[1]]
    return sparse.csr_array((costs[kept], (links.tails[kept], links.heads[kept])), (count, count))


def _numbered(tails: Integers, heads: Integers, links: Integers) -> Arcs:
    """From arcs whose ends are any numbers that rise along them."""
    stops = np.union1d(tails, heads)
    order = np.lexsort((links, tails))
    return Arcs(stops.searchsorted(tails[order]), stops.searchsorted(heads[order]), links[order])
