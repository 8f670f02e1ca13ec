"""Exponentials, logarithms and entropies, in the entropy cone."""

import numpy as np

from scribble_dsl.cones.families import ENTROPY
from scribble_dsl.expressions.expression import Expression, concatenate
from scribble_dsl.geometry.lowering.builder import Builder

_ZERO, _ONE = Expression.constant(0), Expression.constant(1)

# (w, v, rest) such that a convex atom, or minus a concave one, is w log(w / v) + rest.
Entropies = tuple[Expression, Expression, Expression]


def log(x: Expression) -> Entropies:
    return _ONE, x, _ZERO


def log1p(x: Expression) -> Entropies:
    return log(x + 1)


def entr(x: Expression) -> Entropies:
    return x, _ONE, _ZERO


def rel_entr(x: Expression, y: Expression) -> Entropies:
    return x, y, _ZERO


def kl_div(x: Expression, y: Expression) -> Entropies:
    return x, y, y - x


def entropy(builder: Builder, side: Expression, w: Expression, v: Expression) -> None:
    """The sum of w log(w / v) is at most the side."""
    pairs = concatenate([w, v]).take(np.arange(2 * w.size).reshape(2, -1).T)
    builder.cone(ENTROPY, [side, pairs], [])


def exp(builder: Builder, side: Expression, x: Expression) -> None:
    """log(1 / side) <= -x."""
    entropy(builder, -x, _ONE, side)


def log_sum_exp(builder: Builder, side: Expression, z: Expression) -> None:
    """Each exp(z_i - side) is at most a share of 1."""
    exponents = z - builder.repeatable(side, z.size)
    shares = builder.shares("share", _ONE, z.size)
    for i in range(z.size):
        exp(builder, shares.entry(i), exponents.entry(i))


def logistic(builder: Builder, side: Expression, x: Expression) -> None:
    log_sum_exp(builder, side, concatenate([x, _ZERO]))
