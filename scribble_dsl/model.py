"""A feasible set, with its barrier."""

import copy
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from scribble_dsl import pickling
from scribble_dsl.arrays import Floats
from scribble_dsl.errors import ModelError, RefutedBarrier, Span
from scribble_dsl.expressions.description import Constraint, Description, Origin, Relation
from scribble_dsl.expressions.network import Network
from scribble_dsl.geometry import body
from scribble_dsl.geometry.lowering import lower
from scribble_dsl.geometry.membership import TOLERANCE, Membership, Violation
from scribble_dsl.geometry.optimum import Optimizer
from scribble_dsl.geometry.routes import Arcs, Signposts

if TYPE_CHECKING:
    from scribble_dsl.checks.verifier import Verification
    from scribble_dsl.geometry.marginal import Marginal
    from scribble_dsl.geometry.own import OwnBarrier
    from scribble_dsl.geometry.symbolic import Term

Vector = ArrayLike | Mapping[str, float]

pickling.register_constants()


class Model:
    """The set K. Every vector is in the user's own variables, in the order of `names`.

    >>> from scribble_dsl import parse
    >>> model = parse("var x[3]; x >= 0; sum(x) == 1")
    >>> model.dimension, model.theta, model.contains([0.2, 0.3, 0.5])
    (2, 3, True)
    """

    def __init__(self, description: Description, box: float | None = None) -> None:
        self.names, played = description.graph.variables(played=True)
        if not self.names:
            raise ModelError("there is no variable to play", fix="Declare one, as in `var x[3]`.")
        if box is not None:
            if description.network:
                raise ModelError("routes are bounded already, and take no box")
            if not 0 < box < np.inf:
                raise ValueError(f"the box has to be a positive number, not {box}")
            origin = Origin("box", text=f"every variable within {box:g} of zero")
            sides = [played + box, box - played]
            description.constraints += [Constraint(s, Relation.NONNEGATIVE, origin) for s in sides]
        self.description = description
        self.body = replace(body.build(lower(description)), network=description.network)
        self.own: OwnBarrier | None = None
        if description.barrier is not None:
            from scribble_dsl.expressions.symbolic import to_sympy

            span = description.barrier_span
            formula = to_sympy(description.graph, description.barrier, span)
            self.own = self._own_barrier(formula, description.theta, span)

    def with_barrier(self, expression: Any, theta: float | None = None) -> "Model":
        """The same set with a barrier of your own: a sympy expression in `symbols`."""
        if self.network:
            raise ModelError("routes take no barrier but the derived one")
        other = copy.copy(self)
        for derived in ("arena", "barrier", "verification"):
            vars(other).pop(derived, None)
        other.own = self._own_barrier(expression, theta, None)
        return other

    @property
    def symbols(self) -> list[Any]:
        """A sympy symbol for each of `names`."""
        import sympy

        return list(map(sympy.Symbol, self.names))

    @cached_property
    def verification(self) -> "Verification":
        """What a run relies on: a quick pass over a derived barrier, a full one over your own."""
        from scribble_dsl.checks.verifier import verify

        return verify(self.body, self.own, quick=self.own is None)

    @cached_property
    def arena(self) -> body.Body:
        """The body that learners play in. A user's own barrier has to pass `verify` first."""
        if self.own is None or self.body.unbounded or not self.dimension:
            return self.body
        from scribble_dsl.geometry.own import OwnBody

        self.require_verified()
        return OwnBody.of(self.body, self.own, self.own.theta or self.verification.theta_seen)

    def require_verified(self) -> None:
        if not self.verification.ok:
            span = self.own.span if self.own else None
            raise RefutedBarrier("no learner will use this barrier", span, str(self.verification))

    @property
    def dimension(self) -> int:
        """Of K itself: after equalities, and without auxiliary variables."""
        return self.body.dimension

    @property
    def theta(self) -> float:
        """The barrier's certified parameter; for your own, the one claimed, or else seen."""
        return self.own.theta if self.own and self.own.theta else self.arena.theta

    @property
    def center(self) -> Floats:
        """x1, the point at which the barrier is least."""
        return self.arena.center[: len(self.names)].copy()

    @cached_property
    def barrier(self) -> "Barrier":
        return Barrier(self)

    def contains(self, x: Vector, tolerance: float = TOLERANCE) -> bool:
        return not self.violations(x, tolerance)

    def violations(self, x: Vector, tolerance: float = TOLERANCE) -> list[Violation]:
        """The constraints that fail by more than `tolerance` times the size of their terms."""
        point, auxiliary = self.vector(x), None
        if self._aux and np.isfinite(point).all():
            completed, fits = self._marginal.complete(point)
            if fits:
                return []
            auxiliary = completed[len(point) :][: len(self._aux)]
        return self._membership.violations(point, tolerance, auxiliary)

    def minimize(self, f: Vector) -> Floats:
        """A point of K at which f . x is least."""
        cost = self.vector(f)
        if not np.isfinite(cost).all():
            raise ValueError(f"the cost of {self.names[np.isfinite(cost).argmin()]} is not finite")
        if self.network:
            return self._arcs.cheapest(cost[self._arcs.links], len(cost))
        return self._optimizer.minimize(cost)

    @property
    def network(self) -> Network | None:
        """The graph, if the plays are routes."""
        return self.description.network

    @property
    def route_count(self) -> int:
        """How many routes K holds."""
        return self._arcs.route_count()

    def route(self, x: Vector) -> list[Any]:
        """The nodes of the route whose links are `x`."""
        return Signposts.of(self._graph).route(self.vector(x))

    def rounded(self, x: Vector, step: float) -> Floats:
        """A point of K near `x` whose entries are multiples of `step`.

        >>> from scribble_dsl import parse
        >>> parse("var x[3] >= 0; sum(x) == 1").rounded([0.334, 0.333, 0.333], 0.01).tolist()
        [0.34, 0.33, 0.33]
        """
        from scribble_dsl.geometry import rounding

        return rounding.rounded(self.body, self.vector(x), step, self.contains)

    def ranges(self, count: int | None = None) -> tuple[Floats, Floats]:
        """The least and the greatest value in K of each variable, or of the first `count`."""
        size = len(self.names)
        ends = [
            [self._optimizer.minimize(sign * np.eye(1, size, i)[0], 1e-7)[i] for sign in (1, -1)]
            for i in range(size)[:count]
        ]
        lowest, highest = np.transpose(ends)
        return lowest, highest

    def vector(self, x: Vector) -> Floats:
        """An array, or a mapping from names such as `Play.values`, as a vector."""
        if isinstance(x, Mapping):
            if odd := sorted(set(x) ^ set(self.names)):
                problem = "has no value" if odd[0] in self.names else "is not a variable"
                raise ValueError(f"{odd[0]} {problem}")
            x = [x[name] for name in self.names]
        array = np.asarray(x, dtype=float)
        if array.size != len(self.names):
            raise ValueError(
                f"expected {len(self.names)} numbers, one a variable, not {array.size}"
            )
        return array.ravel()

    def named(self, x: Floats) -> dict[str, float]:
        return dict(zip(self.names, x.tolist(), strict=True))

    def __getstate__(self) -> dict[str, Any]:
        """Without the solvers, which hold HiGHS's handles and remember their last answer."""
        rebuilt = ("barrier", "_marginal", "_membership", "_optimizer")
        return {name: value for name, value in vars(self).items() if name not in rebuilt}

    def __repr__(self) -> str:
        theta = "its own barrier" if self.own else f"theta {self.theta}"
        return f"<Model: {len(self.names)} variables, dimension {self.dimension}, {theta}>"

    def _repr_latex_(self) -> str:
        """The barrier, typeset in a notebook."""
        from scribble_dsl.geometry import notation

        return f"$${notation.page(self.body, self.own)}$$"

    def _own_barrier(self, formula: Any, theta: float | None, span: Span | None) -> "OwnBarrier":
        from scribble_dsl.geometry.own import OwnBarrier

        return OwnBarrier.of(formula, self.names, self._aux, theta, span)

    @property
    def _graph(self) -> Network:
        if self.network is None:
            raise ValueError("this model has no `path`, so its points are not routes")
        return self.network

    @cached_property
    def _arcs(self) -> Arcs:
        return Arcs.of(self._graph)

    @cached_property
    def _aux(self) -> list[str]:
        return self.description.graph.variables(played=False)[0]

    @cached_property
    def _membership(self) -> Membership:
        return Membership(self.description, self.body.scales[: len(self.names)])

    @cached_property
    def _marginal(self) -> "Marginal":
        from scribble_dsl.geometry.marginal import Marginal

        return Marginal(self.body)

    @cached_property
    def _optimizer(self) -> Optimizer:
        return Optimizer(self.body)


class Barrier:
    """A model's barrier. With auxiliary variables, the numbers are of its minimum over them."""

    def __init__(self, model: Model) -> None:
        from scribble_dsl.geometry.own import OwnMarginal

        self._model = model
        self._marginal = OwnMarginal(model.body, model.own) if model.own else model._marginal

    def value(self, x: Vector) -> float:
        """Infinite where an inequality does not hold strictly."""
        return self._marginal.value(self._model.vector(x))

    def gradient(self, x: Vector) -> Floats:
        """Projected on the directions that the equalities leave free."""
        return self._marginal.gradient(self._model.vector(x))

    def hessian(self, x: Vector) -> Floats:
        """Projected on the directions that the equalities leave free."""
        return self._marginal.hessian(self._model.vector(x))

    @cached_property
    def terms(self) -> list["Term"]:
        """Each constraint's part, in sympy, with its share of theta."""
        from scribble_dsl.geometry import symbolic

        return symbolic.excerpt(self._model.body, self._model.own, np.inf).terms

    @cached_property
    def expression(self) -> Any:
        """The whole barrier in sympy, with one symbol for each name."""
        import sympy

        return sympy.Add(*(term.expression for term in self.terms))
