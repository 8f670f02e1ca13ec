"""A run in progress: the two kinds of player, and the record of their rounds."""

import time
from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from scribble_dsl import checked
from scribble_dsl.arrays import Floats
from scribble_dsl.errors import ModelError
from scribble_dsl.learners import loop
from scribble_dsl.learners.protocol import State
from scribble_dsl.model import Model

if TYPE_CHECKING:
    from scribble_dsl.checks.validation import Audit
    from scribble_dsl.reduction import BanditReduction

LossFunction = Callable[[int, Floats], float]
Progress = Callable[[int, int], None]

_SLICE = 0.05  # seconds in compiled code between chances to show progress or be interrupted


class Compiled:
    """A learner of the table of methods."""

    def __init__(self, state: State) -> None:
        self.state, self._ticket = state, state.blank_ticket()

    def one_round(self) -> tuple[Callable[[Floats], None], Callable[[float], None]]:
        """`ask(play)` and `tell(loss)`."""
        (ask, tell), ticket = loop.bind(self.state), self._ticket
        return lambda play: ask(play, ticket), partial(tell, ticket)

    def many_rounds(self, *record: Any) -> Callable[[Floats, Floats], bool]:
        """`loop.play_rounds`, less the look at the types, which would dwarf a single round."""
        state, rest = self.state, (self._ticket, *record)
        play = loop.play_rounds.for_types_of(state, np.zeros((0, 0)), np.zeros(0), *rest)
        return lambda vectors, constants: play(
            state, np.ascontiguousarray(vectors), np.ascontiguousarray(constants), *rest
        )


class Composed:
    """A reduction, with the same two doors. Its parts may be anyone's, so each play is checked."""

    def __init__(self, reduction: "BanditReduction", model: Model) -> None:
        self.state, self._model, self._asked = reduction, model, 0

    def one_round(self) -> tuple[Callable[[Floats], None], Callable[[float], None]]:
        return self._ask, self.state.tell

    def many_rounds(self, *record: Any) -> Callable[[Floats, Floats], bool]:
        plays, losses, total, done = record

        def play_rounds(vectors: Floats, constants: Floats) -> bool:
            for vector, constant in zip(vectors, constants, strict=False):
                play = plays[min(done[0], len(plays) - 1)]
                self._ask(play)
                losses[done[0]] = loss = loop.linear_loss(vector, play) + constant
                self.state.tell(loss)
                total[:] += np.append(vector, constant)
                done[0] += 1
            return True

        return play_rounds

    def _ask(self, play: Floats) -> None:
        self._asked += 1
        what = f"the sampler's play of round {self._asked}"
        play[:] = checked.vector(self.state.ask(), len(play), what)
        if violations := self._model.violations(play):
            raise ModelError(f"{what} is outside the set: {violations[0]}")


class Record:
    """A run in progress. It is whole after every round, so it may be cut short at any time."""

    def __init__(
        self,
        player: Compiled | Composed,
        rounds: int,
        size: int,
        keep_points: bool,
        progress: Progress | None,
        audit: "Audit | None",
    ) -> None:
        self._audit, self._due = audit, list(audit.due) if audit else []
        self._player = player
        self._progress = progress or (lambda done, rounds: None)
        self.done, self.total = np.zeros(1, dtype=np.int64), np.zeros(size + 1)
        try:
            self.losses = np.empty(rounds)
            self.plays = np.empty((rounds if keep_points else 1, size))
        except MemoryError as error:
            raise ModelError(f"{rounds:,} rounds do not fit in memory: {error}") from None

    def play_vectors(self, blocks: Iterable[tuple[Floats, Floats]]) -> None:
        height = 64
        play_rounds = self._player.many_rounds(self.plays, self.losses, self.total, self.done)
        for vectors, constants in blocks:
            while len(vectors):
                began = time.perf_counter()
                count = min(height, self._due[0] - self.done[0]) if self._due else height
                if not play_rounds(vectors[:count], constants):
                    raise ModelError(f"the loss of round {self.done[0] + 1} is too large to hold")
                full = count == height < len(vectors)
                vectors, constants = vectors[count:], constants[count:]
                if full and time.perf_counter() - began < _SLICE / 4:
                    height *= 4
                self._pause(int(self.done[0]))

    def play_function(self, function: LossFunction) -> None:
        ask, tell = self._player.one_round()
        for t in range(len(self.losses)):
            play = self.plays[min(t, len(self.plays) - 1)]
            ask(play)
            self.losses[t] = loss = function(t + 1, play.copy())
            tell(loss)
            self.done[0] = t + 1
            self._pause(t + 1)

    def _pause(self, done: int) -> None:
        if self._audit and self._due[:1] == [done]:
            play = self.plays[min(done, len(self.plays)) - 1]
            learner: Any = self._player.state
            self._audit.observe(self._due.pop(0), learner, play)
        self._progress(done, len(self.losses))
