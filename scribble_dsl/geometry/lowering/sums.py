"""Sums whose terms share one cone: products and squares, or entropies and logarithms."""

from collections.abc import Iterator

import numpy as np

from scribble_dsl.arrays import Flags
from scribble_dsl.expressions.expression import Expression, concatenate
from scribble_dsl.geometry.lowering.builder import Builder, NotConvex
from scribble_dsl.geometry.lowering.epigraphs import ABOVE, BELOW, Epigraphs
from scribble_dsl.geometry.lowering.exponential import entropy
from scribble_dsl.geometry.lowering.outputs import Outputs, arguments_of, rule_for
from scribble_dsl.geometry.lowering.quadratic import Products, as_squares, lower_products
from scribble_dsl.geometry.lowering.rules import Monotonicity


class Sums:
    def __init__(self, builder: Builder, outputs: Outputs, epigraphs: Epigraphs) -> None:
        self._builder, self._outputs, self._epigraphs = builder, outputs, epigraphs

    def lower(self, slack: Expression) -> None:
        """State `slack >= 0`, for a scalar with such terms. The rest of it is the cone's side."""
        quadratic = self._outputs.is_quadratic(slack.symbols)
        chosen = quadratic if quadratic.any() else self._outputs.is_entropy(slack.symbols)
        side, terms = self._epigraphs.bound(slack.without(chosen), BELOW), -slack.terms(chosen)
        if quadratic.any():
            lower_products(self._builder, side, self._products(terms))
        else:
            self._lower_entropies(side, terms)

    def _lower_entropies(self, side: Expression, terms: Expression) -> None:
        """c w log(w / v) = c w log(c w / c v), so weights move into the entries."""
        parts = []
        for node, group in self._outputs.by_node(terms.symbols):
            weights = terms.coefficients[group]
            entropies = rule_for(node, np.sign(weights)).entropies
            assert entropies is not None
            arguments = self._epigraphs.arguments(node, terms.symbols[group])
            parts.append([part.scaled(np.abs(weights)) for part in entropies(*arguments)])
        w, v, rest = map(concatenate, zip(*parts, strict=True))
        entropy(self._builder, side - rest.sum(), w, v)

    def _products(self, terms: Expression) -> Products:
        """A sum of quadratic atoms, as products of affine factors."""
        parts = []
        for node, group in self._outputs.by_node(terms.symbols):
            factors = [argument.ravel() for argument in arguments_of(node, terms.symbols[group])]
            weights = terms.coefficients[group].repeat(factors[0].size // len(group))
            parts.append(Products(weights, factors[0], factors[-1]))
        products = _joined(parts)
        nested = self._builder.has_atoms(products.left) | self._builder.has_atoms(products.right)
        if not nested.any():
            return products
        is_square = as_squares(products.left, products.right) != 0
        squares = self._nested_squares(_chosen(products, nested & is_square))
        others = self._nested_products(_chosen(products, nested & ~is_square))
        return _joined([_chosen(products, ~nested), *squares, others])

    def _nested_squares(self, products: Products) -> Iterator[Products]:
        weights = products.weights * as_squares(products.left, products.right)
        for position, weight in enumerate(weights):
            base = products.left.entry(position)
            alone = len(base.symbols) == 1 and not base.offset[0]
            if alone and self._outputs.is_norm(base.symbols)[0]:  # norm(z)^2 needs no variable
                weight *= base.coefficients[0] ** 2
                (base,) = arguments_of(self._outputs.node(base.symbols[0]), base.symbols)
            if weight < 0 and self._builder.has_atoms(base).any():
                fix = "Bound it from the other side, as in (...)^2 <= 1."
                raise NotConvex("a square is bounded from below", fix=fix)
            base = self._epigraphs.argument(base, Monotonicity.WITH_SIGN, ABOVE, "^2").ravel()
            yield Products(np.full(base.size, weight), base, base)

    def _nested_products(self, products: Products) -> Products:
        """A positive product grows as its factors leave zero, as in quad_form(abs(x), P)."""
        factors = products.left, products.right
        left, right = map(self._outputs.signs.of, factors)
        if (products.weights * left * right <= 0).any():
            fix = (
                "Multiply only linear expressions, or square one that is convex and never negative."
            )
            raise NotConvex("it multiplies by an expression that is not linear", fix=fix)
        return Products(products.weights, *map(self._epigraphs.bound, factors, (left, right)))


def _chosen(products: Products, flags: Flags) -> Products:
    kept = np.flatnonzero(flags)
    return Products(products.weights[kept], products.left.take(kept), products.right.take(kept))


def _joined(parts: list[Products]) -> Products:
    weights = np.concatenate([part.weights for part in parts])
    left, right = [part.left for part in parts], [part.right for part in parts]
    return Products(weights, concatenate(left), concatenate(right))
