"""cvxpy's cone constraints, restated as comparisons between its atoms."""

from collections.abc import Callable
from typing import Any

import cvxpy as cp
import numpy as np
from cvxpy.constraints import PSD, RSOC, SOC, ExpCone, NonNeg, PowCone3D, PowConeND, Zero
from cvxpy.constraints.psd import SvecPSD
from cvxpy.reductions.cone2cone.approx import ApproxCone2Cone
from cvxpy.utilities.solver_context import SolverInfo

from scribble_dsl.errors import ModelError
from scribble_dsl.frontends.cvxpy_models.trees import array_of

# What cvxpy's reductions aim at. `perspective` goes by the solver's name alone, and packs its
# matrices as that solver does.
TARGET = SolverInfo(cp.SCS, frozenset({Zero, NonNeg, SOC, PSD, ExpCone, PowCone3D, PowConeND}))


def restated(constraint: Any) -> list[Any]:
    """Constraints that say the same, and are nearer to `<=`, `==` and `>>`."""
    kind = type(constraint)
    if kind in _RESTATEMENTS:
        return _RESTATEMENTS[kind](constraint)
    if kind in ApproxCone2Cone.CANON_METHODS:
        main, others = ApproxCone2Cone.CANON_METHODS[kind](constraint, constraint.args)
        return [main, *others]
    raise ModelError(f"{kind.__name__} constraints are not supported")


def _flat(expression: Any) -> Any:
    return cp.vec(expression, order="C")


def _columns(vectors: Any, axis: int) -> Any:
    """One column for each cone."""
    if vectors.ndim < 2:
        return vectors.reshape((vectors.size, 1), order="C")
    return vectors.T if axis else vectors


def _second_order(cone: Any) -> list[Any]:
    bounds, vectors = cone.args
    return [cp.norm(_columns(vectors, cone.axis), 2, axis=0) <= _flat(bounds)]


def _rotated(cone: Any) -> list[Any]:
    """2 t u >= |x|^2 with t, u >= 0."""
    t, u = _flat(cone.args[0]), _flat(cone.args[1])
    vectors = _columns(cone.args[2] if t.size > 1 else _flat(cone.args[2]), cone.axis)
    return [cp.quad_over_lin(vectors[:, i], u[i]) <= 2 * t[i] for i in range(t.size)]


def _exponential(cone: Any) -> list[Any]:
    """y exp(x / y) <= z."""
    x, y, z = cone.args
    return [x + cp.rel_entr(y, z) <= 0]


def _power_3d(cone: Any) -> list[Any]:
    x, y, z = map(_flat, cone.args)
    alpha = _flat(cone.alpha)
    return _below_means(z, cp.vstack([x, y]), cp.vstack([alpha, 1 - alpha]))


def _power_nd(cone: Any) -> list[Any]:
    bases, z = cone.args
    return _below_means(z, _columns(bases, cone.axis), _columns(cone.alpha, cone.axis))


def _below_means(z: Any, bases: Any, exponents: Any) -> list[Any]:
    return [
        cp.abs(z[i]) <= cp.geo_mean(bases[:, i], weights, approx=False)
        for i, weights in enumerate(array_of(exponents).T)
    ]


def _packed(cone: Any) -> list[Any]:
    """SCS packs a lower triangle column by column, with sqrt(2) times each off-diagonal entry."""
    side = cone.cone_sizes()[0]
    triangles = cone.args[0].reshape((cone.num_cones(), -1), order="C")
    # The symmetric part of an upper triangle has half of each off-diagonal entry.
    factors = np.where(np.eye(side), 1, np.sqrt(2))
    return [cp.multiply(factors, cp.vec_to_upper_tri(triangle)) >> 0 for triangle in triangles]


_RESTATEMENTS: dict[type, Callable[[Any], list[Any]]] = {
    SOC: _second_order,
    RSOC: _rotated,
    ExpCone: _exponential,
    PowCone3D: _power_3d,
    PowConeND: _power_nd,
    SvecPSD: _packed,
}
