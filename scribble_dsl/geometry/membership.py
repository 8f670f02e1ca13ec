"""Whether a point satisfies the user's own constraints, and if not, which and by how much."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from scribble_dsl.arrays import Floats
from scribble_dsl.expressions.description import Description, Origin, Relation
from scribble_dsl.expressions.evaluate import AffineMap, Evaluator, Trace
from scribble_dsl.expressions.expression import concatenate

TOLERANCE = 1e-9
_ROUNDING = 8 * np.finfo(float).eps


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

    An entry may fail by `tolerance` times the size of its terms, plus what rounding the point
    could change it by. `scale` is the usual size of each played variable: its terms count as at
    least that large, which leaves some room at a bound of 0.
    """

    def __init__(self, description: Description, scale: ArrayLike | None = None) -> None:
        self._constraints = constraints = description.constraints
        entries = concatenate([constraint.expression for constraint in constraints])
        self._evaluator = Evaluator(description.graph, [entries])
        self._entries = self._evaluator.map(entries)
        self._scale = 0.0 if scale is None else np.abs(np.asarray(scale, dtype=float))
        sizes = np.array([constraint.expression.size for constraint in constraints], dtype=np.int64)
        self._owners = np.arange(len(constraints)).repeat(sizes)
        relations = [constraint.relation for constraint in constraints]
        self._is_equality = np.array([r is Relation.ZERO for r in relations], bool).repeat(sizes)
        self._matrices = [
            slice(end - size, end)
            for relation, size, end in zip(relations, sizes, sizes.cumsum(), strict=True)
            if relation is Relation.SEMIDEFINITE
        ]

    def violations(
        self, x: ArrayLike, tolerance: float = TOLERANCE, auxiliary: ArrayLike | None = None
    ) -> list[Violation]:
        """The constraints that fail. Without `auxiliary`, the `aux` variables are taken as 0."""
        evaluator = self._evaluator
        point = _vector(x, evaluator.played, "the point")
        if auxiliary is not None:
            count = evaluator.variables - evaluator.played
            point = np.concatenate([point, _vector(auxiliary, count, "the auxiliary point")])
        with np.errstate(all="ignore"):
            trace = evaluator.run(point[None, :])
            entries = self._entries(trace.values)[:, 0]
            amounts = np.where(self._is_equality, np.abs(entries), -entries)
            for matrix in self._matrices:
                amounts[matrix] = -_least_eigenvalue(entries[matrix])
            if (amounts <= 0).all():
                return []
            allowed = self._allowed(trace, tolerance)
        amounts[np.isnan(amounts)] = np.inf
        failing = np.flatnonzero(~(amounts <= np.fmax(allowed, 0)) | (amounts == np.inf))
        worst = np.zeros(len(self._constraints))
        np.maximum.at(worst, self._owners[failing], amounts[failing])
        return [Violation(self._constraints[i].origin, float(worst[i])) for i in worst.nonzero()[0]]

    def _allowed(self, trace: Trace, tolerance: float) -> Floats:
        sizes, played = np.abs(trace.values[:, 0]), self._evaluator.played
        sizes[:played] = np.maximum(sizes[:played], self._scale)
        errors = tolerance * sizes + self._rounding_errors(trace, sizes)
        allowed = _absolute(self._entries, errors) + tolerance * abs(
            self._entries.expression.offset
        )
        for matrix in self._matrices:
            allowed[matrix] = np.linalg.norm(allowed[matrix])
        return allowed

    def _rounding_errors(self, trace: Trace, sizes: Floats) -> Floats:
        """For each row, an estimate: an atom is evaluated again with its arguments pushed out."""
        errors = _ROUNDING * sizes
        for step, arguments in zip(self._evaluator.steps, trace.arguments, strict=True):
            pushed = [
                (value[:, 0] + np.copysign(_absolute(argument, errors), value[:, 0])).reshape(
                    argument.expression.shape
                )
                for argument, value in zip(step.arguments, arguments, strict=True)
            ]
            outputs = np.ravel(step.node.atom.evaluate(*pushed, *step.node.parameters))
            change = np.abs(outputs - trace.values[step.rows, 0])
            errors[step.rows] += np.where(np.isfinite(change), change, 0)
        return errors


def violations(
    description: Description,
    x: ArrayLike,
    tolerance: float = TOLERANCE,
    scale: ArrayLike | None = None,
    auxiliary: ArrayLike | None = None,
) -> list[Violation]:
    """`Membership.violations`, for a single point."""
    return Membership(description, scale).violations(x, tolerance, auxiliary)


def _vector(values: ArrayLike, size: int, name: str) -> Floats:
    try:
        vector = np.asarray(values, dtype=float).ravel()
    except (TypeError, ValueError):
        raise ValueError(f"{name} must be an array of {size} numbers") from None
    if len(vector) != size:
        raise ValueError(f"{name} has {len(vector)} entries, but there are {size} variables")
    return vector


def _absolute(entries: AffineMap, sizes: Floats) -> Floats:
    """|coefficients| @ sizes."""
    terms = np.abs(entries.expression.coefficients) * sizes[entries.rows]
    return np.bincount(entries.owners, terms, entries.expression.size)


def _least_eigenvalue(entries: Floats) -> float:
    if not np.isfinite(entries).all():
        return math.nan
    matrix = entries.reshape(math.isqrt(len(entries)), -1)
    return float(np.linalg.eigvalsh(matrix + matrix.T)[0] / 2)
