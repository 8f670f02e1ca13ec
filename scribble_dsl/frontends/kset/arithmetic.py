"""Operators and function calls on arrays, keeping track of which member each entry belongs to."""

import functools
import inspect
import typing
from collections.abc import Mapping, Sequence

from scribble_dsl.errors import ModelError
from scribble_dsl.expressions import affine, operators, signals
from scribble_dsl.expressions.calls import Call, axis_of
from scribble_dsl.expressions.expression import Expression, add
from scribble_dsl.expressions.functions import FUNCTIONS, Function, find
from scribble_dsl.frontends.kset.values import Array, Axis, Members, align, finite, matching
from scribble_dsl.wording import suggest

DRAWS: dict[str, Function] = {"normal": signals.normal, "uniform": signals.uniform}
_ENTRYWISE = {"*": operators.multiply, "/": operators.divide, "^": operators.power}


def total(terms: Sequence[Array]) -> Array:
    if not terms:
        return Array.number(0)
    expressions, axes = align(terms)
    return Array(finite(add(expressions)), axes)


def entrywise(call: Call, function: Function, *operands: Array) -> Array:
    expressions, axes = align(operands)
    return Array(finite(function(call, *expressions)), axes)


def operate(call: Call, operator: str, left: Array, right: Array) -> Array:
    if operator == "·":
        operator = "@" if left.axes and right.axes else "*"
    if operator != "@":
        return entrywise(call, _ENTRYWISE[operator], left, right)
    if left.axes and left.expression.shape[-1:] == right.expression.shape[:1]:
        right = right.ordered(0, left.axes[-1])
    product = operators.matmul(call, left.expression, right.expression)
    return Array(finite(product), left.axes[:-1] + right.axes[1:])


def find_function(name: str) -> Function:
    function = find(name) or DRAWS.get(name.lower())
    if function is None:
        nearest = suggest(name, [*FUNCTIONS, *DRAWS, "csv", "columns"])
        fix = nearest or f"For a product, write {name} * (...)."
        raise ModelError(f"unknown function {name}", fix=fix)
    return function


def apply(
    call: Call, name: str, arguments: Sequence[Array | str], keywords: Mapping[str, Array | str]
) -> Array:
    function = find_function(name)
    given = _bind(name, function, arguments, keywords)
    arrays = [value for value in (*arguments, *keywords.values()) if isinstance(value, Array)]
    if function is operators.matmul:
        return operate(call, "@", *given.values())
    if function is affine.transpose:
        return arrays[0].T
    if function in (*DRAWS.values(), *_ENTRYWISE.values()):
        return entrywise(call, function, *given.values())
    sets = [axis for array in arrays for axis in array.axes if axis is not None]
    result = function(
        call,
        *(_in_order(value, sets) for value in arguments),
        **{keyword: _in_order(value, sets) for keyword, value in keywords.items()},
    )
    return Array(finite(result), _result_axes(result, arrays, given.get("axis"), sets))


def _bind(
    name: str,
    function: Function,
    arguments: Sequence[Array | str],
    keywords: Mapping[str, Array | str],
) -> dict[str, typing.Any]:
    """The arguments by name, checked against the function's signature."""
    signature = _signature(function)
    try:
        given = signature.bind(*arguments, **keywords).arguments
    except TypeError as error:
        raise ModelError(f"{name}: {error}", fix=_usage(name, signature)) from None
    for parameter, value in given.items():
        annotation = signature.parameters[parameter].annotation
        for item in value if isinstance(value, tuple) else [value]:
            if isinstance(item, str) and str not in (annotation, *typing.get_args(annotation)):
                cause = f'{name} needs a number here, not the text "{item}"'
                raise ModelError(cause, fix=_usage(name, signature))
    return given


@functools.cache
def _signature(function: Function) -> inspect.Signature:
    signature = inspect.signature(function)
    return signature.replace(parameters=list(signature.parameters.values())[1:])


def _usage(name: str, signature: inspect.Signature) -> str:
    def shown(parameter: inspect.Parameter) -> str:
        if parameter.kind is parameter.VAR_POSITIONAL:
            return "..."
        return parameter.name if parameter.default is parameter.empty else f"[{parameter.name}]"

    return f"Write {name}({', '.join(map(shown, signature.parameters.values()))})."


def _first_order(axis: Axis, sets: Sequence[Members]) -> Axis:
    """The first of the sets that has the same members as this axis."""
    return axis and next(other for other in sets if other is axis or matching(axis, other))


def _in_order(value: Array | str, sets: Sequence[Members]) -> Expression | str:
    if isinstance(value, str):
        return value
    for dimension, axis in enumerate(value.axes):
        value = value.ordered(dimension, _first_order(axis, sets))
    return value.expression


def _result_axes(
    result: Expression, arrays: Sequence[Array], axis: Array | None, sets: Sequence[Members]
) -> tuple[Axis, ...]:
    """A result keeps the members of an argument of its shape, less the axis that was reduced."""
    for array in arrays:
        shape, axes = list(array.expression.shape), list(array.axes)
        if axis is not None and array is arrays[0] and len(shape) > len(result.shape):
            reduced = axis_of(array.expression, axis.expression) or 0
            del shape[reduced], axes[reduced]
        if any(axes) and tuple(shape) == result.shape:
            return tuple(_first_order(own, sets) for own in axes)
        # As diag does, between a vector and a square matrix over one set.
        if len(arrays) == 1 and len(set(axes)) == 1 and set(shape) == set(result.shape):
            return (axes[0],) * len(result.shape)
    return (None,) * len(result.shape)
