"""A learner whose loop the caller owns."""

import math
import numbers
from typing import Any

import numpy as np

from scribble_dsl.arrays import Floats
from scribble_dsl.learners import loop
from scribble_dsl.learners.choice import choose, start
from scribble_dsl.model import Model


class Play:
    """One decision: `x`, or `values` by name. Its outcome is told under `id`."""

    __slots__ = ("_names", "id", "x")

    def __init__(self, id: int, x: Floats, names: list[str]) -> None:
        self.id, self.x, self._names = id, x, names

    @property
    def values(self) -> dict[str, float]:
        return dict(zip(self._names, self.x.tolist(), strict=True))

    def __repr__(self) -> str:
        return f"Play(id={self.id!r}, values={self.values})"


class Learner:
    """Any number of plays may be pending, and their outcomes may come in any order.

    >>> from scribble_dsl import parse
    >>> learner = Learner(parse("var x[3]; x >= 0; sum(x) == 1"), seed=0)
    >>> for _ in range(1000):
    ...     play = learner.ask()
    ...     learner.tell(play.id, loss=play.x @ [3, 1, 2])
    >>> int(learner.recommend().argmax())
    1
    """

    def __init__(
        self,
        model: Model,
        method: str | None = None,
        seed: int | None = None,
        *,
        rounds: int | None = None,
        loss_bound: float | None = None,
    ) -> None:
        self.model = model
        self.method, options = choose(model, method, seed, rounds, loss_bound)
        self._state = start(model, self.method, options)
        self._pending: dict[int, Floats] = {}
        self._asked, self._ticket_size = 0, len(self._state.blank_ticket())
        self._ask, self._tell = loop.bind(self._state)

    def ask(self) -> Play:
        x, ticket = np.empty(len(self.model.names)), np.empty(self._ticket_size)
        self._ask(x, ticket)
        self._asked += 1
        self._pending[self._asked] = ticket
        return Play(self._asked, x, self.model.names)

    def tell(self, id: int, loss: float | None = None, *, reward: float | None = None) -> None:
        if (loss is None) == (reward is None):
            raise ValueError("give either loss= or reward=")
        outcome = finite(loss, "loss", id) if reward is None else -finite(reward, "reward", id)
        if id not in self._pending:
            told = isinstance(id, numbers.Integral) and 0 < id <= self._asked
            raise ValueError(
                f"play {id} was told already" if told else f"no play has the id {id!r}"
            )
        self._tell(self._pending.pop(id), outcome)

    def recommend(self) -> Floats:
        """The point to settle on if exploring had to stop now."""
        return self._state.recommend()[: len(self.model.names)].copy()


def finite(value: Any, kind: str, id: object) -> float:
    try:
        if math.isfinite(value):
            return float(value)
        shown = "NaN" if math.isnan(value) else "infinite"
    except (TypeError, OverflowError):
        shown = repr(value)
    raise ValueError(f"the {kind} of play {id} is {shown}; it has to be one finite number")
