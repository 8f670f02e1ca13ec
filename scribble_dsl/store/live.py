"""A learner's state at work, which can go back to its first round and learn a log again."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from scribble_dsl.arrays import Floats
from scribble_dsl.learners import history, loop
from scribble_dsl.learners.protocol import State
from scribble_dsl.learners.routed import Routed
from scribble_dsl.store import snapshot


class Live:
    """Every change is made in place, so `ask` and `tell` stay bound to the state."""

    def __init__(self, pristine: State, names: list[str]) -> None:
        self._state, self.names = pristine, names
        self._arrays = snapshot.arrays_of(pristine)
        self._pristine = {number: array.copy() for number, array in self._arrays.items()}
        self._sizes = len(names), len(pristine.blank_ticket())
        self._ask, self.tell = loop.bind(pristine)

    def ask(self) -> tuple[Floats, Floats]:
        """A play and its ticket."""
        x, ticket = np.empty(self._sizes[0]), np.zeros(self._sizes[1])
        self._ask(x, ticket)
        return x, ticket

    def recommend(self) -> Floats:
        return self._state.recommend()[: len(self.names)].copy()

    def route(self, x: Floats) -> list[Any] | None:
        """A play's nodes, if the plays are routes."""
        return self._state.signposts.route(x) if isinstance(self._state, Routed) else None

    def changes(self) -> bytes:
        """The arrays that differ from the first round's. Those that describe the set never do."""
        return snapshot.pack(
            {
                number: array
                for number, array in self._arrays.items()
                if array.tobytes() != self._pristine[number].tobytes()
            }
        )

    def restore(self, changes: bytes | None) -> None:
        changed = {} if changes is None else snapshot.unpack(changes)
        for number, array in self._arrays.items():
            array[...] = changed.get(number, self._pristine[number])

    def rebuild(
        self, earlier: Sequence[history.Epoch], told: Iterable[tuple[Floats, float]], asked: int
    ) -> None:
        """Starts again, from earlier epochs and from this one's tickets and losses."""
        self.restore(None)
        history.absorb(self._state, self.names, earlier)
        for ticket, loss in told:
            self.tell(ticket, loss)
        # A draw that came twice would tie a play to an earlier one, and bias the estimates.
        for name, stream in snapshot.fields(self._state):
            if name == "stream" and asked:
                seeds = np.random.SeedSequence(stream.tolist(), spawn_key=(asked,))
                stream[:] = seeds.generate_state(len(stream), np.uint64)
