"""What a run leaves behind."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from scribble_dsl import checked
from scribble_dsl.arrays import Floats, Integers
from scribble_dsl.environments.bound import estimate_loss_bound
from scribble_dsl.environments.sources import Oblivious
from scribble_dsl.geometry.routes import cheapest_anywhere
from scribble_dsl.learners import choice, loop, methods, paper
from scribble_dsl.learners.protocol import Options, State
from scribble_dsl.learners.routed import Routed
from scribble_dsl.model import Model

if TYPE_CHECKING:
    from scribble_dsl.checks.validation import Validation
    from scribble_dsl.reduction import BanditReduction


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
    _state: "State | BanditReduction" = field(repr=False)
    _hindsight: Hindsight | None = field(repr=False)
    validation: "Validation | None" = field(default=None, repr=False)  # if it was asked for

    @property
    def rounds(self) -> int:
        return len(self.losses)

    @cached_property
    def recommended(self) -> Floats:
        """The point that the learner would settle on."""
        return self._state.recommend()[: len(self.model.names)].copy()

    @cached_property
    def best(self) -> Floats | None:
        """The best fixed point in hindsight: for routes, the whole graph's best route."""
        if self._best_anywhere is None or self._best_kept is None or not self._hindsight:
            return self._best_kept
        return min(self._best_kept, self._best_anywhere, key=self._hindsight.vector.__matmul__)

    @property
    def is_whole_graph(self) -> bool:
        """Whether `best` could be sought in the whole graph: not with a cycle of negative cost."""
        return self._best_anywhere is not None

    @cached_property
    def kept_regret(self) -> float | None:
        """Against the best point of K itself, which for routes may not be the whole graph's."""
        return self._regret_against(self._best_kept)

    @property
    def usage(self) -> Floats | None:
        """How often each link was played, if the plays are routes."""
        return self._state.usage.copy() if isinstance(self._state, Routed) else None

    @cached_property
    def regret(self) -> float | None:
        """The total loss, less that of `best`."""
        return self._regret_against(self.best)

    @cached_property
    def center_regret(self) -> float | None:
        """The regret of staying at x1."""
        if not self._hindsight or self.best is None:
            return None
        return float(self._hindsight.vector @ (self.model.center - self.best))

    def regret_curve(self, points: int = 200) -> tuple[Integers, Floats, Floats]:
        """Up to `points` evenly spaced rounds, and by each the regret so far and that of x1.

        Both are against the final `best`, so they end at `regret` and `center_regret`.
        """
        if not self._hindsight or self.best is None:
            raise ValueError("a function hides the loss vectors, so the regret is not known")
        rounds = spaced_rounds(self.rounds, checked.whole(points, "the number of points", least=1))
        curves, so_far, done = np.empty((2, len(rounds))), np.zeros((2, 1)), 0
        for vectors, constants in self._hindsight.environment.blocks(self.rounds):
            end = done + len(vectors)
            played = self.losses[done:end] - vectors @ self.best - constants
            stayed = vectors @ (self.model.center - self.best)
            so_far = so_far[:, -1:] + np.cumsum([played, stayed], axis=1)
            due = (done < rounds) & (rounds <= end)
            curves[:, due], done = so_far[:, rounds[due] - done - 1], end
        return rounds, curves[0], curves[1]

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

    def plays(self, height: int) -> Iterator[Floats]:
        """The plays, a block of rounds at a time. Unless they were kept, the run is made again
        from its seed, `height` rounds to a block, for as long as its losses come out the same."""
        if self.points is not None:
            yield self.points
        elif self._hindsight and self.method in methods.METHODS:
            state = choice.start(self.model, self.method, self._options)
            size, done = len(self.model.names), 0
            for vectors, constants in self._hindsight.environment.blocks(self.rounds):
                for first in range(0, len(vectors), height):
                    block = [part[first : first + height].copy() for part in (vectors, constants)]
                    plays, losses = np.empty_like(block[0]), np.empty_like(block[1])
                    record = plays, losses, np.zeros(size + 1), np.zeros(1, dtype=np.int64)
                    loop.play_rounds(state, *block, state.blank_ticket(), *record)
                    if not np.array_equal(losses, self.losses[done : done + len(losses)]):
                        return
                    done += len(losses)
                    yield plays

    @cached_property
    def _best_kept(self) -> Floats | None:
        return self.model.minimize(self._hindsight.vector) if self._hindsight else None

    @cached_property
    def _best_anywhere(self) -> Floats | None:
        if not self._hindsight or not self.model.network:
            return None
        return cheapest_anywhere(self.model.network, self._hindsight.vector)

    def _regret_against(self, point: Floats | None) -> float | None:
        if not self._hindsight or point is None:
            return None
        return float(self.losses.sum() - self._hindsight.vector @ point - self._hindsight.constant)


def spaced_rounds(last: int, most: int) -> Integers:
    """Up to `most` evenly spaced rounds, which end with the last."""
    count = min(last, most)
    return np.arange(1, count + 1) * last // max(count, 1)


def loss_bound(model: Model, environment: Oblivious, rounds: int) -> float:
    widths = np.asarray(model.body.scales[: len(model.names)])
    return estimate_loss_bound(environment, rounds, model.center, widths, model.minimize)
