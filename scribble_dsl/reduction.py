"""Lemma 5.1: a full-information learner, a sampler and a guesser make a bandit learner."""

import math
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax

from scribble_dsl import checked
from scribble_dsl.arrays import Floats
from scribble_dsl.geometry import projection
from scribble_dsl.learners import choice, leaders, loop, paper
from scribble_dsl.learners.protocol import Options
from scribble_dsl.model import Model

_ACCURACY = 1e-11  # of a projection


class FullInformation(Protocol):
    def predict(self) -> Floats:
        """x_t."""

    def update(self, vector: Floats) -> None:
        """Learns from a whole loss vector."""


Sampler = Callable[[Floats], Floats]  # from x, a point y of K whose mean is x
Guesser = Callable[[float, Floats, Floats], Floats]  # from f . y, x and y, a vector whose mean is f
Follow = Callable[[Floats], Floats]  # from one more loss vector, the next point


class BanditReduction:
    """Plays near the learner's point, and hands the learner a guess of the loss vector.

    >>> from scribble_dsl import parse
    >>> model = parse("var x; -1 <= x <= 1")
    >>> bandit = BanditReduction(FTRL(model, 0.1), DikinSampler(model), DikinGuesser(model))
    >>> for _ in range(100):
    ...     bandit.tell(0.5 * bandit.ask()[0])
    >>> bool(bandit.recommend()[0] < -0.3)
    True
    """

    def __init__(self, learner: FullInformation, sampler: Sampler, guesser: Guesser) -> None:
        self.learner, self.sampler, self.guesser = learner, sampler, guesser
        self._pending: tuple[Floats, Floats] | None = None
        self._told = 0

    def ask(self) -> Floats:
        """y_t: the same until its loss is told."""
        if self._pending is None:
            x = self.learner.predict()
            self._pending = x, self.sampler(x)
        return np.array(self._pending[1])

    def tell(self, loss: float) -> None:
        if self._pending is None:
            raise ValueError("no play is waiting for its loss: call `ask` first")
        x, y = self._pending
        self.learner.update(self.guesser(checked.outcome(loss, "loss", self._told + 1), x, y))
        self._pending, self._told = None, self._told + 1

    def recommend(self) -> Floats:
        return np.array(self.learner.predict(), dtype=float)


class FTRL:
    """x_(t+1) = argmin of eta * (f_1 + ... + f_t) . x + R(x), at a fixed rate.

    R is the model's "barrier", the "squared_norm" |x - x1|^2 / 2, or on a simplex the "entropy".
    """

    def __init__(self, model: Model, eta: float, regulariser: str = "barrier") -> None:
        if not 0 < eta < math.inf:
            raise ValueError(f"eta has to be a positive number, not {eta}")
        if regulariser not in _REGULARISERS:
            known = ", ".join(_REGULARISERS)
            raise ValueError(f"unknown regulariser {regulariser!r}: choose from {known}")
        choice.check_playable(model)
        self._model, self._follow = model, _REGULARISERS[regulariser](model, float(eta))
        self._point = self._follow(np.zeros(len(model.names)))

    def predict(self) -> Floats:
        return self._point

    def update(self, vector: Floats) -> None:
        given = checked.vector(vector, len(self._model.names), "a loss vector")
        self._point = self._follow(vector if isinstance(vector, _Charted) else given)


def _barrier(model: Model, eta: float) -> Follow:
    state = _algorithm_1(model, seed=0)._replace(eta=eta)
    at, (_, step_9) = state.at, loop.bind(state)

    def follow(vector: Floats) -> Floats:
        exact = _Charted.read(vector, model)
        step_9(at.pull(vector) if exact is None else exact, 1.0)
        geometry = at.z.copy(), at.image.copy(), at.by_slack.copy(), at.frame.factor.copy()
        return _Charted.of(at.point[: len(model.names)], model, geometry)

    return follow


def _squared_norm(model: Model, eta: float) -> Follow:
    norm = leaders.ogd(model.arena, Options()).regulariser
    target = model.center

    def follow(vector: Floats) -> Floats:
        target[:] -= eta * (norm.axes @ vector) @ norm.axes
        nearest = np.empty_like(target)
        projection.find_nearest(norm.projector, target, _ACCURACY, nearest)
        return nearest

    return follow


def _entropy(model: Model, eta: float) -> Follow:
    corners = leaders.eg(model.arena, Options()).regulariser.vertices[:, : len(model.names)]
    totals = np.zeros(len(corners))

    def follow(vector: Floats) -> Floats:
        totals[:] += corners @ vector
        return softmax(-eta * totals) @ corners

    return follow


_REGULARISERS = {"barrier": _barrier, "squared_norm": _squared_norm, "entropy": _entropy}


class DikinSampler:
    """Steps 4 to 6 of Algorithm 1: an end of a random axis of the Dikin ellipsoid at x."""

    def __init__(self, model: Model, seed: int = 0) -> None:
        choice.check_playable(model)
        self._model, self._state = model, _algorithm_1(model, seed)
        self._ask, _ = loop.bind(self._state)

    def __call__(self, x: Floats) -> Floats:
        model, at = self._model, self._state.at
        if exact := _Charted.read(x, model):
            at.z[:], at.image[:], at.by_slack[:], at.frame.factor[:] = exact
        elif model.contains(x) and model.barrier.value(x) < math.inf:
            # x is the point at which R(y) - gradient(x) . y is least.
            paper.settle(at, -at.pull(model.barrier.gradient(x)))
        else:
            raise ValueError(f"there is a Dikin ellipsoid only strictly inside the set, not at {x}")
        y, ticket = np.empty(len(model.names)), self._state.blank_ticket()
        self._ask(y, ticket)
        return _Charted.of(y, model, ticket)


class DikinGuesser:
    """Step 8: n (f . y) epsilon lambda_i^(1/2) e_i, which is n (f . y) Hessian(x) (y - x)."""

    def __init__(self, model: Model) -> None:
        self._model = model

    def __call__(self, loss: float, x: Floats, y: Floats) -> Floats:
        model = self._model
        guess = model.dimension * loss * model.barrier.hessian(x) @ np.subtract(y, x)
        ticket = _Charted.read(y, model)
        return guess if ticket is None else _Charted.of(guess, model, loss * ticket)


def _algorithm_1(model: Model, seed: int) -> paper.Paper:
    """The state of `paper` at x1, for its geometry and its random stream."""
    return paper.create(model.arena, Options(checked.whole(seed, "the seed", least=0), 1, 1.0))


class _Charted(np.ndarray):
    """A read-only vector that remembers how the kernels hold it. Arithmetic on it forgets that.

    Where eigenvalues repeat, the last bit decides the eigenvectors, so the ready parts can repeat
    `paper` only if nothing is rounded on the way from one to the next.
    """

    _model: Model | None = None
    _exact: Any = None

    @classmethod
    def of(cls, vector: Floats, model: Model, exact: Any) -> Floats:
        charted = np.array(vector).view(cls)
        charted._model, charted._exact, charted.flags.writeable = model, exact, False
        return charted

    @classmethod
    def read(cls, vector: ArrayLike, model: Model) -> Any:
        return vector._exact if isinstance(vector, cls) and vector._model is model else None
