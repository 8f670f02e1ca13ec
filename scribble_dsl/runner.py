"""Playing a whole run against an environment."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from scribble_dsl import result
from scribble_dsl.arrays import Floats
from scribble_dsl.checks.validation import Audit
from scribble_dsl.environments.declared import DeclaredEnvironment
from scribble_dsl.environments.sources import Oblivious, TableEnvironment
from scribble_dsl.errors import ModelError
from scribble_dsl.learners import choice, loop, methods
from scribble_dsl.learners.protocol import State
from scribble_dsl.model import Model
from scribble_dsl.result import Hindsight, Result
from scribble_dsl.store.rules import finite

LossFunction = Callable[[int, Floats], float]
Progress = Callable[[int, int], None]

MOST_ROUNDS = 2_000_000_000  # their losses alone fill 16 GB
_SLICE = 0.05  # seconds in compiled code between chances to show progress or be interrupted


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a run. `result` holds the rounds that were played."""

    def __init__(self, result: Result) -> None:
        super().__init__(f"stopped after {result.rounds} rounds")
        self.result = result


def run(
    model: Model,
    losses: Any = None,
    method: str | None = None,
    seed: int | None = None,
    *,
    rewards: Any = None,
    rounds: int | None = None,
    keep_points: bool = False,
    loss_bound: float | None = None,
    exploration: float | None = None,
    forget: float | None = None,
    validate: bool = False,
    progress: Progress | None = None,
) -> Result:
    """Plays against `losses` or `rewards`, or else against the model's own environment.

    Either is a table with one row a round (an array, a DataFrame or a CSV file's path), or a
    function `(round, x) -> float`, whose rounds count from 1. `progress(done, rounds)` is called
    several times a second. `validate` holds a few rounds against cvxpy, in `result.validation`.
    """
    method, options = choice.choose(model, method, seed, rounds, loss_bound, exploration, forget)
    model.center  # noqa: B018 (an unbounded set is the first thing to say)
    environment = _environment(model, losses, rewards, options.seed)
    if callable(environment):
        rounds = _horizon(options.rounds, limit=None)
    else:
        # A file's `rounds` goes with its own environment; a table that is given is played whole.
        own = losses is None and rewards is None
        rounds = _horizon(options.rounds if own or rounds else None, environment.limit)
        if loss_bound is None and methods.find(method).needs_loss_bound:
            loss_bound = result.loss_bound(model, environment, rounds) or 1.0
    options = replace(options, rounds=rounds, loss_bound=loss_bound)
    state = choice.start(model, method, options)
    audit = Audit(model.description, model.arena, rounds) if validate else None
    record = _Record(state, rounds, len(model.names), keep_points, progress, audit)

    def outcome() -> Result:
        done, vector, constant = int(record.done[0]), record.total[:-1], record.total[-1]
        hindsight = None if callable(environment) else Hindsight(environment, vector, constant)
        points = record.plays[:done] if keep_points else None
        report = audit.report(vector if hindsight else None, model.minimize) if audit else None
        played = record.losses[:done]
        return Result(model, method, played, points, options, state, hindsight, report)

    try:
        if callable(environment):
            record.play_function(environment)
        else:
            record.play_vectors(environment)
    except KeyboardInterrupt:
        raise Interrupted(outcome()) from None
    return outcome()


def _environment(model: Model, losses: Any, rewards: Any, seed: int) -> Oblivious | LossFunction:
    if losses is not None and rewards is not None:
        raise ValueError("give losses or rewards, not both")
    if callable(losses):
        return lambda round, x: finite(losses(round, x), "loss", round)
    if callable(rewards):
        return lambda round, x: -finite(rewards(round, x), "reward", round)
    if losses is not None:
        return TableEnvironment(losses, model.names)
    if rewards is not None:
        return TableEnvironment(rewards, model.names, sign=-1.0)
    return DeclaredEnvironment(model.description, seed)


def _horizon(rounds: int | None, limit: int | None) -> int:
    rounds = rounds or limit
    if rounds is None:
        fix = "Give `--rounds` (in Python, `rounds=`), or add a line such as `rounds 5000`."
        raise ModelError("the number of rounds is not set", fix=fix)
    if limit is not None and rounds > limit:
        raise ModelError(f"{rounds:,} rounds were asked for, but there is data for {limit:,}")
    if rounds > MOST_ROUNDS:
        raise ModelError(f"a run may have at most {MOST_ROUNDS:,} rounds, not {rounds:,}")
    return rounds


class _Record:
    """A run in progress. It is whole after every round, so it may be cut short at any time."""

    def __init__(
        self,
        state: State,
        rounds: int,
        size: int,
        keep_points: bool,
        progress: Progress | None,
        audit: Audit | None,
    ) -> None:
        self._audit, self._due = audit, list(audit.due) if audit else []
        self._state, self._ticket = state, state.blank_ticket()
        self._progress = progress or (lambda done, rounds: None)
        self.done, self.total = np.zeros(1, dtype=np.int64), np.zeros(size + 1)
        try:
            self.losses, self.plays = (
                np.empty(rounds),
                np.empty((rounds if keep_points else 1, size)),
            )
        except MemoryError as error:
            raise ModelError(f"{rounds:,} rounds do not fit in memory: {error}") from None

    def play_vectors(self, environment: Oblivious) -> None:
        rounds, height = len(self.losses), 64
        record = self._ticket, self.plays, self.losses, self.total, self.done
        for vectors, constants in environment.blocks(rounds):
            while len(vectors):
                began = time.perf_counter()
                count = min(height, self._due[0] - self.done[0]) if self._due else height
                if not loop.play_rounds(self._state, vectors[:count], constants, *record):
                    raise ModelError(f"the loss of round {self.done[0] + 1} is too large to hold")
                full = count == height < len(vectors)
                vectors, constants = vectors[count:], constants[count:]
                if full and time.perf_counter() - began < _SLICE / 4:
                    height *= 4
                self._pause(int(self.done[0]))

    def play_function(self, function: LossFunction) -> None:
        ask, tell = loop.bind(self._state)
        for t in range(len(self.losses)):
            play = self.plays[min(t, len(self.plays) - 1)]
            ask(play, self._ticket)
            self.losses[t] = loss = function(t + 1, play.copy())
            tell(self._ticket, loss)
            self.done[0] = t + 1
            self._pause(t + 1)

    def _pause(self, done: int) -> None:
        if self._audit and self._due[:1] == [done]:
            play = self.plays[min(done, len(self.plays)) - 1]
            self._audit.observe(self._due.pop(0), self._state, play)
        self._progress(done, len(self.losses))
