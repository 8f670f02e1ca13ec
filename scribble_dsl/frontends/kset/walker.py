"""Walking a syntax tree, and asking that a node be an array, a constant or a set."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from scribble_dsl.errors import ModelError
from scribble_dsl.expressions.calls import Call, integer, snapped
from scribble_dsl.expressions.expression import Expression
from scribble_dsl.frontends import limits
from scribble_dsl.frontends.kset import conditions
from scribble_dsl.frontends.kset.loops import Loops
from scribble_dsl.frontends.kset.scope import Scope
from scribble_dsl.frontends.kset.source import Node, Source, kind
from scribble_dsl.frontends.kset.values import Array, Members, Value

Content = TypeVar("Content")


class Walker:
    """A subclass gives each rule of the grammar a method: `_sum` for `sum`."""

    def __init__(self, source: Source, folder: Path) -> None:
        self.source, self.scope = source, Scope()
        self.loops = Loops(self.scope, source, self.members, self.holds)
        self.fixed_context: str | None = None  # such as "a constraint", where `round` is refused
        self.data_only = False  # where an unknown name cannot be a variable
        self.literal = False  # in a barrier: see `Call.literal`
        self.has_varied = False  # whether the statement so far has used the round or a draw
        self.files_read: dict[str, bytes] = {}
        self.folder, self._depth = folder, 0
        self._methods: dict[str, Callable[[Node], Value]] = {}  # by rule, as they are met

    def read(self, reader: Callable[[Path], Content], name: str) -> Content:
        """Every data file comes through here, so that a state file can keep a copy."""
        path = self.folder / name
        value = reader(path)
        self.files_read[name] = path.read_bytes() if path.is_file() else b""  # a pipe is spent
        return value

    def value(self, node: Node) -> Value:
        rule = kind(node)
        if rule not in self._methods:
            self._methods[rule] = getattr(self, f"_{rule.lower()}")
        self._depth += 1
        try:
            limits.NESTING.check(self._depth)
            return self._methods[rule](node)
        except ModelError as error:
            raise error.at(self.source.span(node)) from None
        finally:
            self._depth -= 1

    def array(self, node: Node) -> Array:
        value = self.value(node)
        return value if isinstance(value, Array) else self.numbers(value, node)

    def data(self, node: Node) -> Value:
        """The value of something that no variable may enter, such as a size or an index."""
        outer, self.data_only = self.data_only, True
        try:
            return self.value(node)
        finally:
            self.data_only = outer

    def constant(self, node: Node, what: str) -> Array:
        array = self.numbers(self.data(node), node)
        if not array.expression.is_constant:
            cause = f"{what} must be constant: it cannot depend on a variable or on the round"
            raise ModelError(cause, self.source.span(node))
        return array

    def integer(self, node: Node, what: str) -> int:
        return integer(self.constant(node, what).expression, what)

    def members(self, node: Node) -> Members:
        return self.as_members(self.data(node), node)

    def holds(self, node: Node) -> bool:
        truth = self.constant(node, "a filter").expression
        return bool(conditions.scalar(truth).offset[0])

    def call(self, node: Node, until: Node | None = None) -> Call:
        return Call(self.scope.graph, self.source.span(node, until), self.literal)

    def numbers(self, value: Value, node: Node) -> Array:
        if isinstance(value, Array):
            return value
        if isinstance(value, Members) and not value.named:
            return Array.plain(Expression.constant(list(map(float, value.order))))
        found = f'the name "{value}"' if isinstance(value, str) else "a set of names"
        fix = "Members pick entries, as in x[member] or sum(x[c] for c in C)."
        raise ModelError(f"a number is needed here, not {found}", self.source.span(node), fix)

    def as_members(self, value: Value, node: Node) -> Members:
        if isinstance(value, Members):
            return value
        if isinstance(value, Array) and len(value.axes) == 1 and value.expression.is_constant:
            return Members(map(snapped, value.expression.offset.tolist()))
        fix = "Write a range such as 1..n, members such as {a, b}, or the name of a set."
        raise ModelError("a set is needed here", self.source.span(node), fix)
