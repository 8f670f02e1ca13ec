"""The barrier's minimiser by cvxpy, from formulas that share nothing with the kernels.

The problem is posed in the move from a given point, with every logarithm's argument divided by its
value there. That changes no minimiser, and leaves the solver only numbers near 1.
"""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import cvxpy as cp
import numpy as np
import scipy.linalg
from scipy import sparse

from scribble_dsl.arrays import Floats, Integers
from scribble_dsl.cones import barrier, families
from scribble_dsl.geometry.body import Body
from scribble_dsl.geometry.linear import unit_rows

# In the order tried. SCS stops on residuals, which are of first order in the point's error.
# Clarabel stops on the objective's gap, which fixes the point only to about its square root.
SOLVERS: dict[str, dict[str, Any]] = {
    "SCS": {"eps_abs": 1e-10, "eps_rel": 1e-10, "max_iters": 5000},
    "CLARABEL": {
        "tol_gap_abs": 1e-12,
        "tol_gap_rel": 1e-12,
        "tol_feas": 1e-12,
        "chordal_decomposition_enable": False,
    },
}

_SKEWED = 100.0  # a set this much thinner across than along the axes gets axes of its own


def _quadratic(slack: Floats, change: Any, move: Any, weights: Floats) -> Any:
    """top - |tail|^2 / head, which is (top - 2 c.tail + |c|^2 head) - |tail - c head|^2 / head for
    any c. With c = tail / head at the point, the two terms no longer cancel near the boundary."""
    top, head, tail = slack[0], slack[1], slack[2:]
    shear = tail / head
    gap = top - shear @ tail
    tangent = np.concatenate([[1.0, shear @ shear], -2 * shear]) / gap
    sheared = sparse.hstack([np.outer(shear, [0.0, -1.0]), sparse.eye_array(len(tail))])
    rest = (sheared @ change / np.sqrt(gap * head)) @ move
    return (
        1
        + (tangent @ change) @ move
        - cp.quad_over_lin(rest, 1 + (change[1].toarray() / head) @ move)
    )


def _entropy(slack: Floats, change: Any, move: Any, weights: Floats) -> Any:
    """top - sum w log(w / v). With w = a W and v = b V for their values a and b at the point,
    w log(w / v) = a W log(a / b) + a W log(W / V)."""
    ratios = _ratios(slack[1:], change[1:], move)
    a, b = slack[1::2], slack[2::2]
    logs = np.log(a / b)
    gap = slack[0] - a @ logs
    linear = (change[0].toarray() - logs @ change[1::2]) / gap
    return 1 + linear @ move - (a / gap) @ cp.rel_entr(ratios[::2], ratios[1::2])


def _geometric(slack: Floats, change: Any, move: Any, weights: Floats) -> Any:
    """top + the product of head^weight."""
    product, ratio = _product(slack, change, move, weights)
    gap = slack[0] + product
    return 1 + (change[0].toarray() / gap) @ move + product / gap * (ratio - 1)


def _power(slack: Floats, change: Any, move: Any, weights: Floats) -> Any:
    """top + p - |tail|^2 / p, for p the product of head^weight."""
    product, ratio = _product(slack, change, move, weights)
    first = 1 + len(weights)
    tail = slack[first:]
    gap = slack[0] + product - tail @ tail / product
    rest = (tail + change[first:] @ move) / np.sqrt(gap * product)
    top = (slack[0] + change[0].toarray() @ move) / gap
    return top + product / gap * ratio - cp.quad_over_lin(rest, ratio)


def _ratios(slack: Floats, change: Any, move: Any) -> Any:
    """Positive entries, over their values at the point."""
    return 1 + (sparse.diags_array(1 / slack) @ change) @ move


def _product(slack: Floats, change: Any, move: Any, weights: Floats) -> tuple[float, Any]:
    """The product of head^weight at the point, and the product over that value."""
    heads = slice(1, 1 + len(weights))
    ratios = _ratios(slack[heads], change[heads], move)
    return float(np.prod(slack[heads] ** weights)), cp.geo_mean(ratios, weights, approx=False)


def _whitened(slack: Floats, change: Any, move: Any, layout: Integers) -> Any:
    """W X W', for W X W' = I at the point. Its log det is that of X less the value there."""
    whitening = np.linalg.inv(np.linalg.cholesky(slack[layout]))
    step = cp.reshape(change[layout.ravel()] @ move, layout.shape, order="C")
    return np.eye(len(layout)) + whitening @ step @ whitening.T


# A block's gap over its gap at the point, as a concave expression. The block's entries are
# `slack + change @ move`.
GAPS: dict[families.Family, Callable[[Floats, Any, Any, Floats], Any]] = {
    families.QUADRATIC: _quadratic,
    families.ENTROPY: _entropy,
    families.GEOMETRIC: _geometric,
    families.POWER: _power,
}


@dataclass(frozen=True)
class Answer:
    """A solver's minimiser, beside the given point."""

    distance: float  # in the local norm
    gain: float  # how much lower the objective is there


class Posed:
    """The lowered set in cvxpy. `point` has to be inside the cones, and only sets the units."""

    def __init__(self, body: Body, point: Floats) -> None:
        program, rows = body.program, len(body.conic.rows)
        slack = program.slack(point)
        self.root = barrier.derivatives(program.cones, slack)[1]
        self.axes, equalities, excess = _coordinates(body, point, self.root @ program.matrix)
        self.change = change = sparse.csr_array(program.matrix @ self.axes)
        self.move = move = cp.Variable(self.axes.shape[1])
        self.equalities = [equalities @ move + excess == 0] if len(excess) else []
        self.gaps = [_ratios(slack[:rows], change[:rows], move)] if rows else []
        self.matrices = []
        start = rows
        for block in body.conic.blocks:
            own = slice(start, start + block.entries.size)
            if block.family is families.SEMIDEFINITE:
                self.matrices.append(_whitened(slack[own], change[own], move, block.matrix))
            else:
                self.gaps.append(GAPS[block.family](slack[own], change[own], move, block.weights))
            start = own.stop

    def barrier(self) -> Any:
        """Less its value at the point."""
        logs = [cp.log(cp.hstack(self.gaps))] if self.gaps else []
        logs += map(cp.log_det, self.matrices)
        return -cp.sum(cp.hstack(logs)) if logs else 0.0

    def constraints(self) -> list[Any]:
        cones = [gap >= 0 for gap in self.gaps] + [matrix >> 0 for matrix in self.matrices]
        return self.equalities + cones


def answers(body: Body, point: Floats, linear: Floats) -> Iterator[Answer]:
    """Minimises `linear . slack + barrier` by each solver in turn."""
    posed = Posed(body, point)
    objective = (linear @ posed.change) @ posed.move + posed.barrier()
    for value in minima(cp.Problem(cp.Minimize(objective), posed.equalities), SOLVERS):
        distance = np.linalg.norm(posed.root @ (posed.change @ posed.move.value))
        yield Answer(float(distance), -value)


def minima(problem: cp.Problem, solvers: dict[str, dict[str, Any]]) -> Iterator[float]:
    """The least value by each solver that finds one. The variables hold its point meanwhile."""
    for solver, settings in solvers.items():
        with warnings.catch_warnings(action="ignore"):  # of inaccuracy, which the caller measures
            try:
                problem.solve(solver, **settings)
            except cp.SolverError:
                continue
            if problem.status not in (cp.OPTIMAL, cp.OPTIMAL_INACCURATE):
                continue
            value = float(problem.objective.value)
        if np.isfinite(value):
            yield value


def _coordinates(body: Body, point: Floats, root: sparse.csr_array) -> tuple[Any, Any, Floats]:
    """Axes along which a unit move is about a unit of the local norm |root @ move|; then the
    equalities in those axes, and their values at the point."""
    program = body.program
    stiffness = sparse.linalg.norm(root, axis=0) if root.shape[0] else np.zeros(program.columns)
    units = body.scales.copy()
    if body.chart.size:
        widths, felt = body.chart.whitened(point).widths(), stiffness > 0
        units[felt] = np.maximum(widths[felt], 1 / stiffness[felt])
    axes = sparse.diags_array(units)
    equalities = sparse.csr_array(program.equalities @ axes)
    factors = unit_rows(equalities)
    equalities = sparse.diags_array(factors) @ equalities
    excess = factors * (program.equalities @ point + program.equality_offset)
    if (stiffness * units).max() <= _SKEWED:
        return axes, equalities, excess
    triangle = np.linalg.qr(sparse.vstack([root @ axes, equalities]).toarray(), mode="r")
    turn = scipy.linalg.solve_triangular(triangle, np.eye(len(units)))
    return axes @ turn, equalities @ turn, excess
