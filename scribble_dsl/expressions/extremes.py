"""The functions that pick out the largest or smallest entries."""

from collections.abc import Callable

from scribble_dsl.errors import ModelError
from scribble_dsl.expressions import atoms
from scribble_dsl.expressions.calls import Call, axis_of, common_shape, line_length, number
from scribble_dsl.expressions.expression import Expression, concatenate
from scribble_dsl.expressions.graph import Atom


def _extreme(atom: Atom) -> Callable[..., Expression]:
    """Of one array, its extreme entry; of several, their extreme entry by entry."""

    def function(
        call: Call, x: Expression, *others: Expression, axis: Expression | None = None
    ) -> Expression:
        if not others:
            along = axis_of(x, axis)
            if line_length(x, along, atom.name) == 1:
                return x.sum(along)
            return call.reduce(atom, x, axis=along)
        if axis is not None:
            raise ModelError(f"{atom.name} takes an axis or several arguments, not both")
        shape = common_shape([x, *others])
        layers = concatenate([part.broadcast_to(shape) for part in (x, *others)])
        return call.reduce(atom, layers.reshape((1 + len(others), *shape)), axis=0)

    return function


largest, smallest = _extreme(atoms.MAX), _extreme(atoms.MIN)


def maximum(call: Call, x: Expression, y: Expression, *others: Expression) -> Expression:
    return largest(call, x, y, *others)


def minimum(call: Call, x: Expression, y: Expression, *others: Expression) -> Expression:
    return smallest(call, x, y, *others)


def pos(call: Call, x: Expression) -> Expression:
    return largest(call, x, Expression.constant(0))


def neg(call: Call, x: Expression) -> Expression:
    return pos(call, -x)


def _partial_sum(atom: Atom, extreme: Callable[..., Expression]) -> Callable[..., Expression]:
    def function(
        call: Call, x: Expression, k: Expression, axis: Expression | None = None
    ) -> Expression:
        count, along = number(k, f"the k of {atom.name}"), axis_of(x, axis)
        if not count > 0:
            raise ModelError(f"the k of {atom.name} must be positive, not {count:g}")
        if count >= line_length(x, along, atom.name):
            return x.sum(along)
        if count <= 1:
            return extreme(call, x, axis=axis).scaled(count)
        return call.reduce(atom, x, count, axis=along)

    return function


sum_largest = _partial_sum(atoms.SUM_LARGEST, largest)
sum_smallest = _partial_sum(atoms.SUM_SMALLEST, smallest)
