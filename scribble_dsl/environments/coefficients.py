"""A declared loss as `vector . x + constant`, where neither part has a variable in it.

The constant is the loss at x = 0, and the vector its gradient, by the chain rule in reverse. Both
are derived once, as expressions in the signals, so that a round evaluates nothing else.
"""

import copy
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from scribble_dsl.arrays import Flags, Integers
from scribble_dsl.errors import ModelError, Span
from scribble_dsl.expressions import atoms, signals
from scribble_dsl.expressions.calls import Call
from scribble_dsl.expressions.dependencies import applications, by_node
from scribble_dsl.expressions.expression import Expression, concatenate
from scribble_dsl.expressions.graph import Application, Graph, Variable
from scribble_dsl.expressions.operators import multiply

_ZERO = Expression.constant(0.0)


class Coefficients:
    """Raises unless the loss is affine in the played variables."""

    def __init__(self, graph: Graph, loss: Expression, span: Span | None) -> None:
        self.graph, self._span = copy.copy(graph), span
        self.graph.nodes = list(graph.nodes)  # it will have more
        self._firsts = np.array([node.first for node in graph.nodes])
        self._auxiliary = graph.variables(played=False)[1].symbols
        self._varying = np.zeros(graph.size, dtype=bool)  # the symbols that depend on x
        self._at_zero: dict[int, Expression] = {}  # by its first symbol, each such node at x = 0
        self._weights: dict[int, list[tuple[Integers, Expression]]] = defaultdict(list)

        played = [node for node in graph.nodes if isinstance(node, Variable) and node.played]
        for variable in played:
            self._note(variable, np.ones(variable.size, dtype=bool), _ZERO)
        nodes = applications(graph, [loss])
        self._has_branches = any(node.atom is signals.WHERE for node in nodes)
        visited = [(node, arguments) for node in nodes if (arguments := self._forward(node))]
        self._has_variables(loss)
        self.constant = self._without_variables(loss).ravel()

        self._pull_back(loss, Expression.constant([1.0]))
        for node, arguments in reversed(visited):
            self._reverse(node, arguments)
        self.vector = concatenate([self._weights_of(variable) for variable in played])

    def _forward(self, node: Application) -> list[Expression]:
        """Notes the node's value at x = 0, and returns its arguments there, if it depends on x."""
        flags = [self._has_variables(argument) for argument in node.arguments]
        if not any(flag.any() for flag in flags):
            return []
        is_product, call = node.atom is atoms.PRODUCT, Call(self.graph, node.span)
        is_choice = node.atom is signals.WHERE and not flags[0].any()
        if not is_choice and not (is_product and not (flags[0] & flags[1]).any()):
            use = "multiplies variables" if is_product else f"has one in `{node.atom.name}`"
            cause = f"the loss must be linear (affine) in the variables, but it {use}"
            fix = "Only its coefficients may be nonlinear, as in sin(round) * x."
            raise ModelError(cause, self._span, fix)
        arguments = list(map(self._without_variables, node.arguments))
        value = multiply(call, *arguments) if is_product else signals.where(call, *arguments)
        self._note(node, flags[-2] | flags[-1], value)
        return arguments

    def _reverse(self, node: Application, at_zero: list[Expression]) -> None:
        call, weights = Call(self.graph, node.span), self._weights_of(node)
        # An entry that is not read, or a branch not taken, has the weight 0 and may be undefined.
        is_unread = (weights.term_counts == 0) & (weights.offset == 0)
        may_vanish = self._has_branches or is_unread.any()
        for position, argument in enumerate(node.arguments):
            if not self._varying[argument.symbols].any():
                continue
            if node.atom is signals.WHERE:
                branches = (weights, _ZERO) if position == 1 else (_ZERO, weights)
                passed = signals.where(call, at_zero[0], *branches)
            else:
                passed = multiply(call, weights, at_zero[1 - position])
            if may_vanish:
                passed = signals.where(call, weights, passed, _ZERO)
            self._pull_back(argument, passed)

    def _note(self, node: Variable | Application, varying: Flags, at_zero: Expression) -> None:
        self._varying[node.first : node.first + node.size] = varying
        self._at_zero[node.first] = at_zero.broadcast_to((node.size,))

    def _has_variables(self, expression: Expression) -> Flags:
        """For each entry."""
        if len(self._auxiliary) and np.isin(expression.symbols, self._auxiliary).any():
            fix = "An `aux` variable is never played. Declare it with `var` instead."
            raise ModelError("the loss cannot use an auxiliary variable", self._span, fix)
        return expression.count(self._varying[expression.symbols]) > 0

    def _without_variables(self, expression: Expression) -> Expression:
        """The expression at x = 0."""
        groups = list(self._by_node(expression.symbols))
        if not groups:
            return expression
        values = [self._at_zero[first].take(places) for first, _, places in groups]
        terms = np.concatenate([terms for _, terms, _ in groups])
        chosen = np.zeros(len(expression.symbols), dtype=bool)
        chosen[terms] = True
        return expression.substituted(chosen, concatenate(values).take(terms.argsort()))

    def _pull_back(self, expression: Expression, weights: Expression) -> None:
        """Hands each symbol that depends on x its share of `weights . expression`."""
        owners = expression.owners
        for first, terms, places in self._by_node(expression.symbols):
            shares = weights.take(owners[terms]).scaled(expression.coefficients[terms])
            self._weights[first].append((places, shares))

    def _weights_of(self, node: Variable | Application) -> Expression:
        """The loss's slope in each of the node's symbols."""
        if not self._weights[node.first]:
            return Expression.constant(np.zeros(node.size))
        places, shares = zip(*self._weights[node.first], strict=True)
        return concatenate(shares).summed_into(np.concatenate(places), node.size)

    def _by_node(self, symbols: Integers) -> Iterator[tuple[int, Integers, Integers]]:
        """For each node that depends on x: its first symbol, where its symbols stand among these,
        and which of its own they are."""
        for place, terms in by_node(self._firsts, symbols):
            if (first := int(self._firsts[place])) in self._at_zero:
                yield first, terms, symbols[terms] - first
