"""From the user's constraints to rows and cones. A new atom is one function and row in `rules`."""

import numpy as np

from scribble_dsl.errors import ModelError
from scribble_dsl.expressions.description import Description, Relation
from scribble_dsl.expressions.expression import concatenate
from scribble_dsl.geometry.conic import ConicSet, Rows
from scribble_dsl.geometry.lowering.composition import Composer
from scribble_dsl.geometry.lowering.program import NotConvex, Program

__all__ = ["lower"]


def lower(description: Description) -> ConicSet:
    """Columns are the played variables, the user's auxiliary ones, then epigraph variables."""
    constraints = description.constraints
    program = Program(description.graph, [constraint.origin for constraint in constraints])
    for constraint in constraints:
        if constraint.relation is Relation.SEMIDEFINITE:
            raise ModelError("`>>` constraints are not supported", constraint.origin.span)

    entries = concatenate([constraint.expression for constraint in constraints])
    sizes = np.array([constraint.expression.size for constraint in constraints], dtype=np.int64)
    rows = Rows(entries, np.arange(len(constraints)).repeat(sizes))
    is_equality = np.array([c.relation is Relation.ZERO for c in constraints], bool).repeat(sizes)
    is_linear = ~program.has_atoms(entries)
    is_binding = is_equality | (entries.offset != np.inf)  # `x <= inf` says nothing
    program.add_rows(rows.take(np.flatnonzero(is_linear & ~is_equality & is_binding)))

    if not is_linear.all():
        composer = Composer(program, entries)
        for position in np.flatnonzero(~is_linear & is_binding):
            program.origin = int(rows.origins[position])
            try:
                if is_equality[position]:
                    fix = "Only linear expressions can be equal: use <= or >=."
                    raise NotConvex("it is an equality that is not linear", fix=fix)
                composer.require(entries.entry(position))
            except NotConvex as error:
                cause = f"this constraint is not convex as written: {error.cause}"
                raise ModelError(cause, program.span or error.span, error.fix) from None
    return program.finish(rows.take(np.flatnonzero(is_linear & is_equality)))
