"""Inequalities with atoms: which atom's cone takes the rest of each as its side."""

from collections.abc import Callable

import numpy as np

from scribble_dsl.arrays import Floats, Integers
from scribble_dsl.expressions import atoms
from scribble_dsl.expressions.expression import Expression
from scribble_dsl.expressions.graph import Application
from scribble_dsl.geometry.lowering.builder import Builder
from scribble_dsl.geometry.lowering.epigraphs import BELOW, Epigraphs
from scribble_dsl.geometry.lowering.outputs import Outputs, arguments_of, rule_for
from scribble_dsl.geometry.lowering.powers import norm_under_mean
from scribble_dsl.geometry.lowering.rules import RULES, Interval
from scribble_dsl.geometry.lowering.sums import Sums


class Composer:
    """Lowers what the builder is asked to require. Nesting uses queues, not recursion."""

    def __init__(self, builder: Builder, outputs: Outputs) -> None:
        self._builder, self._outputs = builder, outputs
        self._epigraphs = Epigraphs(builder, outputs)
        self._sums = Sums(builder, outputs, self._epigraphs)

    def lower_pending(self) -> None:
        pending, untied = self._builder.pending, self._epigraphs.untied
        while pending or untied:
            if pending:
                self._lower(self._epigraphs.unfolded(pending.popleft(), BELOW))
            else:
                self._lower_atom(*untied.popleft())

    def _lower(self, slacks: Expression) -> None:
        """State `slacks >= 0`, for a vector."""
        rest = self._lower_sums(slacks)
        if rest.size:
            rest = self._lower_norms_under_means(rest)
        if rest.size:
            self._lower_last_atoms(rest)

    def _lower_sums(self, slacks: Expression) -> Expression:
        """The entries whose squares or entropies share a cone. Returns the others."""
        outputs, symbols = self._outputs, slacks.symbols
        merges = outputs.is_quadratic(symbols) | outputs.is_entropy(symbols)
        if not merges.any():
            return slacks
        is_interval = (slacks.term_counts == 1) & (slacks.count(outputs.has_interval(symbols)) == 1)
        is_sum = (slacks.count(merges) > 0) & ~is_interval
        for position in is_sum.nonzero()[0]:
            self._sums.lower(slacks.entry(position))
        return slacks.select(~is_sum)

    def _lower_norms_under_means(self, slacks: Expression) -> Expression:
        """The entries that say `norm <= mean`, which is one cone. Returns the others."""
        outputs, symbols = self._outputs, slacks.symbols
        is_mean = outputs.is_mean(symbols)
        if not is_mean.any():
            return slacks
        alone = ~outputs.is_shared(symbols)
        norms = slacks.count(outputs.is_norm(symbols) & alone & (slacks.coefficients < 0))
        means = slacks.count(is_mean & alone & (slacks.coefficients > 0))
        is_cone = (slacks.term_counts == 2) & (norms == 1) & (means == 1) & (slacks.offset == 0)
        for position in is_cone.nonzero()[0]:
            self._lower_norm_under_mean(slacks.entry(position))
        return slacks.select(~is_cone)

    def _lower_last_atoms(self, slacks: Expression) -> None:
        """The last atom of each entry takes the rest as its side, in which atoms get variables.

        An atom that is used elsewhere too always gets a variable, so that it has one cone in all.
        """
        outputs, symbols, owners = self._outputs, slacks.symbols, slacks.owners
        is_atom = self._builder.is_atom(symbols)
        is_free = is_atom & (~outputs.is_shared(symbols) | outputs.is_entropy(symbols))
        last = np.full(slacks.size, -1)
        np.maximum.at(last, owners[is_free], is_free.nonzero()[0])
        rest = slacks.without(last[owners] == np.arange(len(symbols)))

        if self._builder.is_atom(rest.symbols).any():
            # |a| + |b| <= c is four rows with no variable: |a| stays in the side of |b|.
            absolutes = slacks.count(is_free & outputs.is_linear_abs(symbols))
            bounded = np.flatnonzero((absolutes != 2) | (slacks.count(is_atom) != 2))
            rest = rest.replaced(bounded, self._epigraphs.bound(rest.take(bounded), BELOW))

        has_last = last >= 0
        if not has_last.all():
            self._builder.require(rest.select(~has_last))
        chosen, weights = symbols[last[has_last]], slacks.coefficients[last[has_last]]
        sides = rest.select(has_last).scaled(-1 / weights)
        for node, group in outputs.by_node(chosen):
            rule_for(node, -np.sign(weights[group]))  # refuses a bound from the wrong side
            self._lower_atom(node, chosen[group], sides.take(group))

    def _lower_atom(self, node: Application, symbols: Integers, sides: Expression) -> None:
        """State that the sides lie above these outputs of a convex atom, or below a concave one."""
        rule = RULES[node.atom]
        if node.atom is atoms.ABS:
            self._confine(node, symbols, -sides, sides)
        elif rule.rows:
            rule.rows(self._builder, sides, *arguments_of(node, symbols), *node.parameters)
        else:
            if rule.interval and (is_constant := sides.term_counts == 0).any():
                self._solve(node, symbols[is_constant], sides.offset[is_constant], rule.interval)
                symbols, sides = symbols[~is_constant], sides.select(~is_constant)
            if rule.lower and len(symbols):
                arguments = self._epigraphs.arguments(node, symbols)
                for output in range(len(symbols)):
                    own = (argument.row(output) for argument in arguments)
                    rule.lower(self._builder, sides.entry(output), *own, *node.parameters)

    def _solve(
        self, node: Application, symbols: Integers, sides: Floats, interval: Callable[..., Interval]
    ) -> None:
        """Under constant sides, as in exp(z) <= 2, the arguments only have to lie in intervals."""
        with np.errstate(all="ignore"):
            low, high = np.broadcast_arrays(*interval(sides, *node.parameters))
        if not ((low < np.inf) & (high > -np.inf)).all():
            self._builder.require(Expression.constant(-1))  # no point satisfies it
        self._confine(node, symbols, Expression.constant(low), Expression.constant(high))

    def _confine(
        self, node: Application, symbols: Integers, low: Expression, high: Expression
    ) -> None:
        """State `low <= argument <= high`. An argument with atoms can only pass one of the ends."""
        (z,), atom = arguments_of(node, symbols), node.atom
        slopes = self._epigraphs.slopes(z, RULES[atom].monotonicity[0], atom.name) * atom.curvature
        for end, gap, binds in (low, z - low, slopes <= 0), (high, high - z, slopes >= 0):
            binds &= np.isfinite(end.offset)
            self._builder.require(gap.select(binds))

    def _lower_norm_under_mean(self, slack: Expression) -> None:
        norm, mean = np.argsort(slack.coefficients)
        norm_node, mean_node = (self._outputs.node(slack.symbols[term]) for term in (norm, mean))
        (z,) = self._epigraphs.arguments(norm_node, slack.symbols[[norm]])
        (heads,) = self._epigraphs.arguments(mean_node, slack.symbols[[mean]])
        as_mean = RULES[mean_node.atom].mean
        assert as_mean is not None
        z = z.ravel().scaled(-slack.coefficients[norm] / slack.coefficients[mean])
        norm_under_mean(self._builder, z, *as_mean(heads.ravel(), *mean_node.parameters))
