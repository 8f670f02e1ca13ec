"""Whether a point satisfies the user's own constraints, and if not, which and by how much."""

import math
from dataclasses import dataclass

import numpy as np

from scribble_dsl.arrays import Floats, Integers
from scribble_dsl.expressions.description import Description, Origin, Relation
from scribble_dsl.expressions.evaluate import Evaluator
from scribble_dsl.expressions.expression import concatenate

TOLERANCE = 1e-8
_ROUNDING = 1e-14


@dataclass(frozen=True)
class Violation:
    """A constraint that fails, and by how much in its worst entry: infinite if it is undefined."""

    origin: Origin
    amount: float

    @property
    def label(self) -> str | None:
        return self.origin.label

    @property
    def line(self) -> int | None:
        return self.origin.span.line if self.origin.span else None

    def __str__(self) -> str:
        fault = f"fails by {self.amount:.6g}" if self.amount < np.inf else "is undefined there"
        return f"{str(self.origin) or 'a constraint'} {fault}"


class Membership:
    """Prepares the constraints once, for any number of points.

    An entry may fail by `tolerance` times the size of its terms, and by their rounding. A played
    variable's size is its `scale`, how far it ranges, so that a set's distance from the origin
    does not loosen the test.
    """

    def __init__(self, description: Description, scale: Floats) -> None:
        self._constraints = constraints = description.constraints
        entries = concatenate([constraint.expression for constraint in constraints])
        self._evaluator = Evaluator(description.graph, [entries])
        self._entries = self._evaluator.map(entries)
        self._scale = scale
        sizes = np.array([constraint.expression.size for constraint in constraints], dtype=np.int64)
        self._owners: Integers = np.arange(len(constraints)).repeat(sizes)
        relations = [constraint.relation for constraint in constraints]
        self._is_equality = np.array([r is Relation.ZERO for r in relations], bool).repeat(sizes)
        self._matrices = [i for i, r in enumerate(relations) if r is Relation.SEMIDEFINITE]

    def violations(
        self, x: Floats, tolerance: float = TOLERANCE, auxiliary: Floats | None = None
    ) -> list[Violation]:
        """The constraints that fail. Without `auxiliary`, the `aux` variables are taken as 0."""
        point = x if auxiliary is None else np.concatenate([x, auxiliary])
        with np.errstate(all="ignore"):
            values = self._evaluator.run(point[None, :]).values
            entries = self._entries(values)[:, 0]
            amounts = np.where(self._is_equality, np.abs(entries), -entries)
            for index in self._matrices:
                own = self._owners == index
                amounts[own] = _negativity(entries[own])
            if (amounts <= 0).all():
                return []
            allowed = self._allowed(np.abs(values[:, 0]), tolerance)
        amounts[np.isnan(amounts)] = np.inf
        failing = np.flatnonzero((amounts > allowed) | (amounts == np.inf))
        worst = np.zeros(len(self._constraints))
        np.maximum.at(worst, self._owners[failing], amounts[failing])
        return [Violation(self._constraints[i].origin, float(worst[i])) for i in worst.nonzero()[0]]

    def _allowed(self, sizes: Floats, tolerance: float) -> Floats:
        entries, ranges = self._entries, sizes.copy()
        ranges[: len(self._scale)] = self._scale
        leeway = (
            np.abs(entries.expression.coefficients)
            * (tolerance * ranges + _ROUNDING * sizes)[entries.rows]
        )
        allowed = _ROUNDING * np.abs(entries.expression.offset)
        allowed += np.bincount(entries.owners, leeway, len(allowed))
        for index in self._matrices:
            allowed[self._owners == index] = allowed[self._owners == index].max()
        return allowed


def _negativity(entries: Floats) -> float:
    """How far below zero the least eigenvalue of a square matrix's symmetric part is."""
    if not np.isfinite(entries).all():
        return np.nan
    matrix = entries.reshape(math.isqrt(len(entries)), -1)
    return -float(np.linalg.eigvalsh((matrix + matrix.T) / 2)[0])
