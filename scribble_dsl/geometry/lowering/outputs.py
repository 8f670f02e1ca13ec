"""What is known of each output of the atoms in a model's constraints."""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from scribble_dsl.arrays import Flags, Integers
from scribble_dsl.errors import ModelError
from scribble_dsl.expressions import atoms, signals
from scribble_dsl.expressions.dependencies import applications, by_node
from scribble_dsl.expressions.expression import Expression
from scribble_dsl.expressions.graph import Application, Atom, Curvature
from scribble_dsl.geometry.lowering.builder import Builder, NotConvex
from scribble_dsl.geometry.lowering.rules import RULES, Rule
from scribble_dsl.geometry.lowering.signs import Signs

Test = Callable[[Integers], Flags]  # of symbols; false for a variable


class Outputs:
    """`root` holds every constraint's entries; `rows` those that are linear and at least zero."""

    def __init__(self, builder: Builder, root: Expression, rows: Expression) -> None:
        self._builder, self._rows = builder, rows
        self._nodes = applications(builder.graph, [root])
        self._firsts = np.array([node.first for node in self._nodes], dtype=np.int64)
        for node in filter(signals.is_source, self._nodes):
            fix = "Only `minimize` or `maximize` may use `round` and random draws."
            raise ModelError("a constraint cannot change from round to round", node.span, fix)
        self.is_quadratic = self._test(_is_one_of(atoms.PRODUCT, atoms.SUM_SQUARES))
        self.is_norm = self._test(_is_one_of(atoms.ABS, atoms.NORM2))
        self.is_linear_abs = self._test(
            lambda node: node.atom is atoms.ABS and ~builder.has_atoms(node.arguments[0])
        )
        self.is_entropy = self._test(_has("entropies"))
        self.has_interval = self._test(_has("interval"))
        self.is_mean = self._test(_has("mean"))
        users = [root, *(argument for node in self._nodes for argument in node.arguments)]
        used = np.concatenate([user.symbols for user in users])
        self.is_shared = _lookup(np.bincount(used, minlength=builder.graph.size + 1) > 1)

    @cached_property
    def signs(self) -> Signs:
        return Signs(self._builder.graph, self._nodes, self._rows)

    def node(self, symbol: int) -> Application:
        return self._nodes[self._firsts.searchsorted(symbol, side="right") - 1]

    def by_node(self, symbols: Integers) -> Iterator[tuple[Application, Integers]]:
        """Each application among these outputs, and the positions of its own in `symbols`."""
        for place, positions in by_node(self._firsts, symbols):
            yield self._nodes[place], positions

    def _test(self, holds: Callable[[Application], bool | Flags]) -> Test:
        flags = np.zeros(self._builder.graph.size + 1, dtype=bool)
        for node in self._nodes:
            flags[node.first : node.first + node.size] = holds(node)
        return _lookup(flags)


def arguments_of(node: Application, symbols: Integers) -> list[Expression]:
    """The arguments of these outputs."""
    return [argument.row(symbols - node.first) for argument in node.arguments]


def rule_for(node: Application, directions: Integers | np.ndarray) -> Rule:
    """The atom's rule, if it can be bounded from above (1) or below (-1) as asked."""
    name, curvature = node.atom.name, node.atom.curvature
    if curvature is Curvature.NEITHER:
        fix = f"In a constraint, apply `{name}` to numbers and params only."
        raise NotConvex(f"`{name}` of a variable is neither convex nor concave", node.span, fix)
    if (directions != curvature.value).any():
        kind, relation = ("convex", "<=") if curvature > 0 else ("concave", ">=")
        fix = f"Bound it from the other side, as in {name}(...) {relation} 1."
        wrong = "below" if curvature > 0 else "above"
        raise NotConvex(f"`{name}` is {kind}, and is bounded from {wrong}", node.span, fix)
    return RULES[node.atom]


def _is_one_of(*chosen: Atom) -> Callable[[Application], bool]:
    return lambda node: node.atom in chosen


def _has(field: str) -> Callable[[Application], bool]:
    return lambda node: node.atom in RULES and getattr(RULES[node.atom], field) is not None


def _lookup(flags: Flags) -> Test:
    """The last flag stands for every new variable."""
    return lambda symbols: flags.take(symbols, mode="clip")
