"""Which nodes of a graph an expression is built from."""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from scribble_dsl.arrays import Integers
from scribble_dsl.expressions.expression import Expression
from scribble_dsl.expressions.graph import Application, Graph, Variable


def applications(graph: Graph, expressions: Iterable[Expression]) -> list[Application]:
    """The applications that the expressions use at any depth, each after those that it uses."""
    found: dict[int, Application] = {}
    pending = list(expressions)
    while pending:
        symbols = np.concatenate([expression.symbols for expression in pending])
        pending = []
        for node in _nodes(graph, np.unique(symbols)):
            if isinstance(node, Application) and node.first not in found:
                found[node.first] = node
                pending.extend(node.arguments)
    return [found[first] for first in sorted(found)]


def by_node(firsts: Integers, symbols: Integers) -> Iterator[tuple[int, Integers]]:
    """For the nodes that start at the sorted `firsts`: the place of each that has any of these
    symbols, and the positions of its own among them."""
    places = firsts.searchsorted(symbols, side="right") - 1
    order, start = places.argsort(kind="stable"), 0
    for place, count in Counter(places[order].tolist()).items():
        yield place, order[start : start + count]
        start += count


def _nodes(graph: Graph, sorted_symbols: Integers) -> Iterator[Variable | Application]:
    position = 0
    while position < len(sorted_symbols):
        node = graph.node(int(sorted_symbols[position]))
        yield node
        position = int(sorted_symbols.searchsorted(node.first + node.size))
