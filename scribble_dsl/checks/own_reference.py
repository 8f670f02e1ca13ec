"""The minimiser of a user's barrier by cvxpy, where the formula has a DCP form."""

from collections.abc import Iterator
from typing import Any

import cvxpy as cp
import numpy as np
import sympy

from scribble_dsl.arrays import Floats
from scribble_dsl.checks import reference
from scribble_dsl.checks.composition import degree_bound
from scribble_dsl.checks.stated import NoForm, quadratic
from scribble_dsl.geometry.own import OwnBody

_FLAT = 1e-14  # of the largest curvature: along such a direction no named variable moves


def answers(body: OwnBody, point: Floats, linear: Floats) -> Iterator[reference.Answer]:
    """Minimises `linear . named variables + barrier` by each solver in turn. Raises `NoForm`."""
    named = len(body.own.symbols)
    basis, hessian = body.dense_chart.basis[:named], body.own.at(point)[2][:named, :named]
    curvatures, turn = np.linalg.eigh(basis.T @ hessian @ basis)
    kept = curvatures > _FLAT * curvatures[-1]
    axes = basis @ turn[:, kept] / np.sqrt(curvatures[kept])  # |move| is the local norm
    move = cp.Variable(axes.shape[1])
    translation = _Translation(body.own.symbols, point[:named], axes, move)
    objective = (linear @ axes) @ move + translation.of(body.own.expression)
    problem = cp.Problem(cp.Minimize(objective))
    if not problem.is_dcp():
        raise NoForm
    here = translation.value(body.own.expression)
    for value in reference.minima(problem, reference.SOLVERS):
        yield reference.Answer(float(np.linalg.norm(move.value)), here - value)


class _Translation:
    """From sympy to cvxpy, with the variables at `point + axes @ move`."""

    def __init__(self, symbols: list[Any], point: Floats, axes: Floats, move: Any) -> None:
        self._point = dict(zip(symbols, (sympy.Float(x, 40) for x in point), strict=True))
        self._rows, self._move = dict(zip(symbols, axes, strict=True)), move

    def value(self, formula: Any) -> float:
        return float(formula.xreplace(self._point))

    def of(self, formula: Any, unit: float = 1.0) -> Any:
        """The formula over `unit`."""
        summands = sympy.Add.make_args(formula)
        polynomial, others = sympy.sift(summands, lambda part: degree_bound(part) <= 2, binary=True)
        parts = [self._polynomial(sympy.Add(*polynomial), unit)]
        for summand in others:
            factor, function = summand.as_independent(*summand.free_symbols, as_Add=False)
            parts.append(float(factor) / unit * self._function(function))
        return cp.sum(parts)

    def _function(self, function: Any) -> Any:
        if isinstance(function, sympy.exp):
            return cp.exp(self.of(function.args[0]))
        inner = function.args[0]
        if isinstance(function, sympy.log):
            size = self.value(inner)
            return cp.log(self.of(inner, size)) + np.log(size)
        if function.is_Pow and function.exp.is_number:
            p = float(function.exp)
            base = cp.abs(self.of(inner)) if p > 0 and p % 2 == 0 else self.of(inner)
            return cp.power(base, p, approx=False)
        raise NoForm

    def _polynomial(self, formula: Any, unit: float) -> Any:
        """Of degree at most 2, by its Taylor series at the point, in which nothing cancels."""
        used = sorted(formula.free_symbols, key=str)
        if not used:
            return cp.Constant(float(formula) / unit)
        slopes, rows = [formula.diff(a) for a in used], np.array([self._rows[a] for a in used])
        gradient = np.array([self.value(slope) for slope in slopes]) / unit
        hessian = np.array([[slope.diff(b) for b in used] for slope in slopes], dtype=float)
        curved = quadratic(rows.T @ hessian @ rows / (2 * unit), self._move)
        return self.value(formula) / unit + (gradient @ rows) @ self._move + curved
