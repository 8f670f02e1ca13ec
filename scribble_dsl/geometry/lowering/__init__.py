"""From the user's constraints to rows and cones. A new atom is one function and row in `rules`."""

import numpy as np

from scribble_dsl.arrays import Flags
from scribble_dsl.expressions.description import Description, Relation
from scribble_dsl.expressions.expression import concatenate
from scribble_dsl.geometry.conic import ConicSet, Rows
from scribble_dsl.geometry.lowering.builder import Builder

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
        from scribble_dsl.geometry.lowering.nonlinear import lower_each
        from scribble_dsl.geometry.lowering.outputs import Outputs

        origins = np.unique(rows.origins[~is_plain & is_binding]).tolist()
        outputs = Outputs(builder, entries, inequalities.expression)
        lower_each(builder, outputs, {origin: constraints[origin] for origin in origins})
    return builder.finish(_selected(rows, is_plain & is_equality))


def _selected(rows: Rows, chosen: Flags) -> Rows:
    return Rows(rows.expression.select(chosen), rows.origins[chosen])
