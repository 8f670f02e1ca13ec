"""The symbols of one model: its variables, and the atoms applied to expressions of them."""

import bisect
import enum
import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from scribble_dsl.arrays import Floats
from scribble_dsl.errors import Span
from scribble_dsl.expressions.expression import Expression, Shape


class Curvature(enum.IntEnum):
    CONCAVE = -1
    NEITHER = 0
    CONVEX = 1


@dataclass(frozen=True, eq=False)
class Atom:
    """A function that is not affine.

    `evaluate(*arguments, *parameters)` takes arrays with any leading batch axes. An atom's output
    entry i depends on `argument[i]` alone: a scalar for an elementwise atom, a vector for a norm.
    """

    name: str
    curvature: Curvature
    evaluate: Callable[..., Floats]


@dataclass(frozen=True)
class Variable:
    """Symbols `first`, `first + 1`, ..., one for each of `names`."""

    first: int
    names: Sequence[str]
    played: bool
    sign: int = 0  # 1 or -1 if the constraints keep every entry at least or at most zero

    @property
    def size(self) -> int:
        return len(self.names)


@dataclass(frozen=True)
class Application:
    """Symbols `first` to `first + size - 1`: the outputs of an atom."""

    first: int
    size: int
    atom: Atom
    arguments: tuple[Expression, ...]
    parameters: tuple[Any, ...]
    span: Span | None


class Graph:
    """Hands out symbols. An application's arguments use earlier symbols only."""

    def __init__(self) -> None:
        self.nodes: list[Variable | Application] = []
        self.size = 0

    def variable(
        self, names: Sequence[str], shape: Shape, played: bool = True, sign: int = 0
    ) -> Expression:
        """A `sign` informs the rules of convexity. It adds no constraint."""
        return self._append(Variable(self.size, names, played, sign), shape)

    def apply(
        self,
        atom: Atom,
        arguments: Sequence[Expression],
        shape: Shape,
        parameters: tuple[Any, ...] = (),
        span: Span | None = None,
    ) -> Expression:
        """The atom's outputs, laid out in `shape`. Each argument's first axis runs over them."""
        size = math.prod(shape)
        node = Application(self.size, size, atom, tuple(arguments), parameters, span)
        return self._append(node, shape)

    def node(self, symbol: int) -> Variable | Application:
        """The variable or application that this symbol belongs to."""
        return self.nodes[bisect.bisect_right(self.nodes, symbol, key=lambda node: node.first) - 1]

    def variables(self, played: bool) -> tuple[list[str], Expression]:
        """The names of the played (or the auxiliary) variables, and the vector of them."""
        chosen = [
            node for node in self.nodes if isinstance(node, Variable) and node.played == played
        ]
        names = [name for node in chosen for name in node.names]
        ranges = (range(node.first, node.first + node.size) for node in chosen)
        symbols = np.fromiter(itertools.chain.from_iterable(ranges), np.int64, len(names))
        return names, Expression.of_each(symbols, symbols.shape)

    def _append(self, node: Variable | Application, shape: Shape) -> Expression:
        self.nodes.append(node)
        self.size += math.prod(shape)
        return Expression.of_symbols(node.first, shape)
