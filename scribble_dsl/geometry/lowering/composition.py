"""The rules of disciplined convex programming: atoms inside sums, and inside other atoms."""

from collections import deque
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from scribble_dsl.arrays import Flags, Integers
from scribble_dsl.errors import ModelError
from scribble_dsl.expressions import atoms, signals
from scribble_dsl.expressions.dependencies import applications
from scribble_dsl.expressions.expression import Expression, add, concatenate
from scribble_dsl.expressions.graph import Application, Curvature
from scribble_dsl.geometry.lowering.program import NotConvex, Program
from scribble_dsl.geometry.lowering.quadratic import Products, as_squares, lower_products
from scribble_dsl.geometry.lowering.rules import RULES, Monotonicity
from scribble_dsl.geometry.lowering.signs import Signs

_ABOVE, _BELOW = 1, -1


class Composer:
    """Lowers scalar inequalities in the atoms below `root`. Nesting uses a queue, not recursion."""

    def __init__(self, program: Program, root: Expression) -> None:
        self._program, self._root = program, root
        self._nodes = applications(program.graph, [root])
        self._firsts = np.array([node.first for node in self._nodes])
        self._is_quadratic = np.zeros(program.graph.size + 1, dtype=bool)
        for node in self._nodes:
            if node.atom in (atoms.PRODUCT, atoms.SUM_SQUARES):
                self._is_quadratic[node.first : node.first + node.size] = True
            elif signals.is_source(node):
                fix = "Only `minimize` or `maximize` may use `round` and random draws."
                raise ModelError("a constraint cannot change from round to round", node.span, fix)
        self._epigraphs: dict[tuple[int, bytes, bytes], Expression] = {}
        self._pending: deque[Expression] = deque()

    def require(self, slack: Expression) -> None:
        """State `slack >= 0`."""
        self._pending.append(slack)
        while self._pending:
            self._lower(self._pending.popleft())

    @cached_property
    def _signs(self) -> Signs:
        return Signs(self._program.graph, self._root)

    def _lower(self, slack: Expression) -> None:
        is_atom = self._program.is_atom(slack.symbols)
        is_quadratic = self._is_quadratic.take(slack.symbols, mode="clip")
        if is_quadratic.any():
            side = self._bound(_terms(slack, ~is_quadratic) + slack.value, _BELOW)
            lower_products(self._program, side, self._products(-_terms(slack, is_quadratic)))
        elif is_atom.sum() == 1:
            weight = slack.coefficients[is_atom][0]
            side = (_terms(slack, ~is_atom) + slack.value).scaled(-1 / weight)
            self._lower_atom(slack.symbols[is_atom][0], side, _ABOVE if weight < 0 else _BELOW)
        else:
            self._program.nonnegative(self._bound(slack, _BELOW))

    def _lower_atom(self, symbol: int, side: Expression, direction: int) -> None:
        """State that `side` lies above or below this output of an atom."""
        node = self._node(symbol)
        name, curvature = node.atom.name, node.atom.curvature
        if curvature is Curvature.NEITHER:
            fix = f"In a constraint, apply `{name}` to numbers and params only."
            raise NotConvex(f"`{name}` of a variable is neither convex nor concave", node.span, fix)
        if curvature != direction:
            kind, relation = ("convex", "<=") if curvature > 0 else ("concave", ">=")
            fix = f"Bound it from the other side, as in {name}(...) {relation} 1."
            wrong = "below" if curvature > 0 else "above"
            raise NotConvex(f"`{name}` is {kind}, and is bounded from {wrong}", node.span, fix)
        if node.atom not in RULES:
            raise ModelError(f"`{name}` is not supported in constraints", self._program.span)
        rule, output = RULES[node.atom], np.array(symbol - node.first)
        arguments = [
            self._argument(_of_outputs(argument, output), monotonicity, direction, name)
            for argument, monotonicity in zip(node.arguments, rule.monotonicity, strict=True)
        ]
        rule.lower(self._program, side, *arguments, *node.parameters)

    def _argument(
        self, argument: Expression, monotonicity: Monotonicity, direction: int, name: str
    ) -> Expression:
        """An affine stand-in that can only move the atom in `direction`."""
        nested = self._program.has_atoms(argument)
        if not nested.any():
            return argument
        if monotonicity is Monotonicity.WITH_SIGN:
            slopes = self._signs.of(argument).ravel()
        else:
            slopes = np.full(argument.size, monotonicity.value)
        if not slopes[nested].all():
            cause = f"`{name}` both rises and falls with its argument, which is not linear"
            fix = "Bound the inner part by an `aux` variable u, as in norm(x) - 1 <= u, and use u."
            raise NotConvex(cause, fix=fix)
        positions = np.flatnonzero(nested)
        bounds = [self._bound(argument.entry(i), direction * int(slopes[i])) for i in positions]
        order = np.arange(argument.size)
        order[positions] = argument.size + np.arange(len(positions))
        return concatenate([argument, *bounds]).take(order.reshape(argument.shape))

    def _bound(self, scalar: Expression, direction: int) -> Expression:
        """An affine expression that lies above or below the scalar, and can reach it."""
        is_atom = self._program.is_atom(scalar.symbols)
        if not is_atom.any():
            return scalar
        is_quadratic = self._is_quadratic.take(scalar.symbols, mode="clip")
        parts = [_terms(scalar, ~is_atom) + scalar.value]
        if is_quadratic.any():
            parts.append(self._epigraph(_terms(scalar, is_quadratic), direction, "quadratic"))
        for position in np.flatnonzero(is_atom & ~is_quadratic):
            name = self._node(scalar.symbols[position]).atom.name
            parts.append(self._epigraph(_terms(scalar, np.array([position])), direction, name))
        return add(parts)

    def _epigraph(self, terms: Expression, direction: int, name: str) -> Expression:
        """A multiple of a variable that bounds the terms. Their multiples share that variable."""
        weight = terms.coefficients[0]
        terms = Expression(
            (), terms.starts, terms.symbols, terms.coefficients / weight, np.zeros(1)
        )
        direction = direction if weight > 0 else -direction
        key = direction, terms.symbols.tobytes(), terms.coefficients.tobytes()
        if key not in self._epigraphs:
            self._epigraphs[key] = self._program.variable(name)
            self._pending.append((self._epigraphs[key] - terms).scaled(direction))
        return self._epigraphs[key].scaled(weight)

    def _products(self, terms: Expression) -> Products:
        """A sum of quadratic atoms, as products of affine factors."""
        places = self._firsts.searchsorted(terms.symbols, side="right") - 1
        parts = []
        for group in np.split(np.arange(len(places)), np.flatnonzero(np.diff(places)) + 1):
            node = self._nodes[places[group[0]]]
            outputs = terms.symbols[group] - node.first
            factors = [_of_outputs(argument, outputs).ravel() for argument in node.arguments]
            weights = terms.coefficients[group].repeat(factors[0].size // len(group))
            parts.append(Products(weights, factors[0], factors[-1]))
        products = _joined(parts)
        nested = self._program.has_atoms(products.left) | self._program.has_atoms(products.right)
        if not nested.any():
            return products
        plain, nested_products = (_chosen(products, flags) for flags in (~nested, nested))
        return _joined([plain, *self._nested_squares(nested_products)])

    def _nested_squares(self, products: Products) -> Iterator[Products]:
        weights = products.weights * as_squares(products.left, products.right)
        if not weights.all():
            fix = (
                "Multiply only linear expressions, or square one that is convex and never negative."
            )
            raise NotConvex("it multiplies by an expression that is not linear", fix=fix)
        for position, weight in enumerate(weights):
            base = products.left.entry(position)
            if len(base.symbols) == 1 and not base.offset[0]:
                node = self._node(base.symbols[0])
                if node.atom is atoms.NORM2:  # norm(z)^2 is a sum of squares, and needs no variable
                    weight *= base.coefficients[0] ** 2
                    base = _of_outputs(node.arguments[0], np.array(base.symbols[0] - node.first))
            if weight < 0 and self._program.has_atoms(base).any():
                fix = "Bound it from the other side, as in (...)^2 <= 1."
                raise NotConvex("a square is bounded from below", fix=fix)
            base = self._argument(base, Monotonicity.WITH_SIGN, _ABOVE, "^2").ravel()
            yield Products(np.full(base.size, weight), base, base)

    def _node(self, symbol: int) -> Application:
        return self._nodes[self._firsts.searchsorted(symbol, side="right") - 1]


def _terms(scalar: Expression, chosen: Flags | Integers) -> Expression:
    """The sum of the chosen terms, without the constant."""
    symbols, coefficients = scalar.symbols[chosen], scalar.coefficients[chosen]
    return Expression((), np.array([0, len(symbols)]), symbols, coefficients, np.zeros(1))


def _of_outputs(argument: Expression, outputs: Integers) -> Expression:
    """`argument[outputs]`, in time that does not grow with the rest of the argument."""
    width = argument.size // argument.shape[0]
    positions = outputs[..., None] * width + np.arange(width)
    return argument.take(positions.reshape(outputs.shape + argument.shape[1:]))


def _chosen(products: Products, flags: Flags) -> Products:
    kept = np.flatnonzero(flags)
    return Products(products.weights[kept], products.left.take(kept), products.right.take(kept))


def _joined(parts: list[Products]) -> Products:
    weights = np.concatenate([part.weights for part in parts])
    left, right = [part.left for part in parts], [part.right for part in parts]
    return Products(weights, concatenate(left), concatenate(right))
