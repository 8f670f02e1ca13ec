"""Inequalities with atoms: which atom's cone takes the rest of each as its side."""

import numpy as np

from scribble_dsl.arrays import Flags, Integers
from scribble_dsl.expressions import atoms
from scribble_dsl.expressions.expression import Expression
from scribble_dsl.expressions.graph import Application
from scribble_dsl.geometry.lowering.builder import Builder
from scribble_dsl.geometry.lowering.epigraphs import BELOW, Epigraphs
from scribble_dsl.geometry.lowering.outputs import Outputs, arguments_of, rule_for
from scribble_dsl.geometry.lowering.powers import norm_under_mean
from scribble_dsl.geometry.lowering.rules import RULES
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
        outputs, symbols = self._outputs, slacks.symbols
        terms = np.diff(slacks.starts)
        is_interval = (terms == 1) & (_count(slacks, outputs.has_interval(symbols)) == 1)
        merges = outputs.is_quadratic(symbols) | outputs.is_entropy(symbols)
        is_sum = (_count(slacks, merges) > 0) & ~is_interval
        for position in np.flatnonzero(is_sum):
            self._sums.lower(slacks.entry(position))
        if is_sum.all():
            return

        alone = ~outputs.is_shared(symbols)
        norms = _count(slacks, outputs.is_norm(symbols) & alone & (slacks.coefficients < 0))
        means = _count(slacks, outputs.is_mean(symbols) & alone & (slacks.coefficients > 0))
        is_power_cone = (terms == 2) & (norms == 1) & (means == 1) & (slacks.offset == 0)
        for position in np.flatnonzero(is_power_cone):
            self._lower_norm_under_mean(slacks.entry(position))
        if not (is_sum | is_power_cone).all():
            self._lower_last_atoms(slacks[~is_sum & ~is_power_cone])

    def _lower_last_atoms(self, slacks: Expression) -> None:
        """An atom that is used elsewhere too gets a variable, so that it has one cone in all."""
        outputs, symbols, owners = self._outputs, slacks.symbols, slacks.owners
        is_atom = self._builder.is_atom(symbols)
        is_free = is_atom & (~outputs.is_shared(symbols) | outputs.is_entropy(symbols))
        last = np.full(slacks.size, -1)
        np.maximum.at(last, owners[is_free], np.flatnonzero(is_free))
        rest = slacks.without(last[owners] == np.arange(len(symbols)))

        # |a| + |b| <= c is four rows with no variable: |a| stays in the side of |b|.
        absolutes = _count(slacks, is_free & outputs.is_linear_abs(symbols))
        bounded = np.flatnonzero((absolutes != 2) | (_count(slacks, is_atom) != 2))
        if self._builder.is_atom(rest.symbols).any():
            rest = rest.replaced(bounded, self._epigraphs.bound(rest.take(bounded), BELOW))

        if (last < 0).any():
            self._builder.require(rest[last < 0])
        entries = np.flatnonzero(last >= 0)
        chosen, weights = symbols[last[entries]], slacks.coefficients[last[entries]]
        for node, group in outputs.by_node(chosen):
            rule_for(node, -np.sign(weights[group]))
            sides = rest.take(entries[group]).scaled(-1 / weights[group])
            self._lower_atom(node, chosen[group], sides)

    def _lower_atom(self, node: Application, symbols: Integers, sides: Expression) -> None:
        """State that the sides lie above these outputs of a convex atom, or below a concave one."""
        rule = RULES[node.atom]
        if node.atom is atoms.ABS:
            self._confine(node, symbols, -sides, sides)
            return
        if rule.rows:
            rule.rows(self._builder, sides, *arguments_of(node, symbols), *node.parameters)
            return
        is_solved = (np.diff(sides.starts) == 0) & (rule.interval is not None)
        if rule.interval and is_solved.any():
            with np.errstate(all="ignore"):
                ends = np.broadcast_arrays(
                    *rule.interval(sides.offset[is_solved], *node.parameters)
                )
            if not ((ends[0] < np.inf) & (ends[1] > -np.inf)).all():
                self._builder.require(Expression.constant(-1))
            self._confine(node, symbols[is_solved], *map(Expression.constant, ends))
        if rule.lower and not is_solved.all():
            arguments = self._epigraphs.arguments(node, symbols[~is_solved])
            for output, position in enumerate(np.flatnonzero(~is_solved)):
                own = (argument.row(output) for argument in arguments)
                rule.lower(self._builder, sides.entry(position), *own, *node.parameters)

    def _confine(
        self, node: Application, symbols: Integers, low: Expression, high: Expression
    ) -> None:
        """State `low <= argument <= high`. An argument with atoms can only pass one of the ends."""
        (z,), atom = arguments_of(node, symbols), node.atom
        slopes = self._epigraphs.slopes(z, RULES[atom].monotonicity[0], atom.name) * atom.curvature
        for end, gap, binds in (low, z - low, slopes <= 0), (high, high - z, slopes >= 0):
            binds &= np.isfinite(end.offset)
            self._builder.require(gap if binds.all() else gap[binds])

    def _lower_norm_under_mean(self, slack: Expression) -> None:
        norm, mean = np.argsort(slack.coefficients)
        norm_node, mean_node = (self._outputs.node(slack.symbols[term]) for term in (norm, mean))
        (z,) = self._epigraphs.arguments(norm_node, slack.symbols[[norm]])
        (heads,) = self._epigraphs.arguments(mean_node, slack.symbols[[mean]])
        as_mean = RULES[mean_node.atom].mean
        assert as_mean is not None
        z = z.ravel().scaled(-slack.coefficients[norm] / slack.coefficients[mean])
        norm_under_mean(self._builder, z, *as_mean(heads.ravel(), *mean_node.parameters))


def _count(vector: Expression, chosen: Flags) -> Integers:
    """How many of each entry's terms are chosen."""
    return np.bincount(vector.owners[chosen], minlength=vector.size)
