"""Applying an atom to expressions, and reading a function's constant arguments."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from scribble_dsl.errors import ModelError, Span
from scribble_dsl.expressions.dependencies import applications
from scribble_dsl.expressions.expression import Expression, Shape, describe_shape
from scribble_dsl.expressions.graph import Atom, Graph, Variable


@dataclass(frozen=True)
class Call:
    """Where a function is being applied: the graph to extend, and the place to blame."""

    graph: Graph
    span: Span | None = None
    literal: bool = False  # in a barrier, where a formula need not be convex and adds no domain

    def apply(
        self, atom: Atom, arguments: list[Expression], shape: Shape, *parameters: Any
    ) -> Expression:
        """The atom's outputs, or its value where all the arguments are constant."""
        if all(argument.is_constant for argument in arguments):
            with np.errstate(all="ignore"):
                value = atom.evaluate(*(argument.value for argument in arguments), *parameters)
            return Expression.constant(np.reshape(value, shape))
        if not all(np.isfinite(argument.coefficients).all() for argument in arguments):
            fix = "Look for inf, a division by 0, or a result above 1e308."
            raise ModelError("a coefficient here is not a finite number", self.span, fix)
        return self.graph.apply(atom, arguments, shape, parameters, self.span)

    def elementwise(self, atom: Atom, arguments: list[Expression], *parameters: Any) -> Expression:
        shape = common_shape(arguments)
        flat = [argument.broadcast_to(shape).ravel() for argument in arguments]
        return self.apply(atom, flat, shape, *parameters)

    def reduce(
        self, atom: Atom, argument: Expression, *parameters: Any, axis: int | None = None
    ) -> Expression:
        """One scalar from all the entries of the argument, or one from each line along `axis`."""
        rows, shape = lines(argument, axis)
        return self.apply(atom, [rows], shape, *parameters)

    def has_variables(self, *expressions: Expression) -> bool:
        """Whether any of them depends on a variable, directly or through atoms."""
        varying = [expression for expression in expressions if not expression.is_constant]
        return self._names_variable(varying) or any(
            self._names_variable(node.arguments) for node in applications(self.graph, varying)
        )

    def _names_variable(self, expressions: Sequence[Expression]) -> bool:
        symbols = (symbol for expression in expressions for symbol in expression.symbols.tolist())
        return any(isinstance(self.graph.node(symbol), Variable) for symbol in symbols)

    def require_data(self, what: str, *expressions: Expression) -> None:
        if not self.literal and self.has_variables(*expressions):
            raise ModelError(
                f"{what} can take data only, and here it is given a variable",
                self.span,
                "It is neither convex nor concave: apply it to numbers and params.",
            )


def lines(x: Expression, axis: int | None) -> tuple[Expression, Shape]:
    """A matrix with a row for each line along `axis`, and the shape that those lines make."""
    if axis is None:
        return x.reshape((1, x.size)), ()
    positions = np.moveaxis(x.positions(), axis, -1)
    shape = positions.shape[:-1]
    return x.take(positions.reshape(math.prod(shape), positions.shape[-1])), shape


def common_shape(arguments: Sequence[Expression]) -> Shape:
    """The shape that the arguments broadcast to."""
    shapes = dict.fromkeys(argument.shape for argument in arguments)
    if len(shapes) == 1:
        return arguments[0].shape
    try:
        return np.broadcast_shapes(*shapes)
    except ValueError:
        listed = " and ".join(map(describe_shape, shapes))
        raise ModelError(f"the shapes do not match: {listed}") from None


def number(value: Expression, what: str) -> float:
    if not value.is_constant or value.size != 1:
        raise ModelError(f"{what} must be one constant number")
    return value.offset.item()


def integer(value: Expression, what: str, least: float = -math.inf) -> int:
    given = number(value, what)
    whole = snapped(given)
    if not isinstance(whole, int):
        raise ModelError(f"{what} must be a whole number, not {given:.12g}")
    if whole < least:
        raise ModelError(f"{what} must be at least {least}, not {given:g}")
    return whole


def snapped(value: float) -> int | float:
    """The whole number that the value is, if any. Rounding error, as in 10% * 30, is forgiven."""
    return round(value) if math.isfinite(value) and abs(value - round(value)) <= 1e-9 else value


def axis_of(x: Expression, axis: Expression | None) -> int | None:
    """An `axis` argument, which counts from 0 as in cvxpy."""
    if axis is None:
        return None
    chosen = integer(axis, "axis")
    if not -len(x.shape) <= chosen < len(x.shape):
        raise ModelError(
            f"{describe_shape(x.shape)} has no axis {chosen}",
            fix="As in cvxpy, axis=0 runs down each column and axis=1 along each row.",
        )
    return chosen % len(x.shape)


def line_length(x: Expression, axis: int | None, what: str) -> int:
    """How many entries go into each result of a function that needs at least one."""
    if not x.size:
        raise ModelError(f"there are no entries to take the {what} of")
    return x.size if axis is None else x.shape[axis]
