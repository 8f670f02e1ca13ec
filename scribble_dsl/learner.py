"""A learner whose loop the caller owns."""

import os
from typing import Any

from scribble_dsl.arrays import Floats
from scribble_dsl.learners.choice import choose_live, start
from scribble_dsl.model import Model
from scribble_dsl.store import Journal, Migration, settle
from scribble_dsl.store.live import Live
from scribble_dsl.store.memory import Memory
from scribble_dsl.store.rules import Id


class Play:
    """One decision: `x`, or `values` by name. Its outcome is told under `id`."""

    __slots__ = ("_model", "_names", "id", "x")

    def __init__(self, id: Id, x: Floats, names: list[str], model: Model) -> None:
        self.id, self.x, self._names, self._model = id, x, names, model

    @property
    def route(self) -> list[Any] | None:
        """The nodes from source to target, if the model plays routes over these links."""
        model = self._model
        return model.route(self.x) if model.network and self._names == model.names else None

    @property
    def values(self) -> dict[str, float]:
        return dict(zip(self._names, self.x.tolist(), strict=True))

    def __repr__(self) -> str:
        shown = f"route={self.route}" if self.route else f"values={self.values}"
        return f"Play(id={self.id!r}, {shown})"


class Learner:
    """Any number of plays may be pending, and their outcomes may come in any order.

    With `state`, every call is on disk in that file before it returns, and a later `Learner` goes
    on from there, with the stored method and settings.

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
        state: str | os.PathLike[str] | None = None,
        exploration: float | None = None,
        forget: float | None = None,
        rounds: int | None = None,
        loss_bound: float | None = None,
    ) -> None:
        given: dict[str, Any] = {
            "method": method,
            "seed": seed,
            "exploration": exploration,
            "forget": forget,
            "rounds": rounds,
            "loss_bound": loss_bound,
        }
        self.model = model
        self._log: Memory | Journal
        if state is None:
            self.method, options = choose_live(model, **given)
            self._log = Memory(Live(start(model, self.method, options), model.names))
        else:
            self.method, options = settle(state, model, **given)
            self._log = Journal.open(state, model, self.method, options)

    def ask(self, id: Any = None) -> Play:
        """Ids count from 1, unless you give one, such as a date. A used id gives its play again."""
        return Play(*self._log.play(id), self.model)

    def tell(
        self,
        id: Any,
        loss: float | None = None,
        *,
        reward: float | None = None,
        amend: bool = False,
    ) -> None:
        """The same value a second time does nothing. Another value needs `amend`."""
        if (loss is None) == (reward is None):
            raise ValueError("give either loss= or reward=")
        if reward is None:
            self._log.tell_one(id, "loss", loss, amend)
        else:
            self._log.tell_one(id, "reward", reward, amend)

    def recommend(self) -> Floats:
        """The point to settle on if exploring had to stop now."""
        return self._log.recommend()


def migrate(
    model: Model, state: str | os.PathLike[str], dry_run: bool = False, **settings: Any
) -> Migration:
    """Moves a state to a changed set, or to other `settings`, which are named as for `Learner`.

    Variables are matched by name, and plays that are pending can still be told.
    """
    return Journal(state).migrate(model, dry_run, **settings)
