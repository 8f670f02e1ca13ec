"""A `path` statement, and what the rest of a file that has one may ask of it."""

from dataclasses import dataclass

import numpy as np

from scribble_dsl.arrays import Flags
from scribble_dsl.errors import ModelError
from scribble_dsl.expressions.description import Constraint, Description, Origin, Relation
from scribble_dsl.expressions.expression import Expression
from scribble_dsl.expressions.network import Links
from scribble_dsl.frontends.routes import add_routes

_ON_AVERAGE = "each play is one whole route, so it could hold only on average"


@dataclass(frozen=True)
class PathVariable:
    name: str
    x: Expression
    links: Links
    source: int
    target: int
    max_links: int | None
    origin: Origin

    def confine(self, description: Description) -> None:
        """Replace the file's constraints, which may only close links, by those of the routes."""
        if description.barrier is not None:
            cause = "a path cannot have a barrier of its own: the routes determine its set"
            raise ModelError(cause, description.barrier_span, "Remove the barrier line.")
        closed = np.zeros(self.x.size, dtype=bool)
        for constraint in description.constraints:
            closed |= self._closed_by(constraint)
        description.constraints = []
        ends = self.source, self.target
        add_routes(description, self.x, self.links, *ends, closed, self.max_links, self.origin)

    def _closed_by(self, constraint: Constraint) -> Flags:
        """As x >= 0, both c . x <= 0 and c . x == 0 with c > 0 say that those links are unused."""
        expression = constraint.expression
        rising, falling = (
            np.bincount(expression.owners[side], minlength=expression.size) > 0
            for side in (expression.coefficients > 0, expression.coefficients < 0)
        )
        loose = rising & falling if constraint.relation is Relation.ZERO else rising
        if (
            constraint.relation is Relation.SEMIDEFINITE
            or loose.any()
            or expression.offset.any()
            or not np.isin(expression.symbols, self.x.symbols).all()
        ):
            raise ModelError(
                f"a path cannot take this constraint: {_ON_AVERAGE}",
                constraint.origin.span,
                f"Close a link with {self.name}[a->b] == 0, limit the length with max_links, "
                "or add a penalty to the loss.",
            )
        return np.isin(self.x.symbols, expression.symbols)


def not_alone(name: str) -> ModelError:
    """The error for any variable or second path beside a path."""
    cause = f"{name} cannot stand beside a path: whatever ties them, {_ON_AVERAGE}"
    return ModelError(cause, fix="Keep one path in the file, and no other variable.")
