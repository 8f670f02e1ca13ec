"""Lemma 5.1: a full-information learner, a sampler and a guesser make a bandit learner."""

import math
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from scribble_dsl.arrays import Floats
from scribble_dsl.geometry import newton
from scribble_dsl.learners import choice, loop, paper
from scribble_dsl.learners.protocol import Options
from scribble_dsl.model import Model
from scribble_dsl.store.rules import finite


class FullInformation(Protocol):
    def predict(self) -> Floats:
        """x_t."""

    def update(self, vector: Floats) -> None:
        """Learns from a whole loss vector."""


Sampler = Callable[[Floats], Floats]  # from x, a point y of K whose mean is x
Guesser = Callable[[float, Floats, Floats], Floats]  # from f . y, x and y, a vector whose mean is f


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
        self.learner.update(self.guesser(finite(loss, "loss", self._told + 1), x, y))
        self._pending, self._told = None, self._told + 1

    def recommend(self) -> Floats:
        return np.array(self.learner.predict(), dtype=float)


class FTRL:
    """x_(t+1) = argmin of eta * (f_1 + ... + f_t) . x + R(x), with the model's barrier for R."""

    def __init__(self, model: Model, eta: float) -> None:
        if not 0 < eta < math.inf:
            raise ValueError(f"eta has to be a positive number, not {eta}")
        self._model, self._eta = model, eta
        self._at = _algorithm_1(model, seed=0).at
        self._total = np.zeros_like(self._at.z)

    def predict(self) -> Floats:
        at = self._at
        point = at.point[: len(self._model.names)]
        return _Charted.of(point, self._model, (at.z.copy(), at.image.copy()))

    def update(self, vector: ArrayLike) -> None:
        checked = self._model.vector(vector)
        if not np.isfinite(checked).all():
            raise ValueError(f"a loss vector has to be finite, not {checked}")
        exact = _Charted.read(vector, self._model)
        self._total += self._at.pull(checked) if exact is None else exact
        paper.settle(self._at, self._eta * self._total)


class DikinSampler:
    """Steps 4 to 6 of Algorithm 1: an end of a random axis of the Dikin ellipsoid at x."""

    def __init__(self, model: Model, seed: int = 0) -> None:
        self._model, self._state = model, _algorithm_1(model, seed)
        self._ask, _ = loop.bind(self._state)

    def __call__(self, x: Floats) -> Floats:
        model, at = self._model, self._state.at
        if exact := _Charted.read(x, model):
            at.z[:], at.image[:] = exact
            newton.minimize(at, np.zeros_like(at.z), 0.0, 0)  # no step, only a new factor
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
    choice.check_playable(model)
    return paper.create(model.arena, Options(choice.whole(seed, "the seed", least=0), 1, 1.0))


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
