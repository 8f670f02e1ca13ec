"""Playing a whole run against an environment."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from scribble_dsl import checked, result
from scribble_dsl.environments.adversary import Adversary, Duel
from scribble_dsl.environments.declared import DeclaredEnvironment
from scribble_dsl.environments.sources import Oblivious, TableEnvironment
from scribble_dsl.errors import ModelError
from scribble_dsl.learners import choice, methods
from scribble_dsl.learners.protocol import Options
from scribble_dsl.model import Model
from scribble_dsl.record import Compiled, Composed, LossFunction, Progress, Record
from scribble_dsl.result import Hindsight, Result

if TYPE_CHECKING:
    from scribble_dsl.reduction import BanditReduction

Environment = Oblivious | LossFunction

MOST_ROUNDS = 2_000_000_000  # their losses alone fill 16 GB


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a run. `result` holds the rounds that were played."""

    def __init__(self, result: Result) -> None:
        super().__init__(f"stopped after {result.rounds} rounds")
        self.result = result


def run(
    model: Model,
    losses: Any = None,
    method: "str | BanditReduction | None" = None,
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
    reduction: Any = method if hasattr(method, "ask") else None
    name: Any = "center" if reduction else method
    name, options = choice.choose(model, name, seed, rounds, loss_bound, exploration, forget)
    model.body.require_bounded()
    environment = environment_of(model, losses, rewards, options.seed)
    limit = None if callable(environment) else environment.limit
    # A file's `rounds` goes with its own environment; a table that is given is played whole.
    is_whole = limit and not rounds and (losses is not None or rewards is not None)
    rounds = horizon_of(None if is_whole else options.rounds, limit)
    options = _suited(model, name, replace(options, rounds=rounds), environment, rounds)
    player: Compiled | Composed
    if reduction:
        name, player = "reduction", Composed(reduction, model)
    else:
        player = Compiled(choice.start(model, name, options))
    audit = None
    if validate:
        from scribble_dsl.checks.validation import Audit

        audit = Audit(model.description, model.arena, rounds)
    keeps = keep_points or isinstance(environment, Duel)
    record = Record(player, rounds, len(model.names), keeps, progress, audit)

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
        return lambda round, x: checked.outcome(losses(round, x), "loss", round)
    if callable(rewards):
        return lambda round, x: -checked.outcome(rewards(round, x), "reward", round)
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
