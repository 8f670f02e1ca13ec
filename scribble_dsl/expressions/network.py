"""A graph, and the acyclic part of it whose routes a model plays."""

from dataclasses import dataclass, field
from typing import Any

from scribble_dsl.arrays import Flags, Floats, Integers


@dataclass(frozen=True)
class Links:
    """A directed graph. A link that is not directed stands here once for each direction."""

    nodes: list[Any]  # ids, as the user knows them: whole numbers or text
    tails: Integers  # positions among the nodes
    heads: Integers
    data: dict[str, Floats] = field(default_factory=dict)  # a number for each link
    cost: str | None = None  # which of `data` is the nominal cost; with none, each link costs 1
    labels: list[str] | None = None  # other names for the nodes
    passable: Flags | None = None  # the nodes that a route may go through; with none, all
    places: Floats | None = None  # each node's x and y, for drawing


@dataclass(frozen=True)
class Network:
    """The played variables are the links, in their order. K is the hull of the routes along the
    arcs, which form an acyclic graph of their own, on stops that are numbered in topological order
    from 0 at the source. Arcs are sorted by tail, and each lies on some route."""

    links: Links
    source: int  # positions among the nodes
    target: int
    usable: Flags  # the links that a route of the whole graph may take
    arc_tails: Integers
    arc_heads: Integers
    arc_links: Integers
    arc_columns: Integers  # where each arc's flow stands among the played, then `aux`, variables
