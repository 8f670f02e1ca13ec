"""The values of params: from the caller or a table, fitted to the sets that they are declared on."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from scribble_dsl.errors import ModelError
from scribble_dsl.expressions.expression import Expression, describe_shape
from scribble_dsl.frontends import limits
from scribble_dsl.frontends.kset.mistakes import listing
from scribble_dsl.frontends.kset.values import Array, Member, Members, matching, stack
from scribble_dsl.frontends.tables import read_table


def csv(path: Path) -> Array:
    table = read_table(path)
    names = table.columns or []
    header = Members(names) if names and len(set(names)) == len(names) else None
    return Array(Expression.constant(table.values), (None, header))


def columns(path: Path) -> Members:
    names = read_table(path).columns
    if names is None:
        fix = "Add a first row of names, or number the columns with a range such as 1..n."
        raise ModelError(f"{path.name} has no header to take names from", fix=fix)
    return Members(names)


def from_python(name: str, given: Any, depth: int = 0) -> Array:
    """A number, nested lists, an array, a dict by member, or a pandas Series or DataFrame."""
    limits.AXES.check(depth)
    if isinstance(given, Mapping):
        rows = [from_python(name, row, depth + 1) for row in given.values()]
        return stack(rows, Members(map(_member, given)))
    try:
        numbers = np.asarray(given)
        if numbers.dtype.kind not in "biufO":
            raise TypeError
        numbers = numbers.astype(float)
    except (TypeError, ValueError, OverflowError):
        raise ModelError(
            f"the value given for {name} is not a number or a rectangular array of numbers"
        ) from None
    if not numbers.size or not np.isfinite(numbers).all():
        raise ModelError(f"the value given for {name} is empty, missing, NaN or infinite")
    limits.AXES.check(numbers.ndim)
    if hasattr(given, "axes"):
        return Array(Expression.constant(numbers), tuple(map(_pandas_axis, given.axes)))
    return Array.plain(Expression.constant(numbers))


def _member(key: Any) -> Member:
    return int(key) if isinstance(key, int | np.integer) else str(key)


def _pandas_axis(index: Any) -> Members | None:
    """Only names label an axis: row numbers and dates leave it to be counted from 1."""
    labels = index.tolist()
    if index.is_unique and all(isinstance(label, str) for label in labels):
        return Members(labels)
    if index.is_unique and index.dtype.kind in "iu" and type(index).__name__ != "RangeIndex":
        return Members(map(str, labels))
    return None


def fit(name: str, array: Array, sets: Sequence[Members]) -> Array:
    """The array over these sets: a scalar fills it, and entries that have names go by name."""
    shape = tuple(map(len, sets))
    if len(sets) == 1:
        array = array.as_vector()
    for dimension, (own, wanted) in enumerate(zip(array.axes, sets, strict=False)):
        if own is None or (own.named and wanted.as_axis() is None and not matching(own, wanted)):
            continue
        if matching(own, wanted) is None:
            raise _mismatch(name, own, wanted)
        array = array.ordered(dimension, wanted)
    if array.axes and array.expression.shape != shape:
        raise ModelError(
            f"{name} is declared as {describe_shape(shape)}, "
            f"but its value is {describe_shape(array.expression.shape)}"
        )
    return Array(array.expression.broadcast_to(shape), tuple(each.as_axis() for each in sets))


def _mismatch(name: str, own: Members, wanted: Members) -> ModelError:
    missing = [member for member in wanted.order if member not in own.places]
    extra = [member for member in own.order if member not in wanted.places]
    faults = [f"lacks {listing(missing)}"] if missing else []
    faults += [f"has {listing(extra)}, which its set has not"] if extra else []
    return ModelError(
        f"the value of {name} {' and '.join(faults)}",
        fix=f"Give one entry for each of {listing(wanted.order)}.",
    )
