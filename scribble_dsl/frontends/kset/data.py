"""The values of params, from the caller or a table, fitted to their declared sets."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from scribble_dsl.errors import ModelError
from scribble_dsl.expressions.expression import Expression, describe_shape
from scribble_dsl.frontends import limits
from scribble_dsl.frontends.kset.values import Array, Members, matching, stack
from scribble_dsl.wording import listing

if TYPE_CHECKING:
    from scribble_dsl.frontends.tables import Table


def csv(path: Path) -> Array:
    """The table's numbers, labelled by its header and by its leading column of names."""
    table = _table(path)
    height, width = table.values.shape
    rows = _labels(table.rows) if table.rows else None
    header = _labels(table.columns) if table.columns else None
    # A symmetric table, such as a covariance, has its rows in the order of its columns.
    if rows is None and height == width and np.allclose(table.values, table.values.T, atol=0):
        rows = header
    return Array(Expression.constant(table.values), (rows, header))


def _table(path: Path) -> "Table":
    from scribble_dsl.frontends.tables import read_table

    return read_table(path, all_data=True)


def _labels(names: Sequence[str]) -> Members | None:
    return Members(names) if len(set(names)) == len(names) else None


def columns(path: Path) -> Members:
    names = _table(path).columns
    if names is None:
        fix = "Add a first row of names, or number the columns with a range such as 1..n."
        raise ModelError(f"{path.name} has no header to take names from", fix=fix)
    return Members(names)


def from_python(name: str, given: Any, depth: int = 0) -> Array:
    """A number, nested lists, an array, a dict by member, or a pandas Series or DataFrame."""
    limits.AXES.check(depth)
    if isinstance(given, Mapping):
        keys = sorted(given) if all(isinstance(key, Integral) for key in given) else list(given)
        rows = [from_python(name, given[key], depth + 1) for key in keys]
        return stack(
            rows, Members(int(key) if isinstance(key, Integral) else str(key) for key in keys)
        )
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


def _pandas_axis(index: Any) -> Members | None:
    """Dates and pandas' own numbering 0, 1, ... leave an axis to be counted from 1."""
    labels = index.tolist()
    if labels == list(range(len(labels))) or not all(isinstance(x, str | int) for x in labels):
        return None
    return _labels(list(map(str, labels)))


def fit(name: str, array: Array, sets: Sequence[Members]) -> Array:
    """The array over these sets: a scalar fills it, and entries that have names go by name."""
    shape = tuple(map(len, sets))
    if len(sets) == 1:
        array = array.as_vector()
    square = len(sets) == 2 and sets[0] is sets[1] and array.expression.shape == shape
    if square and array.axes[0] is None:
        array = Array(array.expression, (array.axes[1], array.axes[1]))
    for dimension, (own, wanted) in enumerate(zip(array.axes, sets, strict=False)):
        if own is not None and matching(own, wanted) is not None:
            array = array.ordered(dimension, wanted)
        elif own is not None and (wanted.named or not own.named):
            raise _mismatch(name, own, wanted)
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
