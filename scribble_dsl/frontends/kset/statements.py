"""Carrying out a file's statements. Each statement of the grammar has a method of its name."""

import math
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scribble_dsl.errors import ModelError, Span
from scribble_dsl.expressions import symbolic
from scribble_dsl.expressions.calls import integer, number
from scribble_dsl.expressions.description import (
    Constraint,
    Description,
    Objective,
    Origin,
    Relation,
)
from scribble_dsl.expressions.expression import Expression, check_size, describe_shape
from scribble_dsl.frontends import limits
from scribble_dsl.frontends.kset import (
    data,
    mistakes,
    relations,
    settings,
    syntax,
    tokens,
)
from scribble_dsl.frontends.kset.evaluator import Evaluator
from scribble_dsl.frontends.kset.source import Node, Source, contains, items, kind, parts
from scribble_dsl.frontends.kset.values import Array, Members, Value, finite
from scribble_dsl.wording import listing, suggest

if TYPE_CHECKING:
    from scribble_dsl.frontends.kset.paths import PathVariable

# The statements in which nothing may change with the round, as errors call them.
_FIXED = {
    "set": "a set",
    "param": "a param",
    "variables": "a declaration",
    "constraint": "a constraint",
    "setting": "a setting",
    "barrier": "a barrier",
    "theta": "theta",
    "graph": "a graph",
    "path": "a path",
}


class Reader:
    def __init__(self, source: Source, folder: Path, overrides: Mapping[str, Any]) -> None:
        self.source, self.overrides = source, overrides
        self.evaluator = Evaluator(source, folder)
        self.scope = self.evaluator.scope
        self.description = Description(self.scope.graph, [])
        self.params: list[str] = []
        self.theta_span: Span | None = None
        self.path: PathVariable | None = None

    def read(self) -> Description:
        postponed = []  # links that are closed above their path
        for statement in syntax.statements(self.source, self.scope.values):
            early = kind(statement) == "constraint" and not self.scope.has_var
            if early and (self.scope.graphs or contains(statement, "link")):
                postponed.append(statement)
            else:
                self._carry_out(statement)
        for statement in postponed:
            self._carry_out(statement)
        self._refuse_unknown_overrides()
        if not self.scope.graph.variables(played=True)[0]:
            fix = "Declare one, as in var x[3]."
            raise ModelError(f"{self.source.file} has no variables to play", fix=fix)
        if self.description.barrier is None:
            self._refuse_barrier_parts()
        if self.path:
            self.path.confine(self.description)
        return self.description

    def _carry_out(self, statement: Node) -> None:
        self.evaluator.fixed_context = _FIXED.get(kind(statement))
        self.evaluator.literal = kind(statement) == "barrier"
        try:
            getattr(self, f"_{kind(statement)}")(statement)
        except ModelError as error:
            raise error.at(self.source.span(statement)) from None

    def _refuse_unknown_overrides(self) -> None:
        for name in self.overrides:
            if name not in self.params:
                known = f"Its params are: {listing(self.params) or 'none'}."
                fix = suggest(str(name), self.params) or known
                raise ModelError(f"{self.source.file} has no param {name}", fix=fix)

    def _refuse_barrier_parts(self) -> None:
        """What has a meaning only in a file that has a barrier line."""
        if self.scope.only_literal:
            raise next(iter(self.scope.only_literal.values()))
        if self.theta_span:
            fix = "Add a barrier line, or remove this: a derived barrier has its own theta."
            raise ModelError("theta is given, but no barrier", self.theta_span, fix)

    def _set(self, statement: Node) -> None:
        _, name, _, body = parts(statement)
        self.scope.declare(str(name), self.evaluator.members(body), self.source.span(name))

    def _param(self, statement: Node) -> None:
        _, declared, *default = parts(statement)
        name, sets = str(parts(declared)[0]), self._sets(declared)
        if name in self.overrides:
            value = data.from_python(name, self.overrides[name])
        elif default:
            value = self.evaluator.constant(default[1], "a param")
            finite(value.expression)
        else:
            fix = f'Give it with = here, with --param {name}=..., or with params={{"{name}": ...}}.'
            raise ModelError(f"the param {name} has no value", self.source.span(declared), fix)
        value = data.fit(name, value, sets) if sets else value
        self.scope.declare(name, value, self.source.span(declared))
        self.params.append(name)

    def _variables(self, statement: Node) -> None:
        """A bound or attribute holds for all the names listed since the one before it."""
        word, *rest = parts(statement)
        played = kind(word) == "VAR"
        group: dict[str, Array] = {}
        previous = "declared"
        for part in items(rest):
            if kind(part) != "declared":
                self._restrict(group, part)
            else:
                name, span = str(parts(part)[0]), self.source.span(part)
                if previous != "declared" and name.lower() in mistakes.INTEGER_WORDS:
                    raise ModelError(mistakes.INTEGERS, span, mistakes.RELAX)
                if self.path:
                    raise self.path.not_alone(name).at(span)
                group = group if previous == "declared" else {}
                group[name] = self.scope.variable(name, self._sets(part), span, played)
                if played:
                    self.scope.note_var()
            previous = kind(part)

    def _restrict(self, group: Mapping[str, Array], part: Node) -> None:
        for name, array in group.items():
            origin = Origin(None, self.source.span(part), f"{name} {self.source.quote(part)}")
            if kind(part) == "bound":
                self._add(relations.links(self.evaluator, [array], parts(part)), origin)
            else:
                self._add([(self.scope.symmetry.declare(array.expression), Relation.ZERO)], origin)

    def _sets(self, declared: Node) -> list[Members]:
        """The sets in a declaration's brackets. A number n stands for 1..n."""
        _, *subscript = parts(declared)
        if not subscript:
            return []
        position = kind(subscript[0]) == "POSITION"
        sizes = subscript if position else items(parts(subscript[0])[1:-1])
        limits.AXES.check(len(sizes))
        sets: list[Members] = []
        for size in sizes:
            sets.append(self._size(size))
            check_size(math.prod(map(len, sets)))
        return sets

    def _size(self, node: Node) -> Members:
        if kind(node) == "COLON":
            raise ModelError("a size or a set is needed here", self.source.span(node))
        is_position = kind(node) == "POSITION"
        given = Array.number(tokens.position(node)) if is_position else self.evaluator.data(node)
        if isinstance(given, Array):
            return Members.between(1, integer(given.expression, "a size", least=1))
        if isinstance(given, str) or not given:
            raise ModelError("a set with members is needed here", self.source.span(node))
        return given

    def _graph(self, statement: Node) -> None:
        from scribble_dsl.frontends.kset import links

        _, name, _, body = parts(statement)
        graph = links.graph(self.evaluator, body)
        self.scope.declare(str(name), graph, self.source.span(name))
        self.scope.graphs.append(graph)

    def _path(self, statement: Node) -> None:
        from scribble_dsl.frontends.kset import paths

        self.scope.note_var()
        if self.path:
            raise self.path.not_alone("a second path")
        self.path = paths.declare(self.evaluator, statement)

    def _alias(self, statement: Node) -> None:
        _, name, _, body = parts(statement)
        self.evaluator.has_varied = False
        try:
            value = self.evaluator.value(body)
        except ModelError as error:
            value = self._for_barrier(body, error)
            self.scope.only_literal[str(name)] = error
        if self.evaluator.has_varied:
            self.scope.varying.add(str(name))
        self.scope.declare(str(name), value, self.source.span(name))

    def _for_barrier(self, body: Node, error: ModelError) -> Value:
        """An alias such as x / y, which the rules of convexity refuse with this error."""
        self.evaluator.literal = True
        try:
            return self.evaluator.value(body)
        except ModelError:
            raise error from None

    def _constraint(self, statement: Node) -> None:
        found = {kind(part): part for part in parts(statement)}
        subjects, last = found["subjects"], parts(statement)[-1]
        if "relation" not in found:
            raise ModelError(
                "this is not a constraint: nothing is compared",
                fix="Add <=, >= or ==. To continue a line, break it after an operator.",
            )
        label = None
        if "label" in found:
            label = tokens.word(parts(found["label"])[0])
        span, text = self.source.span(subjects, last), self.source.quote(subjects, last)
        for members in self.evaluator.loops.passes(last) if "loops" in found else [()]:
            indices = f"[{','.join(map(str, members))}]" if members else ""
            arrays = [self.evaluator.array(subject) for subject in items(parts(subjects))]
            links = relations.links(self.evaluator, arrays, parts(found["relation"]))
            self._add(links, Origin((label or "") + indices or None, span, text))

    def _add(self, links: Iterable[relations.Link], origin: Origin) -> None:
        for expression, relation in links:
            self.scope.store(expression)
            if relation is Relation.SEMIDEFINITE:
                self.scope.symmetry.require(expression, "a semidefinite constraint")
            if expression.size:
                self.description.constraints.append(Constraint(expression, relation, origin))

    def _objective(self, statement: Node) -> None:
        word, *_, body = parts(statement)
        if self.description.objective:
            fix = "Keep one, or add the two into one expression."
            raise ModelError("there is a minimize or maximize line already", fix=fix)
        expression = self._scalar(word, body, "c @ x or sum(c * x)")
        maximize = str(word).lower().startswith("max")
        self.description.objective = Objective(expression, maximize, self.source.span(body))

    def _barrier(self, statement: Node) -> None:
        word, *_, body = parts(statement)
        if self.description.barrier is not None:
            fix = "Keep one, or add the two into one expression."
            raise ModelError("there is a barrier line already", fix=fix)
        span, expression = self.source.span(body), self._scalar(word, body, "-sum(log(x))")
        if expression.is_constant:
            raise ModelError(symbolic.CONSTANT, span, symbolic.CONSTANT_FIX)
        symbolic.require_smooth(self.scope.graph, expression, span)
        self.description.barrier, self.description.barrier_span = expression, span

    def _theta(self, statement: Node) -> None:
        if self.theta_span:
            raise ModelError("theta is set twice", fix="Keep one of the two lines.")
        theta = number(self.evaluator.constant(parts(statement)[-1], "theta").expression, "theta")
        if not 0 < theta < math.inf:
            raise ModelError(f"theta must be positive and finite, not {theta:g}")
        self.description.theta, self.theta_span = theta, self.source.span(statement)

    def _scalar(self, word: Node, body: Node, example: str) -> Expression:
        expression = finite(self.evaluator.array(body).expression)
        if expression.size != 1:
            cause = f"{word} needs a scalar, not {describe_shape(expression.shape)}"
            raise ModelError(cause, self.source.span(body), f"Add the entries up, as in {example}.")
        return expression.reshape(())

    def _setting(self, statement: Node) -> None:
        word, *_, body = parts(statement)
        settings.assign(self.description.settings, str(word).lower(), body, self.evaluator)
