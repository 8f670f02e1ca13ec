"""Comparisons between arrays, as expressions that must be zero, nonnegative or semidefinite."""

import math
from collections.abc import Iterator, Sequence

from scribble_dsl.errors import ModelError
from scribble_dsl.expressions.affine import side_of
from scribble_dsl.expressions.description import Relation
from scribble_dsl.expressions.expression import Expression
from scribble_dsl.frontends.kset import mistakes, tokens
from scribble_dsl.frontends.kset.evaluator import Evaluator
from scribble_dsl.frontends.kset.source import Node, items, kind, parts
from scribble_dsl.frontends.kset.values import Array, align, finite

Link = tuple[Expression, Relation]


def links(evaluator: Evaluator, subjects: Sequence[Array], relation: list[Node]) -> Iterator[Link]:
    """What `<= b <= c` or `in [a, b]` asks of each of the subjects on its left."""
    if kind(relation[0]) == "IN":
        low, high = _interval(evaluator, relation[1])
        for subject in subjects:
            yield from _link(subject, ">=", low)
            yield from _link(subject, "<=", high)
        return
    for token, side in zip(relation[::2], relation[1::2], strict=True):
        if tokens.sign(token) == "!=":
            fix = "Keep one side of it, with <= or >=."
            raise ModelError("!= does not give a convex set", evaluator.source.span(token), fix)
        right = evaluator.array(side)
        for subject in subjects:
            yield from _link(subject, tokens.sign(token), right)
        subjects = [right]


def _interval(evaluator: Evaluator, node: Node) -> tuple[Array, Array]:
    span = evaluator.source.span(node)
    if kind(node) in ("members", "range"):
        raise ModelError(mistakes.INTEGERS, span, mistakes.RELAX)
    ends = items(parts(node)[1:-1])
    if kind(node) != "list" or len(ends) != 2:
        raise ModelError("an interval is needed after in", span, "Write x in [low, high].")
    return evaluator.array(ends[0]), evaluator.array(ends[1])


def _link(left: Array, operator: str, right: Array) -> Iterator[Link]:
    (larger, smaller), _ = align([left, right])
    if operator in ("<=", "<<"):
        larger, smaller = smaller, larger
    if operator == "==":
        yield finite(larger - smaller), Relation.ZERO
    elif operator in (">>", "<<"):
        yield _matrix_difference(larger, smaller), Relation.SEMIDEFINITE
    elif not _is(larger, math.inf) and not _is(smaller, -math.inf):
        yield finite(larger - smaller), Relation.NONNEGATIVE


def _matrix_difference(larger: Expression, smaller: Expression) -> Expression:
    difference = finite(larger - smaller)
    side = side_of(difference, "a semidefinite constraint")
    if any(not operand.shape and not _is(operand, 0) for operand in (larger, smaller)):
        cause = "a scalar other than 0 has two readings in a semidefinite constraint"
        raise ModelError(cause, fix=f"Multiply it by eye({side}) or by ones({side}, {side}).")
    return difference


def _is(expression: Expression, number: float) -> bool:
    return expression.is_constant and not expression.shape and expression.offset[0] == number
