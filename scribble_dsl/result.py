"""What a run leaves behind."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from scribble_dsl.arrays import Floats
from scribble_dsl.checks.validation import Validation
from scribble_dsl.environments.bound import estimate_loss_bound
from scribble_dsl.environments.sources import Oblivious
from scribble_dsl.learners import paper
from scribble_dsl.learners.protocol import Options, State
from scribble_dsl.model import Model


@dataclass(frozen=True)
class Hindsight:
    """All the rounds' losses as one: `vector . x + constant`."""

    environment: Oblivious
    vector: Floats
    constant: float


@dataclass(frozen=True, eq=False)
class Result:
    """Rewards appear as negative losses. Whatever needs the loss vectors is None where a function
    hid them, and is worked out when it is first read."""

    model: Model
    method: str
    losses: Floats  # one a round
    points: Floats | None  # the plays, one a row, if they were kept
    _options: Options = field(repr=False)
    _state: State = field(repr=False)
    _hindsight: Hindsight | None = field(repr=False)
    validation: Validation | None = field(default=None, repr=False)  # if it was asked for

    @property
    def rounds(self) -> int:
        return len(self.losses)

    @cached_property
    def recommended(self) -> Floats:
        """The point that the learner would settle on."""
        return self._state.recommend()[: len(self.model.names)].copy()

    @cached_property
    def best(self) -> Floats | None:
        """The best fixed point in hindsight."""
        return self.model.minimize(self._hindsight.vector) if self._hindsight else None

    @cached_property
    def regret(self) -> float | None:
        """The total loss, less that of `best`."""
        if not self._hindsight or self.best is None:
            return None
        least = self._hindsight.vector @ self.best + self._hindsight.constant
        return float(self.losses.sum() - least)

    @cached_property
    def center_regret(self) -> float | None:
        """The regret of staying at x1."""
        if not self._hindsight or self.best is None:
            return None
        return float(self._hindsight.vector @ (self.model.center - self.best))

    @cached_property
    def loss_bound(self) -> float | None:
        """L: as it was given, or else estimated from the loss vectors."""
        if self._options.loss_bound or not self._hindsight:
            return self._options.loss_bound
        return loss_bound(self.model, self._hindsight.environment, self.rounds)

    @cached_property
    def bound(self) -> float | None:
        """Theorem 5.3's bound on the expected regret of `paper` over these rounds.

        None where its conditions fail: the horizon is too short or was not reached, or a loss
        exceeded L.
        """
        per_unit = paper.regret_bound(self.model.arena, self.rounds)
        if per_unit is None or self.rounds != self._options.rounds or self.loss_bound is None:
            return None
        largest = max(self.losses.max(), -self.losses.min())
        return per_unit * self.loss_bound if largest <= self.loss_bound * (1 + 1e-6) else None


def loss_bound(model: Model, environment: Oblivious, rounds: int) -> float:
    widths = np.asarray(model.body.scales[: len(model.names)])
    return estimate_loss_bound(environment, rounds, model.center, widths, model.minimize)
