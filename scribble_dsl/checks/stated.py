"""K in cvxpy, from the user's own atoms: a statement that owes nothing to the lowering."""

from collections.abc import Callable
from typing import Any

import cvxpy as cp
import numpy as np

from scribble_dsl.arrays import Floats
from scribble_dsl.expressions import atoms
from scribble_dsl.expressions.dependencies import applications
from scribble_dsl.expressions.description import Description, Relation
from scribble_dsl.expressions.expression import Expression, concatenate
from scribble_dsl.expressions.graph import Application, Atom

_FLAT = 1e-12  # an eigenvalue this small beside the largest is the rounding of a zero


class NoForm(Exception):
    """The rules of disciplined convex programming do not admit this."""


def _power(x: Any, p: float) -> Any:
    return cp.power(cp.abs(x) if p > 0 and p % 2 == 0 else x, p, approx=False)


# Atoms that cvxpy applies to all outputs at once.
_AT_ONCE: dict[Atom, Callable[..., Any]] = {
    atoms.SUM_SQUARES: lambda z: cp.sum(cp.square(z), axis=1),
    atoms.NORM2: lambda z: cp.norm(z, 2, axis=1),
    atoms.MAX: lambda z: cp.max(z, axis=1),
    atoms.MIN: lambda z: cp.min(z, axis=1),
    atoms.LOG_SUM_EXP: lambda z: cp.log_sum_exp(z, axis=1),
    atoms.HUBER: cp.huber,
    atoms.ABS: cp.abs,
    atoms.EXP: cp.exp,
    atoms.LOG: cp.log,
    atoms.LOG1P: cp.log1p,
    atoms.ENTR: cp.entr,
    atoms.REL_ENTR: cp.rel_entr,
    atoms.KL_DIV: cp.kl_div,
    atoms.LOGISTIC: cp.logistic,
    **dict.fromkeys([atoms.EVEN_POWER, atoms.CONVEX_POWER, atoms.CONCAVE_POWER], _power),
    **dict.fromkeys([atoms.NEGATIVE_POWER, atoms.SQRT, atoms.INV_POS], _power),
}
_ONE_BY_ONE: dict[Atom, Callable[..., Any]] = {
    atoms.QUAD_OVER_LIN: cp.quad_over_lin,
    atoms.SUM_LARGEST: cp.sum_largest,
    atoms.SUM_SMALLEST: cp.sum_smallest,
    atoms.PNORM: lambda z, p: cp.pnorm(z, p, approx=False),
    atoms.CONCAVE_PNORM: lambda z, p: cp.pnorm(z, p, approx=False),
    atoms.GEO_MEAN: lambda z, weights: cp.geo_mean(z, weights, approx=False),
    atoms.LAMBDA_MAX: lambda matrix: cp.lambda_max((matrix + matrix.T) / 2),
    atoms.LAMBDA_MIN: lambda matrix: cp.lambda_min((matrix + matrix.T) / 2),
    atoms.LOG_DET: lambda matrix: cp.log_det((matrix + matrix.T) / 2),
    atoms.SIGMA_MAX: cp.sigma_max,
    atoms.NUCLEAR_NORM: cp.normNuc,
}


def constraints(description: Description, played: Any) -> list[Any]:
    """The constraints on `played`, a cvxpy vector. Raises `NoForm`."""
    translation = _Translation(description, played)
    stated = []
    for relation in (Relation.ZERO, Relation.NONNEGATIVE):
        entries = concatenate(
            [each.expression for each in description.constraints if each.relation is relation]
        )
        # Apart, since cvxpy gives a whole vector one curvature.
        curved = np.isin(np.arange(entries.size), entries.owners[translation.is_atom(entries)])
        for part in (entries[~curved], entries[curved]):
            if part.size:
                vector = translation.vector(part)
                stated.append(vector == 0 if relation is Relation.ZERO else vector >= 0)
    for each in description.constraints:
        if each.relation is Relation.SEMIDEFINITE:
            stated.append(translation.array(each.expression) >> 0)
    if not all(constraint.is_dcp() for constraint in stated):
        raise NoForm
    return stated


def quadratic(matrix: Floats, vector: Any) -> Any:
    """vector' matrix vector, for a matrix whose symmetric part is semidefinite, of either sign."""
    values, axes = np.linalg.eigh((matrix + matrix.T) / 2)
    kept = np.abs(values) > _FLAT * np.abs(values).max(initial=0.0)
    if not kept.any():
        return cp.Constant(0.0)
    signs = np.sign(values[kept])
    if signs[0] != signs[-1]:
        raise NoForm
    root = (axes[:, kept] * np.sqrt(np.abs(values[kept]))).T
    return signs[0] * cp.sum(cp.square(root @ vector))


class _Translation:
    def __init__(self, description: Description, played: Any) -> None:
        self._graph = graph = description.graph
        own, aux = (graph.variables(kind)[1].symbols for kind in (True, False))
        self._columns = np.concatenate([own, aux])
        self._variables = cp.hstack([played, cp.Variable(len(aux))]) if len(aux) else played
        self._outputs: dict[int, Any] = {}  # by each application's first symbol
        for node in applications(graph, [each.expression for each in description.constraints]):
            if node.atom is not atoms.PRODUCT:
                self._outputs[node.first] = self._apply(node)

    def is_atom(self, expression: Expression) -> np.ndarray:
        return ~np.isin(expression.symbols, self._columns)

    def array(self, expression: Expression) -> Any:
        return cp.reshape(self.vector(expression), expression.shape, order="C")

    def vector(self, expression: Expression) -> Any:
        nodes = self._nodes(expression)
        has_products = any(node.atom is atoms.PRODUCT for node in nodes)
        if has_products and expression.size > 1:
            return cp.hstack([self.vector(expression.entry(i)) for i in range(expression.size)])
        matrix = expression.matrix(self._graph.size).tocsc()
        parts, factors = [cp.Constant(expression.offset)], []
        if not self.is_atom(expression).all():
            parts.append(matrix[:, self._columns] @ self._variables)
        for node in nodes:
            weights = matrix[:, node.first : node.first + node.size]
            if has_products and node.atom in (atoms.PRODUCT, atoms.SUM_SQUARES):
                left, right = node.arguments[0].ravel(), node.arguments[-1].ravel()
                factors.append(
                    (left.scaled(weights.toarray().repeat(left.size // node.size)), right)
                )
            else:
                parts.append(weights @ self._outputs[node.first])
        if factors:
            parts.append(self._quadratic(*map(concatenate, zip(*factors, strict=True))))
        return cp.sum(parts)

    def _nodes(self, expression: Expression) -> list[Application]:
        found = map(self._graph.node, np.unique(expression.symbols).tolist())
        return list({node.first: node for node in found if isinstance(node, Application)}.values())

    def _quadratic(self, left: Expression, right: Expression) -> Any:
        """left . right, as one form in the variables: x^2 + x y + y^2 is convex only as a whole."""
        if self.is_atom(left).any() or self.is_atom(right).any():
            raise NoForm
        a, b = (side.matrix(self._graph.size)[:, self._columns] for side in (left, right))
        used = np.union1d(a.indices, b.indices)
        form = quadratic((a[:, used].T @ b[:, used]).toarray(), self._variables[used])
        linear = left.offset @ b + right.offset @ a
        return form + linear @ self._variables + left.offset @ right.offset

    def _apply(self, node: Application) -> Any:
        if node.atom in _AT_ONCE:
            return _AT_ONCE[node.atom](*map(self.array, node.arguments), *node.parameters)
        if node.atom not in _ONE_BY_ONE:
            raise NoForm
        rows = ([self.array(part.row(i)) for part in node.arguments] for i in range(node.size))
        return cp.hstack([_ONE_BY_ONE[node.atom](*row, *node.parameters) for row in rows])
