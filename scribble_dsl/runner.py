"""Playing a whole run against an environment."""

import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from scribble_dsl import result
from scribble_dsl.arrays import Floats
from scribble_dsl.checks.validation import Audit
from scribble_dsl.environments.adversary import Adversary, Duel, finite_vector
from scribble_dsl.environments.declared import DeclaredEnvironment
from scribble_dsl.environments.sources import Oblivious, TableEnvironment
from scribble_dsl.errors import ModelError
from scribble_dsl.learners import choice, loop, methods
from scribble_dsl.learners.protocol import Options, State
from scribble_dsl.model import Model
from scribble_dsl.reduction import BanditReduction
from scribble_dsl.result import Hindsight, Result
from scribble_dsl.store.rules import finite

LossFunction = Callable[[int, Floats], float]
Environment = Oblivious | LossFunction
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
    method: str | BanditReduction | None = None,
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

    Either is a table with one row a round (an array, a DataFrame or a CSV file's path), an
    `Adversary`, or a function `(round, x) -> float`, whose rounds count from 1. `method` is a name,
    or a `BanditReduction`, which learns in place. `progress(done, rounds)` is called
    several times a second. `validate` holds a few rounds against cvxpy, in `result.validation`.
    """
    # A reduction brings its own settings, so like `center` it takes none.
    name = "center" if isinstance(method, BanditReduction) else method
    name, options = choice.choose(model, name, seed, rounds, loss_bound, exploration, forget)
    model.center  # noqa: B018 (an unbounded set is the first thing to say)
    environment = environment_of(model, losses, rewards, options.seed)
    limit = None if callable(environment) else environment.limit
    # A file's `rounds` goes with its own environment; a table that is given is played whole.
    is_whole = limit and not rounds and (losses is not None or rewards is not None)
    rounds = horizon_of(None if is_whole else options.rounds, limit)
    options = _suited(model, name, replace(options, rounds=rounds), environment, rounds)
    player: _Compiled | _Composed
    if isinstance(method, BanditReduction):
        name, player = "reduction", _Composed(method, model)
    else:
        player = _Compiled(choice.start(model, name, options))
    audit = Audit(model.description, model.arena, rounds) if validate else None
    keeps = keep_points or isinstance(environment, Duel)
    record = _Record(player, rounds, len(model.names), keeps, progress, audit)

    def outcome() -> Result:
        done, vector, constant = int(record.done[0]), record.total[:-1], record.total[-1]
        hindsight = None if callable(environment) else Hindsight(environment, vector, constant)
        points = record.plays[:done] if keep_points else None
        report = audit.report(vector if hindsight else None, model.minimize) if audit else None
        played = record.losses[:done]
        return Result(model, name, played, points, options, player.state, hindsight, report)

    try:
        if callable(environment):
            record.play_function(environment)
        elif isinstance(environment, Duel):
            record.play_vectors(environment.choose(record.plays))
        else:
            record.play_vectors(environment.blocks(rounds))
    except KeyboardInterrupt:
        raise Interrupted(outcome()) from None
    return outcome()


def _suited(
    model: Model, name: str, options: Options, environment: Environment, rounds: int
) -> Options:
    """The options, with L worked out if the method needs it. Raises if it cannot play here."""
    method = methods.find(name)
    if method.is_full_information and callable(environment):
        raise ValueError(
            f"the method `{name}` has to see each round's loss vector, which a function hides: "
            "give a table or an Adversary, or use a bandit method such as `scribble`"
        )
    if options.loss_bound or not method.needs_loss_bound:
        return options
    if callable(environment) or isinstance(environment, Duel):
        raise ValueError(
            f"the method `{name}` needs a bound on the size of a loss, which cannot be worked out "
            "for a function or an adversary: give loss_bound=, or use `scribble`, which needs none"
        )
    return replace(options, loss_bound=result.loss_bound(model, environment, rounds) or 1.0)


def environment_of(model: Model, losses: Any, rewards: Any, seed: int) -> Environment:
    if losses is not None and rewards is not None:
        raise ValueError("give losses or rewards, not both")
    if isinstance(losses, Adversary):
        return Duel(losses)
    if isinstance(rewards, Adversary):
        return Duel(rewards, sign=-1.0)
    if callable(losses):
        return lambda round, x: finite(losses(round, x), "loss", round)
    if callable(rewards):
        return lambda round, x: -finite(rewards(round, x), "reward", round)
    if losses is not None:
        return TableEnvironment(losses, model.names)
    if rewards is not None:
        return TableEnvironment(rewards, model.names, sign=-1.0)
    return DeclaredEnvironment(model.description, seed)


def horizon_of(rounds: int | None, limit: int | None) -> int:
    rounds = rounds or limit
    if rounds is None:
        fix = "Give `--rounds` (in Python, `rounds=`), or add a line such as `rounds 5000`."
        raise ModelError("the number of rounds is not set", fix=fix)
    if limit is not None and rounds > limit:
        raise ModelError(f"{rounds:,} rounds were asked for, but there is data for {limit:,}")
    if rounds > MOST_ROUNDS:
        raise ModelError(f"a run may have at most {MOST_ROUNDS:,} rounds, not {rounds:,}")
    return rounds


class _Compiled:
    """A learner of the table of methods."""

    def __init__(self, state: State) -> None:
        self.state, self._ticket = state, state.blank_ticket()

    def one_round(self) -> tuple[Callable[[Floats], None], Callable[[float], None]]:
        """`ask(play)` and `tell(loss)`."""
        (ask, tell), ticket = loop.bind(self.state), self._ticket
        return lambda play: ask(play, ticket), partial(tell, ticket)

    def many_rounds(self, *record: Any) -> Callable[[Floats, Floats], bool]:
        """`loop.play_rounds`, less numba's look at the types, which would dwarf a single round."""
        state, rest = self.state, (self._ticket, *record)
        play = loop.play_rounds.for_types_of(state, np.zeros((0, 0)), np.zeros(0), *rest)
        return lambda vectors, constants: play(
            state, np.ascontiguousarray(vectors), np.ascontiguousarray(constants), *rest
        )


class _Composed:
    """A reduction, with the same two doors. Its parts may be anyone's, so each play is checked."""

    def __init__(self, reduction: BanditReduction, model: Model) -> None:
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
        play[:] = finite_vector(self.state.ask(), len(play), what)
        if violations := self._model.violations(play):
            raise ModelError(f"{what} is outside the set: {violations[0]}")


class _Record:
    """A run in progress. It is whole after every round, so it may be cut short at any time."""

    def __init__(
        self,
        player: _Compiled | _Composed,
        rounds: int,
        size: int,
        keep_points: bool,
        progress: Progress | None,
        audit: Audit | None,
    ) -> None:
        self._audit, self._due = audit, list(audit.due) if audit else []
        self._player = player
        self._progress = progress or (lambda done, rounds: None)
        self.done, self.total = np.zeros(1, dtype=np.int64), np.zeros(size + 1)
        try:
            self.losses, self.plays = (
                np.empty(rounds),
                np.empty((rounds if keep_points else 1, size)),
            )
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
