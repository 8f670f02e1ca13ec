"""Reads a set, and perhaps an environment, from cvxpy's constraints or from a Problem."""

import warnings
from collections.abc import Iterable
from typing import Any

import cvxpy as cp
import numpy as np

from scribble_dsl.errors import ModelError
from scribble_dsl.expressions.description import Description, Objective, Origin
from scribble_dsl.frontends.cvxpy_models import trees
from scribble_dsl.frontends.cvxpy_models.translator import Translator

__all__ = ["read"]


def read(constraints_or_problem: Any, variables: Any = None, *, relax: bool = False) -> Description:
    """`variables` are played, in order, and any others are auxiliary.

    By default all are played, in the order of their creation. `relax` lets integer variables take
    any value, and boolean ones any between 0 and 1.
    """
    source, goal = constraints_or_problem, None
    if isinstance(source, cp.Problem):
        source, goal = source.constraints, source.objective
    constraints, translator = _listed(source), Translator(relax)
    try:
        origins = [_checked(constraint, i) for i, constraint in enumerate(constraints)]
        found = trees.variables_in([*constraints, *(goal.args if goal else [])])
        played = found if variables is None else _played(variables)
        played_ids = {variable.id for variable in played}
        for variable in played + [other for other in found if other.id not in played_ids]:
            translator.declare(variable, variable.id in played_ids)
        for constraint, origin in zip(constraints, origins, strict=True):
            translator.require(constraint, origin)
        objective = _objective(translator, goal, played_ids) if goal else None
    except RecursionError:
        fix = "Give an inner part a variable of its own, and tie the two by a constraint."
        raise ModelError("an expression is nested too deeply for cvxpy", fix=fix) from None
    for note in dict.fromkeys(translator.notes):
        warnings.warn(note, stacklevel=3)
    return Description(translator.graph, translator.constraints, objective)


def _listed(given: Any) -> list[Any]:
    is_several = isinstance(given, Iterable) and not isinstance(given, cp.Expression | str)
    return list(given) if is_several else [given]


def _played(variables: Any) -> list[Any]:
    played, seen = _listed(variables), set()
    for position, variable in enumerate(played):
        if not isinstance(variable, cp.Variable):
            raise ModelError(
                f"variables[{position}] is not a cvxpy Variable, but {type(variable).__name__}",
                fix="To play an expression, add a constraint that a new Variable equals it.",
            )
        if variable.id in seen:
            raise ModelError(f"the variable {variable.name()} is listed twice")
        seen.add(variable.id)
    return played


def _checked(constraint: Any, position: int) -> Origin:
    """What to call a constraint, once it is known to be convex."""
    place = f"constraints[{position}]"
    if isinstance(constraint, bool | np.bool_):
        fix = "Python has compared two numbers here. One side has to hold a cvxpy Variable."
        raise ModelError(f"{place} is {constraint}, not a cvxpy constraint", fix=fix)
    if not isinstance(constraint, cp.Constraint):
        raise ModelError(f"{place} is not a cvxpy constraint, but {type(constraint).__name__}")
    origin = Origin(constraint.label or place, text=trees.quote(constraint))
    if isinstance(constraint, cp.FiniteSet):
        fix = "Bound the expression by the least and the greatest of the values instead."
        raise ModelError(f"{origin}: a FiniteSet is not convex", fix=fix)
    if not trees.is_convex(constraint):
        raise ModelError(
            f"{origin}: this constraint is not convex by cvxpy's rules (DCP)",
            fix="Write it as convex <= concave, or as affine == affine.",
        )
    return origin


def _objective(translator: Translator, goal: Any, played_ids: set[int]) -> Objective | None:
    """An affine objective in played variables. Any other leaves only its domain."""
    expression = goal.args[0]
    trees.settle(expression)
    atoms = [node for node in trees.nodes([expression]) if isinstance(node, cp.atoms.atom.Atom)]
    for constraint in trees.domain_of(atoms):
        origin = Origin("domain of the objective", text=trees.quote(constraint))
        translator.require(constraint, origin)
        translator.notes.append(f"as in cvxpy, the set is cut to the {origin}")
    used = {variable.id for variable in trees.variables_in([expression])}
    if not used or not used <= played_ids or not all(atom.is_affine() for atom in atoms):
        return None
    return Objective(translator.expression(expression).reshape(()), isinstance(goal, cp.Maximize))
