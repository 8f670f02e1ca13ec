"""Picking entries of an array by position, member, range or round."""

from collections.abc import Sequence

import numpy as np

from scribble_dsl.errors import ModelError
from scribble_dsl.expressions import signals
from scribble_dsl.expressions.calls import Call
from scribble_dsl.expressions.expression import Expression, check_size, describe_shape
from scribble_dsl.frontends.kset.values import Array, Axis, Member, Members
from scribble_dsl.wording import suggest

# One member, several, a value that changes with the round, or None for the whole axis.
Index = Member | Members | Expression | None


def select(call: Call, array: Array, indices: Sequence[Index]) -> Array:
    """`array[indices]`. Axes left without an index are kept whole."""
    shape = array.expression.shape
    if len(indices) > len(shape):
        count = "an index" if len(indices) == 1 else f"{len(indices)} indices"
        raise ModelError(f"{describe_shape(shape)} cannot take {count}")
    positions = np.zeros((), dtype=np.int64)
    axes: list[Axis] = []
    moving: list[tuple[int, Expression]] = []
    for dimension, (axis, size) in enumerate(zip(array.axes, shape, strict=True)):
        index = indices[dimension] if dimension < len(indices) else None
        places: np.ndarray | int
        if isinstance(index, Members):
            places = np.array([place_of(member, axis, size) for member in index.order], dtype=int)
            axes.append(index if index.named else None)
        elif isinstance(index, Member):
            places = place_of(index, axis, size)
        else:
            if index is not None:
                moving.append((len(axes), index))
            places = np.arange(size)
            axes.append(axis)
        check_size(positions.size * np.size(places))
        positions = np.add.outer(positions * size, places)
    if not axes:
        return Array(array.expression.entry(int(positions)), ())
    selected = Array(array.expression.take(positions), tuple(axes))
    for dimension, moving_index in reversed(moving):
        selected = _look_up(call, selected, dimension, moving_index)
    return selected


def _look_up(call: Call, array: Array, dimension: int, index: Expression) -> Array:
    axis = array.axes[dimension]
    if axis is not None and not axis.named:
        first = float(axis.order[0])
        if not axis.counts_from(first):
            raise ModelError("an index that changes with the round needs a range without gaps")
        index = index + (1 - first)
    table = array.expression.take(np.moveaxis(array.expression.positions(), dimension, 0))
    axes = array.axes[:dimension] + array.axes[dimension + 1 :]
    return Array(signals.lookup(call, table, index), axes)


def place_of(member: Member, axis: Axis, size: int) -> int:
    """Where a member is on an axis, from 0. On an axis of names, a number is a position."""
    if axis is not None:
        member = axis.resolved(member)
        if member in axis.places:
            return axis.places[member]
    by_position = axis is None or axis.only_names
    in_range = isinstance(member, int) and 1 <= member <= size
    by_name = None if axis is None else axis.places.get(str(member))  # as in a header 2030, 2031
    if by_position and in_range and by_name in (None, int(member) - 1):
        return int(member) - 1
    if by_name is not None and not in_range:
        return by_name
    if by_name is not None:
        cause = f"the index {member} has two readings: a position, or the member of that name"
        raise ModelError(cause, fix=f'Write "{member}" for the member.')
    if axis is not None and (isinstance(member, str) or not by_position):
        nearest = suggest(member, map(str, axis.order)) if isinstance(member, str) else None
        cause = f"{member} is not a member of {axis}"
        raise ModelError(cause, fix=nearest or "Use one of those members.")
    raise ModelError(
        f"the index {member} is not in 1..{size}",
        fix="Indices are whole numbers that start at 1, and a range includes both its ends.",
    )
