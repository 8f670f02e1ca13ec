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
    exploration: float = 1.0  # the share of each exploring step that is taken
    forget: float | None = None  # a half-life, in outcomes

    def horizon_and_bound(self, method: str) -> tuple[int, float]:
        if self.rounds is None or self.loss_bound is None:
            raise ValueError(
                f"the method `{method}` sets its rate from the horizon and a bound on the size "
                "of a loss: give rounds= and loss_bound=, or use `scribble`, which needs neither"
            )
        return self.rounds, self.loss_bound

    @property
    def retention(self) -> float:
        """The weight that all that was learnt keeps, with each new outcome."""
        return 0.5 ** (1 / self.forget) if self.forget else 1.0


@dataclass(frozen=True)
class Evidence:
    """A regression on the plays of earlier sets, in this set's played variables."""

    slope: Floats
    moves: Floats  # the plays, one a row, less their mean and weighted by age
    rounds: float  # the sum of those weights' squares
    noise: float  # the standard deviation of the residuals
    spread: float  # and that of the losses


class State(Protocol):
    """What Python asks of a learner."""

    def blank_ticket(self) -> Floats: ...

    def absorb(self, evidence: Evidence) -> None:
        """Before its first outcome."""

    def recommend(self) -> Floats:
        """The point to settle on: the played variables, and perhaps auxiliary ones after them."""


def retention_of(learner: State) -> float:
    """A learner that forgets has a `retention`."""
    return getattr(learner, "retention", 1.0)


@generic
def ask(learner: Any, play: Floats, ticket: Floats) -> None:
    """Writes the next play, and on its ticket all that `tell` will need to know of it."""


@generic
def tell(learner: Any, ticket: Floats, loss: float) -> None:
    """Learns from one play's loss. Tickets may come back late, and in any order."""


@generic
def reveal(learner: Any, vector: Floats) -> None:
    """Shows the round's loss vector, after `tell`. A bandit learner does not look."""
