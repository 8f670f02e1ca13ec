"""cvxpy's variables as symbols of the graph, and the constraints that their attributes imply."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from scribble_dsl.errors import ModelError
from scribble_dsl.expressions.description import Constraint, Origin, Relation
from scribble_dsl.expressions.expression import Expression
from scribble_dsl.expressions.graph import Graph
from scribble_dsl.frontends import limits


class Variables:
    """Declares each variable with all its entries, row by row, under a name of its own."""

    def __init__(self, graph: Graph, relax: bool) -> None:
        self._graph, self._relax = graph, relax
        self._stems: dict[str, int] = {}  # how many variables have asked for each
        self._names: set[str] = set()

    def declare(
        self, variable: Any, played: bool, stem: str, origin: Origin
    ) -> tuple[Expression, list[Constraint]]:
        """What stands for the variable, and the constraints of its structure.

        Its signs, bounds and definiteness are left to cvxpy's `variable.domain`.
        """
        self._check(variable)
        names = self._new_names(stem, variable.shape)
        sign = 1 if variable.is_nonneg() else -1 if variable.is_nonpos() else 0
        entries = self._graph.variable(names, variable.shape, played, sign=sign)
        structured = _structured(variable, entries)
        constraints = []
        if structured is not entries:
            ties = (entries - structured).ravel()
            constraints.append(Constraint(ties.select(ties.term_counts > 0), Relation.ZERO, origin))
        if variable.attributes["boolean"]:
            sides = _between_0_and_1(variable, entries)
            constraints += [Constraint(side, Relation.NONNEGATIVE, origin) for side in sides]
        return structured, constraints

    def _check(self, variable: Any) -> None:
        limits.VARIABLES.check(len(self._names) + variable.size)
        if variable.is_complex():
            fix = "Use one real variable for its real part and one for its imaginary part."
            raise ModelError(f"the variable {variable.name()} is complex", fix=fix)
        for kind in ("boolean", "integer"):
            if variable.attributes[kind] and not self._relax:
                raise ModelError(
                    f"the variable {variable.name()} is {kind}, so the set is not convex",
                    fix="Pass relax=True to let integer and boolean variables take fractions.",
                )

    def _new_names(self, stem: str, shape: tuple[int, ...]) -> list[str]:
        """The second variable called x becomes x_2."""
        indices = [",".join(str(i + 1) for i in index) for index in np.ndindex(shape)]
        while True:
            count = self._stems[stem] = self._stems.get(stem, 0) + 1
            name = stem if count == 1 else f"{stem}_{count}"
            names = [f"{name}[{index}]" for index in indices] if shape else [name]
            if self._names.isdisjoint(names):
                self._names.update(names)
                return names


def attributes_of(variable: Any) -> Origin:
    given = [name for name, value in variable.attributes.items() if _is_given(value)]
    return Origin(f"attributes of {variable.name()}", text=", ".join(given))


def _is_given(attribute: Any) -> bool:
    return attribute is not None and attribute is not False


def _structured(variable: Any, entries: Expression) -> Expression:
    """The variable in terms of its free entries."""
    if variable.attributes["diag"]:
        return entries.scaled(np.eye(variable.shape[0]))
    if variable.sparse_idx is not None:
        pattern = np.zeros(variable.shape)
        pattern[variable.sparse_idx] = 1
        return entries.scaled(pattern)
    if any(variable.attributes[name] for name in ("symmetric", "PSD", "NSD")):
        positions = entries.positions()
        return entries.take(np.minimum(positions, positions.swapaxes(-2, -1)))
    return entries


def _between_0_and_1(variable: Any, entries: Expression) -> Iterator[Expression]:
    chosen = entries.reshape(variable.shape or (1,))[tuple(variable.boolean_idx)]
    yield chosen
    yield 1 - chosen
