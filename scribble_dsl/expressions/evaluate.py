"""Numeric values of expressions, for a batch of points or rounds at once.

Values are held with one row a symbol and one column a member of the batch, so that NumPy's inner
loops run along the batch however small the model is.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from scribble_dsl.arrays import Floats, Integers
from scribble_dsl.expressions import atoms, signals
from scribble_dsl.expressions.dependencies import applications
from scribble_dsl.expressions.expression import Expression
from scribble_dsl.expressions.graph import Application, Graph

Generators = Mapping[int, np.random.Generator]  # by the first symbol of each draw

_MINDFUL_OF_NAN = (atoms.PRODUCT, signals.WHERE, signals.LOOKUP, *signals.DRAWS)


class AffineMap:
    """An expression, as a function of an evaluator's rows of values."""

    def __init__(self, expression: Expression, row_of_symbol: Integers) -> None:
        self.expression = expression
        self.rows = row_of_symbol[expression.symbols]
        self.owners = expression.owners

    def __call__(self, values: Floats) -> Floats:
        """One row an entry. A constant has one column. The result may be a view: only read it."""
        expression = self.expression
        offset = expression.offset[:, None]
        if expression.is_constant:
            return offset
        if values.shape[1] == 1:
            terms = expression.coefficients * values[self.rows, 0]
            return np.bincount(self.owners, terms, expression.size)[:, None] + offset
        linear = values[self._run] if self._run else self._matrix @ values[: self._matrix.shape[1]]
        return linear + offset if expression.offset.any() else linear

    @cached_property
    def _run(self) -> slice | None:
        """The consecutive rows that the linear part merely copies, if that is all it does."""
        steps = np.arange(self.expression.size)
        copies = np.array_equal(self.owners, steps) and (self.expression.coefficients == 1).all()
        if copies and len(steps) and np.array_equal(self.rows, self.rows[0] + steps):
            return slice(self.rows[0], self.rows[0] + len(steps))
        return None

    @cached_property
    def _matrix(self) -> sparse.csr_array:
        parts = self.expression.coefficients, self.rows, self.expression.starts
        return sparse.csr_array(parts, shape=(self.expression.size, self.rows.max(initial=0) + 1))


@dataclass(frozen=True)
class Step:
    """An application, the rows that it fills, and its arguments."""

    node: Application
    rows: slice
    arguments: list[AffineMap]


@dataclass(frozen=True)
class Trace:
    """The value of every row, and of the arguments of every step."""

    values: Floats
    arguments: list[list[Floats]]


class Evaluator:
    """Evaluates the nodes that some expressions need.

    The first rows are the played variables, the next the auxiliary ones, the rest atoms' outputs.
    Whatever is undefined comes out as NaN, with no warning.
    """

    def __init__(self, graph: Graph, expressions: Sequence[Expression]) -> None:
        played, auxiliary = (graph.variables(kind)[1].symbols for kind in (True, False))
        self.played, self.variables = len(played), len(played) + len(auxiliary)
        self._row_of_symbol = np.full(graph.size, -1)
        self._row_of_symbol[np.concatenate([played, auxiliary])] = np.arange(self.variables)
        self.height = self.variables
        self.steps: list[Step] = []
        for node in applications(graph, expressions):
            rows = slice(self.height, self.height + node.size)
            self._row_of_symbol[node.first : node.first + node.size] = range(rows.start, rows.stop)
            self.steps.append(Step(node, rows, [self.map(part) for part in node.arguments]))
            self.height = rows.stop

    def map(self, expression: Expression) -> AffineMap:
        """For an expression that needs no other nodes than those given at the start."""
        return AffineMap(expression, self._row_of_symbol)

    def run(
        self, points: Floats, rounds: Floats | None = None, generators: Generators | None = None
    ) -> Trace:
        """`points` has a row for each member of the batch. Variables that it lacks are zero."""
        batch, given = points.shape
        values = np.empty((self.height, batch))
        values[:given], values[given : self.variables] = points.T, 0
        trace = Trace(values, [])
        with np.errstate(all="ignore"):
            for step in self.steps:
                node = step.node
                arguments = [argument(values) for argument in step.arguments]
                trace.arguments.append(arguments)
                extra = node.parameters
                if node.atom is signals.ROUND:
                    extra = (rounds,)
                elif node.atom in signals.DRAWS:
                    extra = ((generators or {})[node.first], (batch, node.size))
                shaped = [
                    value.T.reshape(value.shape[1], *argument.shape)
                    for value, argument in zip(arguments, node.arguments, strict=True)
                ]
                output = node.atom.evaluate(*shaped, *extra)
                values[step.rows] = np.reshape(output, (-1, node.size)).T
                if node.atom not in _MINDFUL_OF_NAN:
                    _pass_on_nan(arguments, values[step.rows])
        return trace


def _pass_on_nan(arguments: list[Floats], outputs: Floats) -> None:
    """A comparison would otherwise turn an undefined argument into a plain 0."""
    for argument in arguments:
        undefined = np.isnan(argument)
        if undefined.any():
            by_output = undefined.reshape(len(outputs), -1, argument.shape[1]).any(axis=1)
            np.copyto(outputs, np.nan, where=by_output)
