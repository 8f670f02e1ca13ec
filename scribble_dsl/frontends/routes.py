"""Describes the routes between two nodes of a graph as a convex set of flows."""

from collections import Counter
from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse

from scribble_dsl.arrays import Flags, Integers
from scribble_dsl.errors import ModelError
from scribble_dsl.expressions.description import Constraint, Description, Origin, Relation
from scribble_dsl.expressions.expression import Expression
from scribble_dsl.expressions.graph import Graph
from scribble_dsl.expressions.network import Links, Network
from scribble_dsl.frontends.arcs import Arcs, forward_arcs, hop_arcs, usable_links
from scribble_dsl.wording import nearest


def describe(links: Links, source: int, target: int, max_links: int | None = None) -> Description:
    """The routes between the nodes at these positions."""
    description, names = Description(Graph(), []), link_names(links)
    x = description.graph.variable(names, (len(names),), sign=1)
    origin = Origin(text=f"a route from {links.nodes[source]} to {links.nodes[target]}")
    add_routes(description, x, links, source, target, None, max_links, origin)
    return description


def link_names(links: Links, name: str = "x") -> list[str]:
    """`x[3->4]`; further links between the same nodes are `x[3->4#2]` and so on."""
    names, seen = [], Counter[str]()
    for tail, head in zip(links.tails.tolist(), links.heads.tolist(), strict=True):
        pair = f"{links.nodes[tail]}->{links.nodes[head]}"
        seen[pair] += 1
        names.append(f"{name}[{pair}#{seen[pair]}]" if seen[pair] > 1 else f"{name}[{pair}]")
    return names


def find_node(links: Links, name: Any) -> int:
    """A node's position. Ids come before labels, and the exact spelling before any other case."""
    text = str(int(name) if isinstance(name, float) and name.is_integer() else name)
    if links.nodes.count(name) == 1:
        return links.nodes.index(name)
    ids, labels = [str(node) for node in links.nodes], links.labels or []
    for spelling in (str, str.casefold):
        for names in (ids, labels):
            found = [i for i, known in enumerate(names) if spelling(known) == spelling(text)]
            if len(found) == 1:
                return found[0]
            if found:
                listed = ", ".join(repr(links.nodes[i]) for i in found[:8])
                raise ModelError(
                    f"{text!r} could be any of {len(found)} nodes",
                    fix=f"Give its id, such as one of {listed}.",
                )
    raise ModelError(f"the graph has no node {text!r}", fix=_suggestion(text, [*labels, *ids]))


def add_routes(
    description: Description,
    x: Expression,
    links: Links,
    source: int,
    target: int,
    closed: Flags | None,
    max_links: int | None,
    origin: Origin,
) -> None:
    """Confine the played variables `x`, one a link, to the hull of a set of routes. The ends are
    positions among the nodes."""
    try:
        usable = _usable(links, source, target, closed)
        if max_links is None:
            arcs = forward_arcs(links, source, target, usable)
        elif isinstance(max_links, Integral) and not isinstance(max_links, bool):
            arcs = hop_arcs(links, source, target, usable, int(max_links))
        else:
            raise ModelError(f"max_links must be a whole number such as 8, not {max_links!r}")
    except ModelError as error:
        raise error.at(origin.span) from None

    if max_links is None:
        flows, columns = x.take(arcs.links), arcs.links
        zero = x.take(np.setdiff1d(np.arange(x.size), arcs.links))
    else:
        flows, first = _hop_flows(description.graph, arcs)
        columns = first + np.arange(flows.size)
        zero = x - flows.mapped(_incidence(arcs.links, x.size), x.shape)
    description.constraints += [
        Constraint(expression, relation, origin)
        for expression, relation in [
            (flows, Relation.NONNEGATIVE),
            (_imbalance(flows, arcs), Relation.ZERO),
            (zero, Relation.ZERO),
        ]
        if expression.size
    ]
    description.network = Network(links, source, target, usable, *arcs, columns)


def _usable(links: Links, source: int, target: int, closed: Flags | None) -> Flags:
    start, end = (node_title(links, node) for node in (source, target))
    if source == target:
        raise ModelError(f"the route starts and ends at the same node, {start}")
    every = np.ones(len(links.tails), dtype=bool)
    usable = usable_links(links, source, target, every if closed is None else ~closed)
    if usable.any():
        return usable
    fix = None
    if usable_links(links, source, target, every).any():
        fix = "Every route takes a link that is closed."
    elif usable_links(links, target, source, every).any():
        fix = f"Links have a direction: there is a route from {end} to {start}."
    raise ModelError(f"there is no route from {start} to {end}: the target is unreachable", fix=fix)


def node_title(links: Links, node: int) -> str:
    """Its id, with its label where that says more."""
    name = str(links.nodes[node])
    label = links.labels[node] if links.labels else name
    return name if label in (name, "") else f"{label} ({name})"


def _hop_flows(graph: Graph, arcs: Arcs) -> tuple[Expression, int]:
    """An auxiliary variable for each arc, and where the first stands among all the variables."""
    first = sum(len(graph.variables(played)[0]) for played in (True, False))
    names = [f"hop_flow[{i + 1}]" for i in range(len(arcs.links))]
    return graph.variable(names, (len(names),), played=False, sign=1), first


def _imbalance(flows: Expression, arcs: Arcs) -> Expression:
    """Outflow less inflow and supply, at each stop but the target, whose balance then follows."""
    last = int(arcs.heads.max())
    net = _incidence(arcs.tails, last + 1) - _incidence(arcs.heads, last + 1)
    return flows.mapped(net[:last], (last,)) - (np.arange(last) == 0)


def _incidence(rows: Integers, height: int) -> sparse.csr_array:
    """Column j has a one in row `rows[j]`."""
    width = len(rows)
    return sparse.csr_array((np.ones(width), (rows, np.arange(width))), shape=(height, width))


def _suggestion(text: str, names: list[str]) -> str | None:
    known = dict.fromkeys(filter(None, names))
    if near := nearest(text, known, count=3):
        return f"Did you mean {' or '.join(map(repr, near))}?"
    return f"Its nodes include {', '.join(map(repr, list(known)[:8]))}." if known else None
