"""The functions that users call, under cvxpy's names, each in terms of affine maps and atoms.

A function takes a `Call` and expressions. It raises `ModelError` for a wrong shape or parameter.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from scribble_dsl.errors import Span
from scribble_dsl.expressions import atoms
from scribble_dsl.expressions.expression import Expression, Shape
from scribble_dsl.expressions.graph import Atom, Graph


@dataclass(frozen=True)
class Call:
    """Where a function is being applied: the graph to extend, and the place to blame."""

    graph: Graph
    span: Span | None = None

    def apply(
        self, atom: Atom, arguments: list[Expression], shape: Shape, *parameters: Any
    ) -> Expression:
        """The atom's outputs, or its value where all the arguments are constant."""
        if all(argument.is_constant for argument in arguments):
            value = atom.evaluate(*(argument.value for argument in arguments), *parameters)
            return Expression.constant(np.reshape(value, shape))
        return self.graph.apply(atom, arguments, shape, parameters, self.span)

    def elementwise(self, atom: Atom, arguments: list[Expression], *parameters: Any) -> Expression:
        shape = np.broadcast_shapes(*(argument.shape for argument in arguments))
        flat = [argument.broadcast_to(shape).ravel() for argument in arguments]
        return self.apply(atom, flat, shape, *parameters)

    def reduce(self, atom: Atom, argument: Expression, *parameters: Any) -> Expression:
        """One scalar from all the entries of the argument."""
        return self.apply(atom, [argument.reshape((1, argument.size))], (), *parameters)


def multiply(call: Call, left: Expression, right: Expression) -> Expression:
    if left.is_constant:
        return right.scaled(left.value)
    if right.is_constant:
        return left.scaled(right.value)
    return call.elementwise(atoms.PRODUCT, [left, right])


def sum_squares(call: Call, x: Expression) -> Expression:
    return call.reduce(atoms.SUM_SQUARES, x)


FUNCTIONS: dict[str, Callable[..., Expression]] = {"sum_squares": sum_squares}
