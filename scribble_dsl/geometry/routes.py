"""Routes along a network's arcs: the cheapest, one drawn from a flow, and the nodes of either."""

import json
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from scribble_dsl.arrays import Floats, Integers
from scribble_dsl.compiled import random
from scribble_dsl.compiled.jit import entry, kernel
from scribble_dsl.compiled.vectors import clear
from scribble_dsl.expressions.network import Network


class Arcs(NamedTuple):
    """A network's acyclic graph. Stops are in topological order, and the last is the target."""

    starts: Integers  # the arcs that leave stop i are starts[i]:starts[i + 1]
    heads: Integers
    links: Integers
    columns: Integers  # of their flows
    costs: Floats  # room for a cost on each arc
    to_go: Floats  # and for each stop's least cost to the target

    @classmethod
    def of(cls, network: Network) -> "Arcs":
        stops = int(network.arc_heads.max()) + 1
        starts = np.searchsorted(network.arc_tails, np.arange(stops + 1))
        parts = starts, network.arc_heads, network.arc_links, network.arc_columns
        starts, heads, links, columns = (np.array(part, dtype=np.int64) for part in parts)
        return cls(starts, heads, links, columns, np.zeros(len(heads)), np.zeros(stops))

    def cheapest(self, arc_costs: Floats, size: int) -> Floats:
        """How often the cheapest route takes each of `size` links."""
        self.costs[:] = arc_costs
        flow = np.zeros(int(self.columns.max()) + 1 + size)
        _cheapest(self, flow)
        return flow[:size]

    def likeliest(self, flow: Floats, size: int) -> Floats:
        """The route that is drawn most often from this flow."""
        on_arcs = np.maximum(flow[self.columns], 1e-300)
        leaving = np.add.reduceat(on_arcs, self.starts[:-2]).repeat(np.diff(self.starts[:-1]))
        return self.cheapest(-np.log(on_arcs / leaving), size)

    def route_count(self) -> int:
        """How many routes there are."""
        starts, heads = self.starts.tolist(), self.heads.tolist()
        onward = [1] * len(self.to_go)
        for stop in reversed(range(len(onward) - 1)):
            onward[stop] = sum(onward[head] for head in heads[starts[stop] : starts[stop + 1]])
        return onward[0]


@kernel
def cheapest(arcs: Arcs, out: Floats) -> None:
    """Writes the columns of the cheapest route under `arcs.costs`: its links, and its arcs."""
    last = len(arcs.to_go) - 1
    arcs.to_go[last] = 0.0
    for stop in range(last - 1, -1, -1):
        arc = _best_arc(arcs, stop)
        arcs.to_go[stop] = arcs.costs[arc] + arcs.to_go[arcs.heads[arc]]
    clear(out)
    stop = 0
    while stop < last:
        arc = _best_arc(arcs, stop)
        out[arcs.links[arc]] += 1.0
        out[arcs.columns[arc]] = 1.0
        stop = arcs.heads[arc]


@kernel
def _best_arc(arcs: Arcs, stop: int) -> int:
    best, least = arcs.starts[stop], np.inf
    for arc in range(arcs.starts[stop], arcs.starts[stop + 1]):
        cost = arcs.costs[arc] + arcs.to_go[arcs.heads[arc]]
        if cost < least:
            best, least = arc, cost
    return best


@entry
def _cheapest(arcs: Arcs, out: Floats) -> None:
    cheapest(arcs, out)


@kernel
def draw(arcs: Arcs, flow: Floats, stream: random.Stream, out: Floats) -> None:
    """Leaves each stop by an arc chosen in proportion to its flow, so that `out` has the flow for
    its mean."""
    clear(out)
    stop = 0
    while stop < len(arcs.to_go) - 1:
        first, last = arcs.starts[stop], arcs.starts[stop + 1] - 1
        leaving = 0.0
        for arc in range(first, last + 1):
            leaving += flow[arcs.columns[arc]]
        left, arc = leaving * random.uniform(stream), first
        while arc < last and left >= flow[arcs.columns[arc]]:
            left -= flow[arcs.columns[arc]]
            arc += 1
        out[arcs.links[arc]] += 1.0
        stop = arcs.heads[arc]


class Signposts(NamedTuple):
    """What it takes to tell a route's nodes from its links, as plain arrays."""

    tails: Integers
    heads: Integers
    source: int
    target: int
    nodes: NDArray[np.uint8]  # their ids, in JSON

    @classmethod
    def of(cls, network: Network) -> "Signposts":
        links = network.links
        ids = np.frombuffer(json.dumps(links.nodes).encode(), dtype=np.uint8).copy()
        tails, heads = (np.array(ends, dtype=np.int64) for ends in (links.tails, links.heads))
        return cls(tails, heads, int(network.source), int(network.target), ids)

    def route(self, x: Floats) -> list[Any]:
        """The nodes of a walk that takes each link `x` times (Hierholzer's method)."""
        counts = np.rint(x).astype(np.int64)
        exits: dict[int, list[int]] = {}
        for link in np.flatnonzero(counts > 0):
            exits.setdefault(int(self.tails[link]), []).extend(
                [int(self.heads[link])] * counts[link]
            )
        walk, stack = [], [self.source]
        while stack:
            if exits.get(stack[-1]):
                stack.append(exits[stack[-1]].pop())
            else:
                walk.append(stack.pop())
        balance = np.zeros(max(self.tails.max(), self.heads.max()) + 1)
        np.add.at(balance, np.r_[self.tails, self.heads], np.r_[x, -x])
        balance[[self.source, self.target]] -= 1, -1
        if np.abs(np.r_[balance, x - counts]).max() > 1e-6 or len(walk) != np.abs(counts).sum() + 1:
            raise ValueError("this vector is not one route from the source to the target")
        ids = json.loads(self.nodes.tobytes())
        return [ids[node] for node in reversed(walk)]


def cheapest_anywhere(network: Network, costs: Floats) -> Floats | None:
    """The cheapest route of the whole graph. None if a cycle has a negative cost."""
    from scipy import sparse
    from scipy.sparse import csgraph

    links, usable = network.links, np.flatnonzero(network.usable)
    dearest_first = usable[np.argsort(-costs[usable])].tolist()
    between = {(int(links.tails[link]), int(links.heads[link])): link for link in dearest_first}
    size, chosen = len(links.nodes), list(between.values())
    ends = links.tails[chosen].astype(np.int32), links.heads[chosen].astype(np.int32)
    graph = sparse.csr_array((costs[chosen], ends), shape=(size, size))
    search = csgraph.dijkstra if costs[chosen].min() >= 0 else csgraph.bellman_ford
    try:
        _, before = search(graph, indices=network.source, return_predecessors=True)
    except csgraph.NegativeCycleError:
        return None
    route, node = np.zeros(len(costs)), network.target
    while node != network.source:
        route[between[int(before[node]), node]] = 1.0
        node = int(before[node])
    return route
