"""What every learner does. Each is a NamedTuple of arrays that registers its own versions."""

from dataclasses import dataclass
from typing import Any, Protocol

from scribble_dsl.arrays import Floats
from scribble_dsl.compiled.jit import generic


@dataclass(frozen=True)
class Options:
    seed: int = 0
    rounds: int | None = None  # T
    loss_bound: float | None = None  # L


class State(Protocol):
    """What Python asks of a learner."""

    def blank_ticket(self) -> Floats: ...

    def recommend(self) -> Floats:
        """The point to settle on: the played variables, and perhaps auxiliary ones after them."""


@generic
def ask(learner: Any, play: Floats, ticket: Floats) -> None:
    """Writes the next play, and on its ticket all that `tell` will need to know of it."""


@generic
def tell(learner: Any, ticket: Floats, loss: float) -> None:
    """Learns from one play's loss. Tickets may come back late, and in any order."""
