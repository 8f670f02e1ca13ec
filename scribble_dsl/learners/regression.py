"""Bayesian linear regression of the losses on the plays, which starts again when the world changes.

Features are coordinates in which the barrier's Hessian at x1 is the identity, so that a round
prior on the slope fits the set's shape. The intercept is free, and the variances of the noise and
of the prior are learnt from the data.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from scribble_dsl.arrays import Floats
from scribble_dsl.compiled import lapack, random
from scribble_dsl.compiled.jit import kernel
from scribble_dsl.compiled.vectors import accumulate, assign, clear, combine, dot
from scribble_dsl.geometry.dense import substitute_forward

_FEWEST = 4  # outcomes, before the first fit
_WILD = 4.0  # standard deviations, at which a surprise is clipped
_DRIFT, _ALARM = 0.25, 20.0  # of the CUSUM, in standard deviations
_LOPSIDED = 10.0

MOMENTS = np.dtype(
    [
        ("age", np.int64),  # outcomes since the last restart
        ("count", np.float64),  # the same, discounted
        ("weight", np.float64),  # of those that the means are taken over: not an earlier set's
        ("level", np.float64),  # the mean loss
        ("squares", np.float64),  # of the losses about it
        ("noise", np.float64),  # the variance of a residual; 0 before the first fit
        ("rising", np.float64),  # the two sides of the CUSUM
        ("falling", np.float64),
    ]
)


class Regression(NamedTuple):
    moments: Any  # one MOMENTS
    mean: Floats  # of the features
    scatter: Floats  # of the features about it: the lower triangle
    cross: Floats  # of the features with the losses
    slope: Floats  # the posterior mean, at the last fit
    factor: Floats  # of the scatter plus the prior's ridge, at the last fit
    firsts: Floats  # the first losses, in order of size
    work: Floats  # one row


def create(n: int) -> Regression:
    return Regression(
        np.zeros(1, MOMENTS),
        mean=np.zeros(n),
        scatter=np.zeros((n, n)),
        cross=np.zeros(n),
        slope=np.zeros(n),
        factor=np.eye(n),
        firsts=np.zeros(_FEWEST),
        work=np.zeros((1, n)),
    )


@kernel
def update(model: Regression, features: Floats, loss: float, retention: float) -> float:
    """Takes in one outcome, and returns how surprising it was, in standard deviations."""
    moments, offset, surprise = model.moments[0], model.work[0], 0.0
    if moments.noise > 0 and moments.weight > 0:
        deviation = math.sqrt(moments.noise * (1 + leverage(model, features)))
        combine(offset, features, -1.0, model.mean)
        predicted = moments.level + dot(model.slope, offset)
        surprise = max(-_WILD, min(_WILD, (loss - predicted) / deviation))
        loss = predicted + surprise * deviation
        moments.rising = max(0.0, moments.rising + surprise - _DRIFT)
        moments.falling = max(0.0, moments.falling - surprise - _DRIFT)
    if max(moments.rising, moments.falling) > _ALARM or _starts_wildly(model, loss):
        _restart(model)
        return 0.0

    # Welford's update, which an offset in the losses cannot spoil.
    moments.age += 1
    moments.count, moments.weight = retention * moments.count + 1, retention * moments.weight + 1
    share, excess = 1 / moments.weight, loss - moments.level
    combine(offset, features, -1.0, model.mean)
    accumulate(model.mean, share, offset)
    moments.level += share * excess
    moments.squares = retention * moments.squares + (1 - share) * excess**2
    for j in range(len(offset)):
        spread, row = (1 - share) * offset[j], model.scatter[j]
        model.cross[j] = retention * model.cross[j] + spread * excess
        for k in range(j + 1):
            row[k] = retention * row[k] + spread * offset[k]
    return surprise


@kernel
def _starts_wildly(model: Regression, loss: float) -> bool:
    """Whether one of the first losses, which there is no fit to clip, stands far from the rest."""
    firsts, place = model.firsts, model.moments[0].age
    if place >= _FEWEST:
        return False
    is_last = place == _FEWEST - 1
    while place > 0 and firsts[place - 1] > loss:
        firsts[place] = firsts[place - 1]
        place -= 1
    firsts[place] = loss
    above = firsts[-1] - firsts[-2] > _LOPSIDED * (firsts[-2] - firsts[0]) > 0
    below = firsts[1] - firsts[0] > _LOPSIDED * (firsts[-1] - firsts[1]) > 0
    return is_last and (above or below)


@kernel
def _restart(model: Regression) -> None:
    moments = model.moments[0]
    moments.age = 0
    moments.count = moments.weight = moments.level = moments.squares = 0.0
    moments.noise = moments.rising = moments.falling = 0.0
    for j in range(len(model.mean)):
        model.mean[j] = model.cross[j] = model.slope[j] = 0.0
        clear(model.scatter[j])
        clear(model.factor[j])
        model.factor[j, j] = 1.0


@kernel
def leverage(model: Regression, features: Floats) -> float:
    """The variance of the prediction for a play, over that of the noise, at the last fit."""
    offset = model.work[0]
    combine(offset, features, -1.0, model.mean)
    substitute_forward(model.factor, offset)
    return 1 / model.moments[0].weight + dot(offset, offset)


@kernel
def fit(model: Regression) -> None:
    """The prior is wide enough for the slope alone to explain all the spread of the losses."""
    moments, n, row = model.moments[0], len(model.mean), model.work[0]
    trace = 0.0
    for j in range(n):
        trace += model.scatter[j, j]
    if not (moments.age >= _FEWEST and trace > 0 and 0 < moments.squares < math.inf):
        return
    noise = moments.noise or moments.squares / moments.count / 2
    ridge = trace * max(noise / moments.squares, 1e-10)
    for j in range(n):
        assign(model.factor[j], 1.0, model.scatter[j])
        model.factor[j, j] += ridge
    lapack.cholesky(model.factor)
    assign(row, 1.0, model.cross)
    lapack.solve_lower(model.factor, model.work, 1)
    unexplained = max(moments.squares - dot(row, row), 1e-12 * moments.squares)
    lapack.solve_upper(model.factor, model.work, 1)
    assign(model.slope, 1.0, row)
    moments.noise = (unexplained + 2 * noise) / (moments.count + 1)


@kernel
def draw(model: Regression, stream: random.Stream, width: float, out: Floats) -> None:
    """A slope from the posterior, widened by `width`; before any fit, a random direction."""
    random.fill_normal(stream, model.work[0])
    lapack.solve_upper(model.factor, model.work, 1)
    noise = model.moments[0].noise
    combine(out, model.slope, width * math.sqrt(noise) if noise else 1.0, model.work[0])
