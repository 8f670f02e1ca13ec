"""Norms, powers and means, in the quadratic, geometric-mean and power cones."""

import math

import numpy as np
from numpy.typing import ArrayLike

from scribble_dsl.arrays import Floats
from scribble_dsl.cones.families import GEOMETRIC, POWER, QUADRATIC, Family
from scribble_dsl.expressions.expression import Expression, concatenate
from scribble_dsl.geometry.lowering.builder import Builder
from scribble_dsl.geometry.lowering.tails import shortened

_ZERO, _ONE = Expression.constant(0), Expression.constant(1)
_MOST_HEADS, _GROUP = 200, 10

Mean = tuple[Expression, ArrayLike]  # the product of heads^weights


def norm_under_mean(builder: Builder, z: Expression, heads: Expression, weights: ArrayLike) -> None:
    """|z| <= the product of heads^weights."""
    if heads.size == 1:
        norm2(builder, heads, z)
    elif _are_halves(weights):
        top, head = heads.entry(0), heads.entry(1)
        if top.is_constant and top.offset[0] > 0:  # a constant head needs no row
            top, head = head, top
        quad_over_lin(builder, top, z, head)
    else:
        _mean_cone(builder, POWER, _ZERO, (heads, weights), shortened(z))


def geo_mean(builder: Builder, side: Expression, heads: Expression, weights: ArrayLike) -> None:
    if side.is_constant and side.offset[0] <= 0:
        builder.require(heads)
    elif heads.size == 1:
        builder.require(concatenate([heads, heads - side]))
    elif side.is_constant:
        _size_under_mean(builder, side, heads, weights)
    else:
        _mean_cone(builder, GEOMETRIC, -side, (heads, weights))


def power_as_mean(x: Expression, p: float) -> Mean:
    """x^p = x^p 1^(1 - p)."""
    return concatenate([x, _ONE]), [p, 1 - p]


def norm2(builder: Builder, side: Expression, z: Expression) -> None:
    quad_over_lin(builder, side, z, side)


def quad_over_lin(builder: Builder, side: Expression, z: Expression, y: Expression) -> None:
    builder.cone(QUADRATIC, [side, y, shortened(z)], [1])


def huber(builder: Builder, side: Expression, x: Expression, threshold: float) -> None:
    """It is the least value of inner^2 + 2 threshold |x - inner|."""
    inner = builder.variables("huber", 1)
    outer = (x - inner).scaled(2 * threshold)
    for top in side - outer, side + outer:
        quad_over_lin(builder, top, inner, _ONE)


def even_power(builder: Builder, side: Expression, x: Expression, p: float) -> None:
    norm_under_mean(builder, x, *power_as_mean(side, 1 / p))


def convex_power(builder: Builder, side: Expression, x: Expression, p: float) -> None:
    builder.require(x)
    geo_mean(builder, x, *power_as_mean(side, 1 / p))


def concave_power(builder: Builder, side: Expression, x: Expression, p: float) -> None:
    geo_mean(builder, side, *power_as_mean(x, p))


def negative_power(builder: Builder, side: Expression, x: Expression, p: float) -> None:
    geo_mean(builder, _ONE, concatenate([side, x]), np.array([1, -p]) / (1 - p))


def pnorm(builder: Builder, side: Expression, z: Expression, p: float) -> None:
    """Each |z_i|^p / side^(p - 1) is at most a share of the side."""
    if side.is_constant and side.offset[0] <= 0:
        builder.require(concatenate([side - z, side + z]))
        return
    side = builder.repeatable(side, z.size)
    shares = builder.shares("share", side, z.size)
    for i in range(z.size):
        heads = concatenate([shares.entry(i), side])
        norm_under_mean(builder, z.entry(i), heads, [1 / p, 1 - 1 / p])


def concave_pnorm(builder: Builder, side: Expression, z: Expression, p: float) -> None:
    """Each z_i^p / level^(p - 1) is at least a share of the level, or at most one if p < 0."""
    if side.is_constant and side.offset[0] <= 0:
        builder.require(z)
        return
    level = side
    if not side.is_constant:  # the level cannot be negative, as the side can
        level = builder.variables("pnorm", 1)
        builder.require(level - side)
    shares = builder.shares("share", level, z.size)
    for i in range(z.size):
        share, entry = shares.entry(i), z.entry(i)
        if p > 0:
            _size_under_mean(builder, share, concatenate([entry, level]), [p, 1 - p])
        else:
            weights = np.array([1, -p]) / (1 - p)
            _size_under_mean(builder, level, concatenate([share, entry]), weights)


def huber_radius(side: Floats, threshold: float) -> Floats:
    """The |x| at which huber(x) reaches the side."""
    return np.where(side <= threshold**2, np.sqrt(side), (side / threshold + threshold) / 2)


def _size_under_mean(
    builder: Builder, size: Expression, heads: Expression, weights: ArrayLike
) -> None:
    """For a size that has no need to be negative, whichever cone has the smaller theta."""
    if _are_halves(weights):
        norm_under_mean(builder, size, heads, weights)
    else:
        _mean_cone(builder, GEOMETRIC, -size, (heads, weights))


def _mean_cone(
    builder: Builder, family: Family, top: Expression, mean: Mean, *tail: Expression
) -> None:
    """A block's Hessian is dense in its heads, so very many become a mean of means."""
    heads, weights = mean[0], np.asarray(mean[1], dtype=float)
    while heads.size > _MOST_HEADS:
        groups = np.array_split(np.arange(heads.size), math.ceil(heads.size / _GROUP))
        means = builder.variables("mean", len(groups))
        totals = np.array([weights[group].sum() for group in groups])
        for i, group in enumerate(groups):
            parts = [-means.entry(i), heads.take(group)]
            builder.cone(GEOMETRIC, parts, weights[group] / totals[i])
        heads, weights = means, totals
    builder.cone(family, [top, heads, *tail], weights)


def _are_halves(weights: ArrayLike) -> bool:
    return np.array_equal(weights, [0.5, 0.5])
