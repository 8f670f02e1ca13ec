"""The names that a file has declared so far, and what each stands for."""

import itertools
import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from scribble_dsl.errors import ModelError, Span
from scribble_dsl.expressions.expression import Expression, check_size
from scribble_dsl.expressions.functions import find
from scribble_dsl.expressions.graph import Application, Graph
from scribble_dsl.frontends import limits
from scribble_dsl.frontends.kset.mistakes import INTEGER_WORDS, INTEGERS, RELAX
from scribble_dsl.frontends.kset.symmetry import Symmetry
from scribble_dsl.frontends.kset.values import Array, Member, Members, Value
from scribble_dsl.wording import listing, suggest

if TYPE_CHECKING:
    from scribble_dsl.frontends.kset.links import LinkSet

_CONSTANTS = {"pi": math.pi, "π": math.pi, "inf": math.inf, "infinity": math.inf, "∞": math.inf}


class Scope:
    def __init__(self) -> None:
        self.graph = Graph()
        self.symmetry = Symmetry(self.graph)
        self.values: dict[str, Value] = {}
        self.indices: dict[str, Member] = {}  # of the loops that are running
        self.members: set[Member] = set()  # of the declared sets of names
        self.varying: set[str] = set()  # aliases that change with the round
        # The aliases that only a barrier can use, each with the error for any other use.
        self.only_literal: dict[str, ModelError] = {}
        self.graphs: list[LinkSet] = []
        self.has_var = False
        self._places: dict[str, Span] = {}
        self._undeclared: dict[str, Span] = {}
        self._variable_count = 0
        self._term_count = 0
        self._counted_nodes = 0

    def declare(self, name: str, value: Value, span: Span) -> None:
        if name in self._undeclared:
            fix = f"Move the declaration on line {span.line} above this."
            raise ModelError(f"{name} is used before it is declared", self._places[name], fix)
        if name in self.values:
            cause = f"{name} is already declared, on line {self._places[name].line}"
            raise ModelError(cause, span, "Choose another name.")
        if isinstance(value, Members) and value.named:
            self._count_terms(len(value))
            self.members.update(value.order)
        elif isinstance(value, Array):
            self.store(value.expression)
        self.values[name], self._places[name] = value, span

    def find_graph(self, name: str) -> "LinkSet | None":
        value = self.find(name)
        return next((graph for graph in self.graphs if graph is value), None)

    def find(self, name: str) -> Value | None:
        if name in self.indices:
            member = self.indices[name]
            return member if isinstance(member, str) else Array.number(member)
        if name in self.values:
            return self.values[name]
        if name in self.members:
            return name
        constant = _CONSTANTS.get(name.lower())
        return None if constant is None else Array.number(constant)

    def variable(self, name: str, sets: Sequence[Members], span: Span, played: bool) -> Array:
        shape = tuple(map(len, sets))
        self._variable_count += math.prod(shape)
        limits.VARIABLES.check(self._variable_count, span)
        entries = itertools.product(*(map(str, members.order) for members in sets))
        names = [f"{name}[{','.join(entry)}]" for entry in entries] if sets else [name]
        axes = tuple(members.as_axis() for members in sets)
        array = Array(self.graph.variable(names, shape, played), axes)
        self.declare(name, array, span)
        return array

    def undeclared_variable(self, name: str, span: Span) -> Array:
        """An unknown name is a scalar variable, so long as the file has no `var`."""
        if self.has_var:
            raise self.unknown(name, span)
        array = self.variable(name, [], span, played=True)
        self._undeclared[name] = span
        return array

    def note_var(self) -> None:
        """The file has a `var`, so names taken as variables before it were unknown after all."""
        self.has_var = True
        if self._undeclared:
            name, span = next(iter(self._undeclared.items()))
            del self.values[name]
            raise self.unknown(name, span)

    def unknown(self, name: str, span: Span) -> ModelError:
        if name.lower() in INTEGER_WORDS:
            return ModelError(INTEGERS, span, RELAX)
        known = [*self.indices, *self.values]
        stem = name.rstrip("0123456789_")
        fix = f"Declare it above its first use, as in var {name} or param {name} = 1."
        if find(name):
            fix = f"To call the function, write {name}(...)."
        elif stem in self.values and name[-1].isdigit():
            fix = f"Did you mean {stem}[{name[len(stem) :].strip('_')}]?"
        elif nearest := suggest(name, known):
            fix = nearest
        elif known:
            fix += f" Declared so far: {listing(known)}."
        return ModelError(f"unknown name {name}", span, fix)

    def store(self, expression: Expression) -> None:
        """Count an expression that is kept until the end against the model's size."""
        self._count_terms(expression.bulk)
        self._count_atoms()

    def gather(self, arrays: Iterable[Array]) -> list[Array]:
        """The arrays as a list, refused as soon as they are too large to be joined or added."""
        gathered, bulk = [], 0
        for array in arrays:
            gathered.append(array)
            bulk += array.expression.bulk
            check_size(bulk)
            self._count_atoms()
        return gathered

    def _count_atoms(self) -> None:
        while self._counted_nodes < len(self.graph.nodes):
            node = self.graph.nodes[self._counted_nodes]
            self._counted_nodes += 1
            if isinstance(node, Application):
                self._count_terms(sum(argument.bulk for argument in node.arguments))

    def _count_terms(self, count: int) -> None:
        self._term_count += count
        limits.STORED_TERMS.check(self._term_count)
