"""Comparisons and logic on data, for filters and choices. True is 1 and false is 0."""

from collections.abc import Iterable

import numpy as np

from scribble_dsl.errors import ModelError
from scribble_dsl.expressions import atoms
from scribble_dsl.expressions.calls import Call
from scribble_dsl.expressions.expression import Expression, describe_shape
from scribble_dsl.frontends.kset import tokens
from scribble_dsl.frontends.kset.source import Node
from scribble_dsl.frontends.kset.values import Array, Members, Value, align

_STRICT = {"<": np.less, ">": np.greater}
_CLOSED = {"<=": np.less_equal, ">=": np.greater_equal, "==": np.equal, "!=": np.not_equal}


def compare(call: Call, token: Node, left: Value, right: Value) -> Array:
    operator = tokens.sign(token)
    if isinstance(left, Members) or isinstance(right, Members) or operator not in _CLOSED:
        raise ModelError(f"{token} cannot compare these", fix="Compare two numbers or two members.")
    if isinstance(left, Array) and isinstance(right, Array):
        return _test(call, _STRICT.get(str(token), _CLOSED[operator]), left, right)
    if operator not in ("==", "!="):
        raise ModelError("names have no order", fix="Compare members with == or !=.")
    return Array.number((left == right) == (operator == "=="))


def negate(call: Call, truth: Array) -> Array:
    return _test(call, np.equal, truth, Array.number(0))


def every(call: Call, truths: Iterable[Array]) -> Array:
    """Stops at the first constant falsehood, so `i > 1 and c[i - 1] > 0` never reads c[0]."""
    result = Array.number(1)
    for truth in truths:
        result = _test(call, np.logical_and, result, truth)
        if result.expression.is_constant and not result.expression.offset.any():
            break
    return result


def some(call: Call, truths: Iterable[Array]) -> Array:
    return negate(call, every(call, (negate(call, truth) for truth in truths)))


def scalar(truth: Expression) -> Expression:
    if truth.shape:
        raise ModelError(f"a filter must be one truth value, not {describe_shape(truth.shape)}")
    return truth


def require_data(call: Call, *arrays: Array) -> None:
    if call.has_variables(*(array.expression for array in arrays)):
        raise ModelError(
            "a condition cannot depend on a variable: the set would not be convex",
            call.span,
            "Write each constraint as a statement of its own, without brackets around it.",
        )


def _test(call: Call, holds: np.ufunc, left: Array, right: Array) -> Array:
    require_data(call, left, right)
    expressions, axes = align([left, right])
    return Array(call.elementwise(atoms.COMPARISON, expressions, holds), axes)
