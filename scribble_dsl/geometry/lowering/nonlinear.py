"""The constraints that are more than rows: those with atoms, and matrix inequalities."""

import numpy as np

from scribble_dsl.errors import ModelError
from scribble_dsl.expressions.description import Constraint, Relation
from scribble_dsl.geometry.lowering.builder import Builder, NotConvex
from scribble_dsl.geometry.lowering.composition import Composer
from scribble_dsl.geometry.lowering.matrices import semidefinite
from scribble_dsl.geometry.lowering.outputs import Outputs


def lower_each(builder: Builder, outputs: Outputs, constraints: dict[int, Constraint]) -> None:
    """Each constraint comes with the index of its origin."""
    composer = Composer(builder, outputs)
    for origin, constraint in constraints.items():
        builder.origin = origin
        _lower_constraint(builder, composer, constraint)


def _lower_constraint(builder: Builder, composer: Composer, constraint: Constraint) -> None:
    try:
        with np.errstate(over="raise"):
            _state(builder, constraint)
            composer.lower_pending()
    except FloatingPointError:
        cause = "the numbers in this constraint are too large to compute with"
        raise ModelError(cause, builder.span, "Rescale it, or its variables.") from None
    except NotConvex as error:
        cause = f"this constraint is not convex as written: {error.cause}"
        raise ModelError(cause, builder.span or error.span, error.fix) from None


def _state(builder: Builder, constraint: Constraint) -> None:
    """The part of a constraint that is not plain rows."""
    expression = constraint.expression
    has_atoms = builder.has_atoms(expression)
    if constraint.relation is Relation.NONNEGATIVE:
        builder.require(expression.select(has_atoms & (expression.offset != np.inf)))
    elif constraint.relation is Relation.ZERO:
        fix = "Only linear expressions can be equal: use <= or >=."
        raise NotConvex("it is an equality that is not linear", fix=fix)
    elif has_atoms.any():
        fix = "Write X >> x x' as a Schur complement: [[X, x], [x', 1]] >> 0."
        raise NotConvex("it is a matrix inequality that is not linear", fix=fix)
    else:
        semidefinite(builder, expression)
