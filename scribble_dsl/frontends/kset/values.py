"""What expressions evaluate to: sets, their members, and arrays whose axes may carry a set.

Arrays over the same members are matched by member, whatever the order of each.
"""

import functools
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from scribble_dsl.errors import ModelError
from scribble_dsl.expressions.expression import Expression, concatenate, describe_shape
from scribble_dsl.frontends import limits
from scribble_dsl.wording import listing

Member = str | int | float


class Members:
    """An ordered set. A range takes no memory until a member's place in it is asked for."""

    def __init__(self, members: Iterable[Member]) -> None:
        self.order: Sequence[Member] = members if isinstance(members, range) else list(members)
        self.named = self.only_names = False
        if isinstance(self.order, range):
            return
        if len(self.places) < len(self.order):
            twice = Counter(self.order).most_common(1)[0][0]
            raise ModelError(f"{twice} is in the set twice", fix="List each member once.")
        types = set(map(type, self.order))
        self.named, self.only_names = str in types, types == {str}

    @functools.cached_property
    def places(self) -> dict[Member, int]:
        return {member: place for place, member in enumerate(self.order)}

    @functools.cached_property
    def _by_folded_name(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for member in self.order:
            if isinstance(member, str):
                names.setdefault(member.casefold(), []).append(member)
        return names

    @classmethod
    def between(cls, first: int, last: int) -> "Members":
        limits.MEMBERS.check(last - first + 1)
        return cls(range(first, last + 1))

    def __len__(self) -> int:
        return len(self.order)

    def __contains__(self, member: Member) -> bool:
        if isinstance(self.order, range):
            return isinstance(member, int) and member in self.order
        return member in self.places

    def __str__(self) -> str:
        return f"{{{listing(self.order)}}}"

    def spelled(self, member: Member) -> Member:
        """A member as this set writes it, if it has several spellings."""
        return member

    def resolved(self, member: Member) -> Member:
        """The member that an index means: itself, or the only one that differs from it in case."""
        if not isinstance(member, str) or member in self.places:
            return member
        alike = self._by_folded_name.get(member.casefold(), [member])
        if len(alike) > 1:
            cause = f"{member} could be any of {listing(alike)}"
            raise ModelError(cause, fix="Write it in the letter case of the one that you mean.")
        return alike[0]

    def counts_from(self, first: float) -> bool:
        return all(member == first + step for step, member in enumerate(self.order))

    def as_axis(self) -> "Axis":
        """1..n labels nothing: those are the positions anyway."""
        return None if self.counts_from(1) else self


Axis = Members | None


@dataclass(slots=True)
class Array:
    expression: Expression
    axes: tuple[Axis, ...]

    @classmethod
    def plain(cls, expression: Expression) -> "Array":
        return cls(expression, (None,) * len(expression.shape))

    @classmethod
    def number(cls, value: float) -> "Array":
        return cls(Expression.constant(value), ())

    @property
    def T(self) -> "Array":
        return Array(self.expression.T, self.axes[::-1])

    def scaled(self, factor: float) -> "Array":
        return Array(self.expression.scaled(factor), self.axes)

    def as_vector(self) -> "Array":
        """A matrix of one row or one column as a vector. Anything else is unchanged."""
        if len(self.axes) != 2 or 1 not in self.expression.shape:
            return self
        return Array(self.expression.ravel(), (self.axes[int(self.expression.shape[0] == 1)],))

    def ordered(self, dimension: int, wanted: Axis) -> "Array":
        """This array with one axis in the order of `wanted`, which is of the same length."""
        own = self.axes[dimension]
        if own is None or wanted is None or own is wanted:
            return self
        order = matching(own, wanted)
        if order is None and own.named and wanted.named:
            raise ModelError(
                f"the members do not match: {wanted} and {own}",
                fix=f"Use one set for both, or pair them by position with [1..{len(own)}] on one.",
            )
        if order is None:
            return self
        expression = self.expression.take(self.expression.positions().take(order, axis=dimension))
        return Array(expression, (*self.axes[:dimension], wanted, *self.axes[dimension + 1 :]))


Value = Array | Members | str


def matching(own: Members, wanted: Members) -> list[int] | None:
    """Where each wanted member is in `own`, if they are the same members up to spelling."""
    if own.places.keys() == wanted.places.keys():
        return [own.places[member] for member in wanted.order]
    folded = {str(wanted.spelled(member)).casefold(): place for member, place in own.places.items()}
    keys = [str(own.spelled(member)).casefold() for member in wanted.order]
    if len(own) == len(wanted) == len(folded) and folded.keys() == set(keys):
        return [folded[key] for key in keys]
    return None


def align(arrays: Sequence[Array]) -> tuple[list[Expression], tuple[Axis, ...]]:
    """An entrywise operation's operands, each a scalar or of one shape, and the result's axes."""
    if len({array.expression.shape for array in arrays if array.axes}) > 1:
        arrays = _as_vectors(arrays)
    axes: tuple[Axis, ...] = ()
    expressions = []
    for array in arrays:
        if array.axes:
            axes = axes or array.axes
            for dimension, wanted in enumerate(axes):
                array = array.ordered(dimension, wanted)
            axes = tuple(first or second for first, second in zip(axes, array.axes, strict=True))
        expressions.append(array.expression)
    return expressions, axes


def _as_vectors(arrays: Sequence[Array]) -> list[Array]:
    vectors = [array.as_vector() for array in arrays]
    shapes = dict.fromkeys(array.expression.shape for array in arrays if array.axes)
    ranks = {len(shape) for shape in shapes}
    if ranks == {1, 2} and len({vector.expression.shape for vector in vectors if vector.axes}) == 1:
        return vectors
    raise ModelError(
        f"the shapes do not match: {' and '.join(map(describe_shape, shapes))}",
        fix="Entry by entry, shapes must be equal unless one is a scalar."
        + (" Write @ for a matrix product." if ranks == {1, 2} else ""),
    )


def stack(rows: Sequence[Array], axis: Axis = None) -> Array:
    """The rows along a new first axis."""
    shapes = dict.fromkeys(row.expression.shape for row in rows)
    if len(shapes) > 1:
        raise ModelError(
            f"the items of a list differ in shape: {' and '.join(map(describe_shape, shapes))}",
            fix="Give every row the same length, or join vectors with hstack(a, b).",
        )
    expressions, axes = align(rows)
    limits.AXES.check(len(axes) + 1)
    shape = (len(rows), *next(iter(shapes), ()))
    return Array(concatenate(expressions).reshape(shape), (axis, *axes))


def finite(expression: Expression) -> Expression:
    if expression.is_finite:
        return expression
    raise ModelError(
        "this is not a finite number: it is undefined or too large",
        fix="Check that each argument is in its function's domain, and the result below 1e308.",
    )
