"""Affine stand-ins for expressions with atoms, by the rules of disciplined convex programming."""

from collections import deque

import numpy as np

from scribble_dsl.arrays import Integers
from scribble_dsl.expressions.expression import Expression, concatenate
from scribble_dsl.expressions.graph import Application
from scribble_dsl.geometry.lowering.builder import Builder, NotConvex
from scribble_dsl.geometry.lowering.outputs import Outputs, Test, arguments_of, rule_for
from scribble_dsl.geometry.lowering.rules import RULES, Monotonicity

ABOVE, BELOW = 1, -1


class Epigraphs:
    """Hands out variables that bound atoms. Every use of one output shares its variable."""

    def __init__(self, builder: Builder, outputs: Outputs) -> None:
        self._builder, self._outputs = builder, outputs
        self._of_symbol = np.full(builder.graph.size, -1)
        self._of_sum: dict[tuple[int, bytes, bytes], Expression] = {}
        # An application, outputs of it, and their variables, which are yet to be tied to them.
        self.untied: deque[tuple[Application, Integers, Expression]] = deque()

    def bound(self, vector: Expression, directions: Integers | int) -> Expression:
        """An affine expression that lies above or below each entry, and can reach it."""
        if not self._builder.is_atom(vector.symbols).any():
            return vector
        directions = np.broadcast_to(directions, vector.size)
        vector = self.unfolded(vector, directions)
        vector = self._with_sums_bounded(
            vector, directions, self._outputs.is_quadratic, "quadratic"
        )
        vector = self._with_sums_bounded(vector, directions, self._outputs.is_entropy, "entropy")
        is_atom = self._builder.is_atom(vector.symbols)
        wanted = (np.sign(vector.coefficients) * directions[vector.owners])[is_atom]
        return vector.substituted(is_atom, self._variables(vector.symbols[is_atom], wanted))

    def unfolded(self, vector: Expression, directions: Integers | int) -> Expression:
        """With z or -z for each abs(z) that is bounded from above, if the sign of z is known."""
        chosen = self._outputs.is_linear_abs(vector.symbols)
        if not chosen.any():
            return vector
        chosen &= vector.coefficients * np.broadcast_to(directions, vector.size)[vector.owners] > 0
        groups = list(self._outputs.by_node(vector.symbols[chosen]))
        if not groups:
            return vector
        places = np.flatnonzero(chosen)
        parts = [arguments_of(node, vector.symbols[places[group]])[0] for node, group in groups]
        z = concatenate(parts).take(np.argsort(np.concatenate([group for _, group in groups])))
        signs = self._outputs.signs.of(z)
        if not signs.any():
            return vector
        chosen[places[signs == 0]] = False
        return vector.substituted(chosen, z.scaled(signs).select(signs != 0))

    def arguments(self, node: Application, symbols: Integers) -> list[Expression]:
        """Stand-ins for the arguments of these outputs, which can only tighten their bounds."""
        atom = node.atom
        pairs = zip(arguments_of(node, symbols), RULES[atom].monotonicity, strict=True)
        return [
            self.argument(z, monotonicity, atom.curvature, atom.name) for z, monotonicity in pairs
        ]

    def argument(
        self, z: Expression, monotonicity: Monotonicity, direction: int, name: str
    ) -> Expression:
        """An affine stand-in that can only move a function of z in `direction`."""
        if not self._builder.is_atom(z.symbols).any():
            return z
        slopes = self.slopes(z, monotonicity, name)
        return self.bound(z.ravel(), direction * slopes).reshape(z.shape)

    def slopes(self, z: Expression, monotonicity: Monotonicity, name: str) -> Integers:
        """Whether a function rises (1) or falls (-1) with each entry of z; 0 if that is affine."""
        nested = self._builder.has_atoms(z)
        if not nested.any():
            return np.zeros(z.size, dtype=np.int64)
        if monotonicity is Monotonicity.WITH_SIGN:
            slopes = self._outputs.signs.of(z).ravel() * nested
        else:
            slopes = monotonicity.value * nested
        if not slopes[nested].all():
            cause = f"`{name}` both rises and falls with its argument, which is not linear"
            fix = "Bound the inner part by an `aux` variable u, as in norm(x) - 1 <= u, and use u."
            raise NotConvex(cause, fix=fix)
        return slopes

    def _with_sums_bounded(
        self, vector: Expression, directions: np.ndarray, is_kind: Test, name: str
    ) -> Expression:
        """Each entry's terms of one kind share a cone, so one variable bounds them all."""
        chosen = is_kind(vector.symbols)
        if not chosen.any():
            return vector
        terms, entries = vector.terms(chosen), np.unique(vector.owners[chosen])
        sums = concatenate([self._sum(terms.entry(i), directions[i], name) for i in entries])
        zeros = Expression.constant(np.zeros(vector.size))
        return vector.without(chosen) + zeros.replaced(entries, sums)

    def _variables(self, symbols: Integers, directions: np.ndarray) -> Expression:
        for node, group in self._outputs.by_node(symbols):
            rule_for(node, directions[group])
            fresh = np.unique(symbols[group][self._of_symbol[symbols[group]] < 0])
            if len(fresh):
                variables = self._builder.variables(node.atom.name, len(fresh))
                self._of_symbol[fresh] = variables.symbols
                self.untied.append((node, fresh, variables))
        return Expression.of_each(self._of_symbol[symbols], symbols.shape)

    def _sum(self, terms: Expression, direction: int, name: str) -> Expression:
        """A multiple of a variable that bounds the terms. Their multiples share that variable."""
        weight = terms.coefficients[0]
        terms = Expression(
            (), terms.starts, terms.symbols, terms.coefficients / weight, np.zeros(1)
        )
        direction = direction if weight > 0 else -direction
        key = direction, terms.symbols.tobytes(), terms.coefficients.tobytes()
        if key not in self._of_sum:
            self._of_sum[key] = self._builder.variables(name, 1)
            self._builder.require((self._of_sum[key] - terms).scaled(direction))
        return self._of_sum[key].scaled(weight)
