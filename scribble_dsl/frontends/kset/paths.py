"""A `path` statement, and what the rest of a file that has one may ask of it."""

from dataclasses import dataclass

import numpy as np

from scribble_dsl.arrays import Flags, Floats
from scribble_dsl.errors import ModelError
from scribble_dsl.expressions.description import Constraint, Description, Origin, Relation
from scribble_dsl.expressions.expression import Expression
from scribble_dsl.expressions.network import Links
from scribble_dsl.frontends.arcs import component_order
from scribble_dsl.frontends.kset import selection
from scribble_dsl.frontends.kset.source import Node, parts
from scribble_dsl.frontends.kset.walker import Walker
from scribble_dsl.frontends.routes import add_routes, find_node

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
        """Replace the file's constraints, which only close links, by those of the routes."""
        if description.barrier is not None:
            cause = "a path cannot have a barrier of its own: the routes determine its set"
            raise ModelError(cause, description.barrier_span, "Remove the barrier line.")
        closed = np.zeros(self.x.size, dtype=bool)
        most_uses = self._most_uses()
        for constraint in description.constraints:
            closed |= self._closed_by(constraint, most_uses)
        description.constraints = []
        ends = self.source, self.target
        add_routes(description, self.x, self.links, *ends, closed, self.max_links, self.origin)

    def _most_uses(self) -> Floats:
        """How often a play may take each link: `max_links` lets it go round a cycle."""
        stage = component_order(self.links, np.ones(self.x.size, dtype=bool))
        on_cycle = stage[self.links.tails] == stage[self.links.heads]
        return np.where(on_cycle, float(self.max_links or 1), 1.0)

    def _open_rows(self, expression: Expression, most_uses: Floats) -> Expression:
        """The rows of `expression >= 0` that do not follow from 0 <= x <= most_uses."""
        uses = most_uses[np.searchsorted(self.x.symbols, expression.symbols)]
        drops = np.minimum(expression.coefficients, 0) * uses
        least = expression.offset + np.bincount(expression.owners, drops, expression.size)
        return expression.select(least < 0)

    def _closed_by(self, constraint: Constraint, most_uses: Floats) -> Flags:
        """As x >= 0, both c . x <= 0 and c . x == 0 with c > 0 say that those links are unused."""
        expression = constraint.expression
        is_linear = np.isin(expression.symbols, self.x.symbols).all()
        if is_linear and constraint.relation is Relation.NONNEGATIVE:
            expression = self._open_rows(expression, most_uses)
        rising = expression.count(expression.coefficients > 0) > 0
        falling = expression.count(expression.coefficients < 0) > 0
        loose = rising & falling if constraint.relation is Relation.ZERO else rising
        if (
            constraint.relation is Relation.SEMIDEFINITE
            or loose.any()
            or expression.offset.any()
            or not is_linear
        ):
            cause = f"a path cannot take this constraint: {_ON_AVERAGE}"
            fix = (
                f"Close a link with {self.name}[a->b] == 0, limit the length with max_links, "
                "or add a penalty to the loss."
            )
            if most_uses.max() > 1:
                fix += " With max_links, a play may take a link on a cycle more than once."
            raise ModelError(cause, constraint.origin.span, fix)
        return np.isin(self.x.symbols, expression.symbols)

    @staticmethod
    def not_alone(name: str) -> ModelError:
        """The error for any variable or second path beside a path."""
        cause = f"{name} cannot stand beside a path: whatever ties them, {_ON_AVERAGE}"
        return ModelError(cause, fix="Keep one path in the file, and no other variable.")


def declare(walker: Walker, statement: Node) -> PathVariable:
    _, name, _, graph_name, _, start, _, end, *limit = parts(statement)
    scope, source = walker.scope, walker.source
    for played in (True, False):
        if others := scope.graph.variables(played)[0]:
            raise PathVariable.not_alone(others[0])
    if not (graph := scope.find_graph(str(graph_name))):
        fix = f'Declare it above, as in graph {graph_name} = "net.tntp".'
        raise ModelError(f"{graph_name} is not a graph", source.span(graph_name), fix)
    first, last = (_node(walker, graph.links, node) for node in (start, end))
    max_links = walker.integer(limit[-1], "max_links") if limit else None
    x = scope.variable(str(name), [graph], source.span(name), played=True)
    origin = Origin(None, source.span(statement), source.quote(statement))
    return PathVariable(str(name), x.expression, graph.links, first, last, max_links, origin)


def _node(walker: Walker, links: Links, node: Node) -> int:
    try:
        return find_node(links, selection.node_name(walker, node))
    except ModelError as error:
        raise error.at(walker.source.span(node)) from None
