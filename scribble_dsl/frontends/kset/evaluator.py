"""The value of an expression's syntax tree. Each rule of the grammar has a method of its name."""

import functools
from collections.abc import Callable, Iterator
from pathlib import Path

from lark import Token

from scribble_dsl.errors import ModelError
from scribble_dsl.expressions import affine, signals
from scribble_dsl.expressions.functions import find
from scribble_dsl.frontends.kset import arithmetic, conditions, data, selection, tokens
from scribble_dsl.frontends.kset.source import Node, Source, items, kind, parts
from scribble_dsl.frontends.kset.values import Array, Member, Members, Value, stack
from scribble_dsl.frontends.kset.walker import Walker


class Evaluator(Walker):
    def __init__(self, source: Source, folder: Path) -> None:
        super().__init__(source, folder)
        self._files: dict[str, Callable[[str], Value]] = {
            "csv": functools.cache(lambda name: self.read(data.csv, name)),
            "columns": functools.cache(lambda name: self.read(data.columns, name)),
        }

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
        return tokens.word(node)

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
        return arithmetic.total([self.array(first), *self.scope.gather(self._terms(iter(rest)))])

    def _terms(self, nodes: Iterator[Node]) -> Iterator[Array]:
        """Each is one token, or a sign and its operand."""
        for node in nodes:
            yield self.array(node) if kind(node) == "TERM" else self._with_sign(node, next(nodes))

    def _term(self, node: Token) -> Value:
        factor, entry = tokens.split_term(node)
        return self.array(entry).scaled(factor)

    def _signed(self, node: Node) -> Value:
        return self._with_sign(*parts(node))

    def _with_sign(self, sign: Node, operand: Node) -> Array:
        array = self.array(operand)
        return array if sign == "+" else Array(-array.expression, array.axes)

    def _multiple(self, node: Node) -> Value:
        factor, *_, operand = parts(node)
        return self.array(operand).scaled(tokens.number(factor))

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
        counts = find(str(name)) is affine.length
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
        return value if isinstance(value, str) else self.numbers(value, node)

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

    _range = selection.between
    _members = selection.members
    _indexed = selection.indexed
    _link = selection.link
    _link_data = selection.link_data

    # Conditions

    def _choice(self, node: Node) -> Value:
        chosen, _, condition, _, otherwise = parts(node)
        call = self.call(condition)
        truth = self.numbers(self.data(condition), condition)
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
        member = selection.index_of(self, subject, members)
        if not isinstance(member, Member):
            raise ModelError("only one constant number or name can be looked for in a set")
        return Array.number((member in members) != (kind(word) == "NOT"))

    def _negation(self, node: Node) -> Value:
        return conditions.negate(self.call(node), self.array(parts(node)[1]))

    def _conjunction(self, node: Node) -> Value:
        return conditions.every(self.call(node), map(self.array, parts(node)[::2]))

    def _condition(self, node: Node) -> Value:
        return conditions.some(self.call(node), map(self.array, parts(node)[::2]))
