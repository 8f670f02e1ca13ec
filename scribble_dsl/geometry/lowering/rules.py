"""One table from atom to its cone, its monotonicity and its sign.

A lowering function takes the builder, a scalar `side`, the arguments of one output, and the
parameters. All are affine. It states `atom <= side` for a convex atom, `atom >= side` for a
concave one. Products and sums of squares are lowered together instead, in `quadratic`.
"""

import enum
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from scribble_dsl.arrays import Floats, Integers
from scribble_dsl.expressions import atoms
from scribble_dsl.expressions.expression import Expression
from scribble_dsl.expressions.graph import Atom
from scribble_dsl.geometry.lowering import exponential, matrices, polyhedral, powers
from scribble_dsl.geometry.lowering.builder import Builder

Lowering = Callable[..., None]
Interval = tuple[ArrayLike, ArrayLike]


class Monotonicity(enum.Enum):
    INCREASING = 1
    DECREASING = -1
    NEITHER = 0
    WITH_SIGN = "increasing where the argument is positive, decreasing where it is negative"


@dataclass(frozen=True)
class Rule:
    monotonicity: tuple[Monotonicity, ...]  # for each argument
    # From the signs of the arguments, those of the outputs: 1 for >= 0, -1 for <= 0, else 0.
    sign: Callable[..., Integers | int]
    lower: Lowering | None = None
    # In place of `lower`: takes all the outputs at once, and arguments that still hold atoms.
    rows: Lowering | None = None
    # In place of `lower`: the atom as relative entropies. Those of one sum share a block.
    entropies: Callable[..., exponential.Entropies] | None = None
    # From constant sides and the parameters, the ends of the argument's range. NaN if it is empty.
    interval: Callable[..., Interval] | None = None
    # The atom as a weighted geometric mean, under which a norm needs no variable.
    mean: Callable[..., powers.Mean] | None = None


def _nonnegative(*_: Integers) -> int:
    return 1


def _unknown(*_: Integers) -> int:
    return 0


def _of_sum(signs: Integers) -> Integers:
    return np.where(np.ptp(signs, axis=-1) == 0, signs[..., 0], 0)


def _of_largest(signs: Integers) -> Integers:
    return signs.max(axis=-1)


def _of_smallest(signs: Integers) -> Integers:
    return signs.min(axis=-1)


def _mirrored(lower: Lowering) -> Lowering:
    """From the rule of a convex f, that of the concave -f(-z)."""

    def mirrored(builder: Builder, side: Expression, z: Expression, *parameters: Any) -> None:
        lower(builder, -side, -z, *parameters)

    return mirrored


def _within(radius: Callable[..., Floats]) -> Callable[..., Interval]:
    return lambda *given: (-radius(*given), radius(*given))


def _root(side: Floats, p: float) -> Floats:
    return atoms.CONVEX_POWER.evaluate(side, 1 / p)


def _log(side: Floats) -> Floats:
    return np.log(np.where(side > 0, side, np.nan))


_RISING, _FALLING = (Monotonicity.INCREASING,), (Monotonicity.DECREASING,)
_NEITHER, _WITH_SIGN = (Monotonicity.NEITHER,), (Monotonicity.WITH_SIGN,)

_CONCAVE_POWER = Rule(
    _RISING,
    _nonnegative,
    powers.concave_power,
    interval=lambda side, p: (_root(np.maximum(side, 0), p), np.inf),
    mean=powers.power_as_mean,
)
_NEGATIVE_POWER = Rule(
    _FALLING, _nonnegative, powers.negative_power, interval=lambda side, p: (_root(side, p), np.inf)
)

RULES: dict[Atom, Rule] = {
    atoms.ABS: Rule(_WITH_SIGN, _nonnegative),  # its argument lies between -side and side
    atoms.MAX: Rule(_RISING, _of_largest, rows=polyhedral.largest),
    atoms.MIN: Rule(_RISING, _of_smallest, rows=_mirrored(polyhedral.largest)),
    atoms.SUM_LARGEST: Rule(_RISING, _of_sum, rows=polyhedral.sum_largest),
    atoms.SUM_SMALLEST: Rule(_RISING, _of_sum, rows=_mirrored(polyhedral.sum_largest)),
    atoms.NORM2: Rule(_WITH_SIGN, _nonnegative, powers.norm2),
    atoms.QUAD_OVER_LIN: Rule(_WITH_SIGN + _FALLING, _nonnegative, powers.quad_over_lin),
    atoms.HUBER: Rule(
        _WITH_SIGN, _nonnegative, powers.huber, interval=_within(powers.huber_radius)
    ),
    atoms.EVEN_POWER: Rule(_WITH_SIGN, _nonnegative, powers.even_power, interval=_within(_root)),
    atoms.CONVEX_POWER: Rule(
        _RISING, _nonnegative, powers.convex_power, interval=lambda side, p: (0, _root(side, p))
    ),
    atoms.CONCAVE_POWER: _CONCAVE_POWER,
    atoms.SQRT: _CONCAVE_POWER,
    atoms.NEGATIVE_POWER: _NEGATIVE_POWER,
    atoms.INV_POS: _NEGATIVE_POWER,
    atoms.PNORM: Rule(_WITH_SIGN, _nonnegative, powers.pnorm),
    atoms.CONCAVE_PNORM: Rule(_RISING, _nonnegative, powers.concave_pnorm),
    atoms.GEO_MEAN: Rule(
        _RISING, _nonnegative, powers.geo_mean, mean=lambda z, weights: (z, weights)
    ),
    atoms.EXP: Rule(
        _RISING, _nonnegative, exponential.exp, interval=lambda side: (-np.inf, _log(side))
    ),
    atoms.LOGISTIC: Rule(
        _RISING,
        _nonnegative,
        exponential.logistic,
        interval=lambda side: (-np.inf, side + _log(-np.expm1(-side))),
    ),
    atoms.LOG_SUM_EXP: Rule(
        _RISING, lambda signs: np.maximum(_of_largest(signs), 0), exponential.log_sum_exp
    ),
    atoms.LOG: Rule(
        _RISING, _unknown, entropies=exponential.log, interval=lambda side: (np.exp(side), np.inf)
    ),
    atoms.LOG1P: Rule(
        _RISING,
        lambda signs: signs,
        entropies=exponential.log1p,
        interval=lambda side: (np.expm1(side), np.inf),
    ),
    atoms.ENTR: Rule(_NEITHER, _unknown, entropies=exponential.entr),
    atoms.REL_ENTR: Rule(_NEITHER + _FALLING, _unknown, entropies=exponential.rel_entr),
    atoms.KL_DIV: Rule(_NEITHER + _NEITHER, _nonnegative, entropies=exponential.kl_div),
    atoms.LAMBDA_MAX: Rule(_NEITHER, _unknown, matrices.lambda_max),
    atoms.LAMBDA_MIN: Rule(_NEITHER, _unknown, _mirrored(matrices.lambda_max)),
    atoms.LOG_DET: Rule(_NEITHER, _unknown, matrices.log_det),
    atoms.SIGMA_MAX: Rule(_NEITHER, _nonnegative, matrices.sigma_max),
    atoms.NUCLEAR_NORM: Rule(_NEITHER, _nonnegative, matrices.nuclear_norm),
}
