"""From the user's constraints to rows and cones. A new atom is one function and row in `rules`."""

import numpy as np

from scribble_dsl.arrays import Flags
from scribble_dsl.errors import ModelError
from scribble_dsl.expressions.description import Constraint, Description, Relation
from scribble_dsl.expressions.expression import concatenate
from scribble_dsl.geometry.conic import ConicSet, Rows
from scribble_dsl.geometry.lowering.builder import Builder, NotConvex
from scribble_dsl.geometry.lowering.composition import Composer
from scribble_dsl.geometry.lowering.matrices import semidefinite
from scribble_dsl.geometry.lowering.outputs import Outputs

__all__ = ["lower"]


def lower(description: Description) -> ConicSet:
    """Columns are the played variables, the user's auxiliary ones, then epigraph variables."""
    constraints = description.constraints
    builder = Builder(description.graph, [constraint.origin for constraint in constraints])
    entries = concatenate([constraint.expression for constraint in constraints])
    sizes = [constraint.expression.size for constraint in constraints]
    rows = Rows(entries, np.arange(len(constraints)).repeat(sizes))
    relations = np.fromiter((each.relation for each in constraints), object)[rows.origins]
    is_equality, is_inequality = relations == Relation.ZERO, relations == Relation.NONNEGATIVE
    is_plain = ~builder.has_atoms(entries) & (is_equality | is_inequality)
    is_binding = ~is_inequality | (entries.offset != np.inf)  # `x <= inf` says nothing
    inequalities = _selected(rows, is_plain & is_inequality & is_binding)
    builder.add_rows(inequalities)

    if not is_plain.all():
        composer = Composer(builder, Outputs(builder, entries, inequalities.expression))
        for origin in np.unique(rows.origins[~is_plain & is_binding]).tolist():
            builder.origin = origin
            _lower_constraint(builder, composer, constraints[origin])
    return builder.finish(_selected(rows, is_plain & is_equality))


def _selected(rows: Rows, chosen: Flags) -> Rows:
    return Rows(rows.expression.select(chosen), rows.origins[chosen])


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
