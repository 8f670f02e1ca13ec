"""The value of an expression's syntax tree. Each rule of the grammar has a method of its name."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from scribble_dsl.errors import ModelError
from scribble_dsl.expressions import signals
from scribble_dsl.expressions.calls import Call, integer
from scribble_dsl.expressions.expression import Expression
from scribble_dsl.expressions.functions import find
from scribble_dsl.frontends import graphs, limits
from scribble_dsl.frontends.graphs.edge_lists import from_names
from scribble_dsl.frontends.kset import arithmetic, conditions, data, indexing, mistakes, tokens
from scribble_dsl.frontends.kset.links import LinkSet
from scribble_dsl.frontends.kset.loops import Loops
from scribble_dsl.frontends.kset.scope import Scope
from scribble_dsl.frontends.kset.source import Node, Source, items, kind, parts
from scribble_dsl.frontends.kset.values import Array, Member, Members, Value, member_of, stack

Content = TypeVar("Content")


class Evaluator:
    def __init__(self, source: Source, folder: Path) -> None:
        self.source, self.scope = source, Scope()
        self.loops = Loops(self.scope, source, self.members, self.holds)
        self.fixed_context: str | None = None  # such as "a constraint", where `round` is refused
        self.data_only = False  # where an unknown name cannot be a variable
        self.literal = False  # in a barrier: see `Call.literal`
        self.has_varied = False  # whether the statement so far has used the round or a draw
        self.files_read: dict[str, bytes] = {}
        self._folder, self._depth = folder, 0
        self._files: dict[str, Callable[[str], Value]] = {
            "csv": functools.cache(lambda name: self._read(data.csv, name)),
            "columns": functools.cache(lambda name: self._read(data.columns, name)),
        }
        self._methods: dict[str, Callable[[Node], Value]] = {}

    def _read(self, reader: Callable[[Path], Content], name: str) -> Content:
        """Every data file comes through here, so that a state file can keep a copy."""
        path = self._folder / name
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
        return value if isinstance(value, Array) else self._numbers(value, node)

    def data(self, node: Node) -> Value:
        """The value of something that no variable may enter, such as a size or an index."""
        outer, self.data_only = self.data_only, True
        try:
            return self.value(node)
        finally:
            self.data_only = outer

    def constant(self, node: Node, what: str) -> Array:
        array = self._numbers(self.data(node), node)
        if not array.expression.is_constant:
            cause = f"{what} must be constant: it cannot depend on a variable or on the round"
            raise ModelError(cause, self.source.span(node))
        return array

    def integer(self, node: Node, what: str) -> int:
        return integer(self.constant(node, what).expression, what)

    def members(self, node: Node) -> Members:
        return self._as_members(self.data(node), node)

    def holds(self, node: Node) -> bool:
        truth = self.constant(node, "a filter").expression
        return bool(conditions.scalar(truth).offset[0])

    def call(self, node: Node, until: Node | None = None) -> Call:
        return Call(self.scope.graph, self.source.span(node, until), self.literal)

    def _numbers(self, value: Value, node: Node) -> Array:
        if isinstance(value, Array):
            return value
        if isinstance(value, Members) and not value.named:
            return Array.plain(Expression.constant(list(map(float, value.order))))
        found = f'the name "{value}"' if isinstance(value, str) else "a set of names"
        fix = "Members pick entries, as in x[member] or sum(x[c] for c in C)."
        raise ModelError(f"a number is needed here, not {found}", self.source.span(node), fix)

    def _as_members(self, value: Value, node: Node) -> Members:
        if isinstance(value, Members):
            return value
        if isinstance(value, Array) and len(value.axes) == 1 and value.expression.is_constant:
            return Members(map(member_of, value.expression.offset.tolist()))
        fix = "Write a range such as 1..n, members such as {a, b}, or the name of a set."
        raise ModelError("a set is needed here", self.source.span(node), fix)

    def _require_environment(self, what: str) -> None:
        self.has_varied = True
        if self.fixed_context:
            raise ModelError(
                f"{what} changes each round, so it cannot be used in {self.fixed_context}",
                fix="The set is fixed. Use it in the minimize or maximize line.",
            )

    # Tokens

    def _number(self, node: Node) -> Value:
        return Array.number(tokens.number(node))

    def _string(self, node: Node) -> Value:
        return str(node)[1:-1]

    _superscript = _number

    def _round(self, node: Node) -> Value:
        self._require_environment("round")
        return Array.plain(signals.current_round(self.call(node)))

    def _name(self, node: Node) -> Value:
        name = str(node)
        value = self.scope.find(name)
        if value is None and (self.data_only or self.literal):
            raise self.scope.unknown(name, self.source.span(node))
        if value is None:
            return self.scope.undeclared_variable(name, self.source.span(node))
        if name in self.scope.indices:
            return value
        if name in self.scope.varying:
            self._require_environment(name)
        if name in self.scope.only_literal and not self.literal:
            raise self.scope.only_literal[name]
        return value

    # Arithmetic

    def _group(self, node: Node) -> Value:
        return self.value(parts(node)[1])

    def _sum(self, node: Node) -> Value:
        first, *rest = parts(node)
        terms = map(self._with_sign, rest[::2], rest[1::2])
        return arithmetic.total([self.array(first), *self.scope.gather(terms)])

    def _signed(self, node: Node) -> Value:
        return self._with_sign(*parts(node))

    def _with_sign(self, sign: Node, operand: Node) -> Array:
        array = self.array(operand)
        return array if sign == "+" else Array(-array.expression, array.axes)

    def _multiple(self, node: Node) -> Value:
        array = self.array(parts(node)[-1])
        return Array(array.expression.scaled(tokens.number(parts(node)[0])), array.axes)

    def _product(self, node: Node) -> Value:
        first, *rest = parts(node)
        if len(rest) == 2 and kind(first) == "NUMBER" and rest[0] == "*":
            return self._multiple(node)
        result = self.array(first)
        for token, operand in zip(rest[::2], rest[1::2], strict=True):
            operator = tokens.sign(token)
            if operator == "/":
                self._refuse_multiple(first, token, operand)
            call = self.call(first, operand)
            result = arithmetic.operate(call, operator, result, self.array(operand))
        return result

    def _power(self, node: Node) -> Value:
        base, *_, exponent = parts(node)
        self._refuse_multiple(base, parts(node)[1], exponent)
        return arithmetic.operate(self.call(node), "^", self.array(base), self.array(exponent))

    def _refuse_multiple(self, first: Node, operator: Node, operand: Node) -> None:
        """In 1/2x and x^2y, the last factor may or may not be meant to go under the operator."""
        inner = operand
        while kind(inner) == "signed":
            inner = parts(inner)[1]
        if kind(inner) == "multiple":
            quote, (number, factor) = self.source.quote, parts(inner)
            raise ModelError(
                f"{quote(first, operand)} has two readings",
                self.source.span(first, operand),
                f"Write ({quote(first, number)})*{quote(factor)} "
                f"or {quote(first, operator)}({quote(operand, number)}*{quote(factor)}).",
            )

    def _transposed(self, node: Node) -> Value:
        return self.array(parts(node)[0]).T

    # Calls

    def _call(self, node: Node) -> Value:
        name, _, *inside, _ = parts(node)
        arguments = items(inside)
        if reader := self._files.get(str(name).lower()):
            if [kind(argument) for argument in arguments] != ["STRING"]:
                raise ModelError(f"{name} takes a file's name", fix=f'Write {name}("prices.csv").')
            return reader(str(self.value(arguments[0])))
        self._check_function(str(name))
        counts = str(name).lower() in ("len", "card")
        positional: list[Array | str] = []
        keywords: dict[str, Array | str] = {}
        for argument in arguments:
            if kind(argument) == "keyword" and str(parts(argument)[0]) not in keywords:
                keywords[str(parts(argument)[0])] = self._argument(parts(argument)[2], counts)
            elif keywords:
                raise ModelError("named arguments come last, and each only once")
            else:
                positional.append(self._argument(argument, counts))
        return self._apply(node, str(name), positional, keywords)

    def _apply(
        self, node: Node, name: str, positional: list[Array | str], keywords: dict[str, Array | str]
    ) -> Array:
        result = arithmetic.apply(self.call(node), name, positional, keywords)
        matrix = next(iter([*positional, *keywords.values()]), None)
        if name.lower() in ("lambda_max", "lambda_min", "log_det") and isinstance(matrix, Array):
            self.scope.symmetry.require(matrix.ordered(1, matrix.axes[0]).expression, name)
        return result

    def _argument(self, node: Node, counts: bool) -> Array | str:
        value = self.value(node)
        if isinstance(value, Members) and counts:
            value = Members.between(1, len(value))
        return value if isinstance(value, str) else self._numbers(value, node)

    def _check_function(self, name: str) -> None:
        if name.lower() in arithmetic.DRAWS:
            self._require_environment(f"{name}(...)")
        elif name in self.scope.values and not find(name):
            fix = f"Write {name}[...] for an entry, or {name} * (...) for a product."
            raise ModelError(f"{name} is not a function", fix=fix)
        arithmetic.find_function(name)

    def _aggregate(self, node: Node) -> Value:
        name, _, body, loops, _ = parts(node)
        self._check_function(str(name))
        rows = self._generate(body, loops)
        if str(name).lower() == "sum":
            return arithmetic.total(rows)
        return self._apply(node, str(name), [stack(rows)], {})

    def _generate(self, body: Node, loops: Node) -> list[Array]:
        return self.scope.gather(self.array(body) for _ in self.loops.passes(loops))

    # Lists, sets and indices

    def _list(self, node: Node) -> Value:
        return stack(self.scope.gather(map(self.array, items(parts(node)[1:-1]))))

    def _comprehension(self, node: Node) -> Value:
        _, body, loops, _ = parts(node)
        return stack(self._generate(body, loops), self.loops.axis(loops))

    def _range(self, node: Node) -> Value:
        first, _, last = parts(node)
        ends = (self.integer(end, "the end of a range") for end in (first, last))
        return Members.between(*ends)

    def _members(self, node: Node) -> Value:
        return Members(self._listed(node))

    def _listed(self, node: Node) -> list[Member]:
        """A bare word names itself, unless it is a loop's index or a param among numbers."""
        listed = items(parts(node)[1:-1])
        numeric = any(kind(item) not in ("NAME", "STRING", "link") for item in listed)
        members: list[Member] = []
        for item in listed:
            known = item in self.scope.indices or (numeric and item in self.scope.values)
            index = str(item) if kind(item) == "NAME" and not known else self._index(item, None)
            if not isinstance(index, Member | Members):
                raise ModelError("a member must be a name or a constant", self.source.span(item))
            members.extend(index.order if isinstance(index, Members) else [index])
            limits.MEMBERS.check(len(members))
        return members

    def _indexed(self, node: Node) -> Value:
        base, subscript = parts(node)
        if kind(base) == "NAME" and not self.scope.has_var and self.scope.find(str(base)) is None:
            fix = f"Declare it above with its size, as in var {base}[3]."
            raise ModelError(f"unknown name {base}", self.source.span(base), fix)
        array = self.array(base)
        if kind(subscript) == "POSITION":
            indices: list[indexing.Index] = [int(str(subscript)[1:-1])]
        else:
            listed = items(parts(subscript)[1:-1])
            indices = list(map(self._index, listed, array.axes + (None,) * len(listed)))
        if len(indices) == len(array.axes) == 1 and isinstance(indices[0], Member):
            place = indexing.place_of(indices[0], array.axes[0], array.expression.size)
            return Array(array.expression.entry(place), ())
        return indexing.select(self.call(node), array, indices)

    def _index(self, node: Node, axis: Members | None) -> indexing.Index:
        if kind(node) == "COLON":
            return None
        if kind(node) == "NAME":
            name = str(node)
            if name in self.scope.indices:
                return self.scope.indices[name]
            if axis and axis.named and (name in axis.places or name not in self.scope.values):
                return name
        value = self.data(node)
        if isinstance(value, str):
            return value
        if isinstance(value, Members) or value.axes:
            return self._as_members(value, node)
        if value.expression.is_constant:
            return member_of(value.expression.offset.item())
        if self.call(node).has_variables(value.expression):
            raise ModelError("an index cannot depend on a variable", self.source.span(node))
        return value.expression

    # Graphs

    def graph(self, node: Node) -> LinkSet:
        """From a file's name or a set of links. In braces, a link may stand twice."""
        if kind(node) == "STRING":
            name = str(self.value(node))
            links = self._read(graphs.read, name)
            for path in graphs.companions(self._folder / name):
                self.files_read[str(Path(name).with_name(path.name))] = path.read_bytes()
            return LinkSet(links)
        names = self._listed(node) if kind(node) == "members" else self.data(node)
        if isinstance(names, Array | str):
            fix = 'Write "net.tntp", {s->a, a->t} or columns("delays.csv").'
            raise ModelError("a graph is needed here", self.source.span(node), fix)
        return LinkSet(from_names(names.order if isinstance(names, Members) else names))

    def node_name(self, node: Node) -> str:
        """A bare word names itself, unless it is a loop's index, or a param and no graph's node."""
        word, known = str(node), self.scope.graphs
        if kind(node) == "NUMBER":
            return word
        if kind(node) == "NAME" and word not in self.scope.indices:
            is_node = not known or any(word in graph.node_names for graph in known)
            if is_node or word not in self.scope.values:
                return word
        name = self._index(node, None)
        if not isinstance(name, Member):
            raise ModelError("a node must be a name or a constant", self.source.span(node))
        return str(name)

    def _link(self, node: Node) -> Value:
        tail, _, head = parts(node)
        return f"{self.node_name(tail)}->{self.node_name(head)}"

    def _link_data(self, node: Node) -> Value:
        name, dot, column = parts(node)
        graph = self.scope.find(str(name))
        if isinstance(graph, LinkSet):
            return graph.data(str(column))
        span = self.source.span(name)
        fix = f'Link data such as {name}.{column} follow a line graph {name} = "net.tntp".'
        raise mistakes.common(self.source, dot) or ModelError(f"{name} is not a graph", span, fix)

    # Conditions

    def _choice(self, node: Node) -> Value:
        chosen, _, condition, _, otherwise = parts(node)
        call = self.call(condition)
        truth = self._numbers(self.data(condition), condition)
        conditions.require_data(call, truth)
        if truth.expression.is_constant and not truth.axes:
            return self.value(chosen if truth.expression.offset[0] else otherwise)
        branches = self.array(chosen), self.array(otherwise)
        return arithmetic.entrywise(call, signals.where, truth, *branches)

    def _comparison(self, node: Node) -> Value:
        sides = [self.value(side) for side in parts(node)[::2]]
        links = zip(parts(node)[1::2], sides, sides[1:], strict=False)
        call = self.call(node)
        return conditions.every(call, (conditions.compare(call, *link) for link in links))

    def _membership(self, node: Node) -> Value:
        subject, word, *_, among = parts(node)
        members = self.members(among)
        member = self._index(subject, members)
        if not isinstance(member, Member):
            raise ModelError("only one constant number or name can be looked for in a set")
        return Array.number((member in members.places) != (kind(word) == "NOT"))

    def _negation(self, node: Node) -> Value:
        return conditions.negate(self.call(node), self.array(parts(node)[1]))

    def _conjunction(self, node: Node) -> Value:
        return conditions.every(self.call(node), map(self.array, parts(node)[::2]))

    def _condition(self, node: Node) -> Value:
        return conditions.some(self.call(node), map(self.array, parts(node)[::2]))
