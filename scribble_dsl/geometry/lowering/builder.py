"""The conic set under construction: its columns, rows and blocks."""

from collections import deque
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from scribble_dsl.arrays import Flags, Integers
from scribble_dsl.cones.families import Family
from scribble_dsl.errors import ModelError, Span
from scribble_dsl.expressions.description import Origin
from scribble_dsl.expressions.expression import Expression, concatenate
from scribble_dsl.expressions.graph import Graph
from scribble_dsl.geometry.conic import Block, ConicSet, Rows

# Terms in all the copies of a side, above which one variable and one row are much the cheaper.
_MOST_REPEATED = 100_000
_NOT_FINITE = "this constraint holds a number that is NaN or infinite"


class NotConvex(ModelError):
    """Why the constraint that is being lowered cannot be shown to be convex."""


class Builder:
    """Takes expressions in the graph's symbols, which new variables continue."""

    def __init__(self, graph: Graph, origins: list[Origin]) -> None:
        self.graph = graph
        self.origin = 0  # the constraint that is being lowered
        self.pending: deque[Expression] = deque()  # required vectors that still hold atoms
        self._origins = origins
        played, played_vector = graph.variables(played=True)
        auxiliary, auxiliary_vector = graph.variables(played=False)
        self._played, self._names = len(played), played + auxiliary
        self._declared = len(self._names)
        # Each symbol's column, or -1 for an atom's output. The last stands for every new variable.
        self._columns = np.full(graph.size + 1, -1)
        symbols = np.concatenate([played_vector.symbols, auxiliary_vector.symbols, [graph.size]])
        self._columns[symbols] = np.arange(len(symbols))
        self._rows: list[Rows] = []
        self._blocks: list[Block] = []

    @property
    def span(self) -> Span | None:
        return self._origins[self.origin].span

    @cached_property
    def _taken(self) -> set[str]:
        return set(self._names[: self._declared])

    def is_atom(self, symbols: Integers) -> Flags:
        return self._columns.take(symbols, mode="clip") < 0

    def has_atoms(self, expression: Expression) -> Flags:
        """For each entry, whether it holds the output of an atom."""
        return expression.count(self.is_atom(expression.symbols)) > 0

    def variables(self, meaning: str, count: int) -> Expression:
        """A vector of new variables, named like `norm_1`."""
        first = len(self._names) - self._declared
        for number in range(first + 1, first + count + 1):
            name = f"{meaning}_{number}"
            while name in self._taken:
                name += "_"
            self._names.append(name)
        return Expression.of_symbols(self.graph.size + first, (count,))

    def shares(self, meaning: str, total: Expression, count: int) -> Expression:
        """Any vector that adds up to the total: new variables, and what they leave."""
        free = self.variables(meaning, count - 1)
        return concatenate([free, total - free.sum()])

    def repeatable(self, sides: Expression, copies: int) -> Expression:
        """Upper bounds that are to be copied so often, or variables below them if they are long."""
        if len(sides.symbols) * copies <= max(_MOST_REPEATED, 8 * sides.size * copies):
            return sides
        short = self.variables("bound", sides.size).reshape(sides.shape)
        self.require(sides - short)
        return short

    def add_rows(self, rows: Rows) -> None:
        """State that each is at least zero. They hold no atoms."""
        self._rows.append(self._checked(rows))

    def require(self, slacks: Expression) -> None:
        """State `slacks >= 0`."""
        if self.is_atom(slacks.symbols).any():
            self.pending.append(slacks.ravel())
        elif slacks.size:
            self.add_rows(Rows(slacks.ravel(), np.full(slacks.size, self.origin)))

    def cone(self, family: Family, parts: Sequence[Expression], weights: ArrayLike) -> None:
        """The parts are the top, one head for each weight, and the tail. They hold no atoms."""
        entries = self._in_columns(concatenate(parts))
        self.check_finite(entries)
        self._blocks.append(Block(family, entries, np.asarray(weights, dtype=float), self.origin))

    def finish(self, equalities: Rows) -> ConicSet:
        entries = concatenate([part.expression for part in self._rows])
        origins = np.concatenate([part.origins for part in self._rows])
        rows = Rows(self._in_columns(entries), origins)
        equalities = Rows(self._in_columns(equalities.expression), equalities.origins)
        return ConicSet(
            self._names, self._played, self._checked(equalities), rows, self._blocks, self._origins
        )

    def check_finite(self, expression: Expression) -> None:
        if not expression.is_finite:
            raise ModelError(_NOT_FINITE, self.span)

    def _checked(self, rows: Rows) -> Rows:
        entries = rows.expression
        if not entries.is_finite:
            faulty = ~np.isfinite(entries.offset)
            faulty[entries.owners[~np.isfinite(entries.coefficients)]] = True
            raise ModelError(_NOT_FINITE, self._origins[rows.origins[faulty.argmax()]].span)
        return rows

    def _in_columns(self, expression: Expression) -> Expression:
        columns = self._columns.take(expression.symbols, mode="clip")
        return expression.renumbered(columns + np.maximum(expression.symbols - self.graph.size, 0))
