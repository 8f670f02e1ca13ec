"""From what the user asked for to a learner at its first round."""

import math
from typing import TYPE_CHECKING, Any, Protocol

from scribble_dsl.arrays import Floats
from scribble_dsl.checked import whole
from scribble_dsl.errors import ModelError
from scribble_dsl.expressions.description import Description
from scribble_dsl.geometry.body import Body
from scribble_dsl.geometry.routes import Signposts
from scribble_dsl.learners import methods, routed
from scribble_dsl.learners.protocol import Options, State

if TYPE_CHECKING:
    from scribble_dsl.geometry.own import OwnBarrier


class Playable(Protocol):
    """What a learner and its store need of a `Model`."""

    names: list[str]
    description: Description
    own: "OwnBarrier | None"

    @property
    def arena(self) -> Body: ...

    @property
    def center(self) -> Floats: ...


def choose(
    model: Playable,
    method: str | None = None,
    seed: int | None = None,
    rounds: int | None = None,
    loss_bound: float | None = None,
    exploration: float | None = None,
    forget: float | None = None,
) -> tuple[str, Options]:
    """The method and its options, checked. The file's settings stand in for those not given."""
    settings = model.description.settings
    method = method or settings.method or methods.DEFAULT
    if not methods.find(method).is_tunable and (exploration not in (None, 1) or forget is not None):
        raise ValueError(f"the method `{method}` takes neither `exploration` nor `forget`")
    seed = (settings.seed or 0) if seed is None else whole(seed, "the seed", least=0)
    rounds = settings.rounds if rounds is None else whole(rounds, "the number of rounds", least=1)
    exploration = (settings.exploration or 1.0) if exploration is None else exploration
    forget = settings.forget if forget is None else forget
    if loss_bound is not None and not 0 < loss_bound < math.inf:
        raise ValueError(f"loss_bound has to be a positive number, not {loss_bound}")
    if not 0 < exploration <= 1:
        raise ValueError(f"exploration has to be above 0 and at most 1, not {exploration}")
    if forget is not None and not 1 <= forget < math.inf:
        raise ValueError(f"forget is a half-life in rounds, at least 1, not {forget}")
    return method, Options(seed, rounds, loss_bound, float(exploration), forget)


def choose_live(model: Playable, **given: Any) -> tuple[str, Options]:
    """As `choose`, for a learner that is told one number a round."""
    method, options = choose(model, **given)
    if methods.find(method).is_full_information:
        raise ValueError(f"the method `{method}` has to see whole loss vectors: use it in a run")
    if not methods.find(method).is_tunable and (options.exploration < 1 or options.forget):
        raise ValueError(f"the method `{method}` would ignore the file's `exploration` or `forget`")
    return method, options


def check_playable(model: Playable) -> None:
    model.arena.require_bounded()
    if model.arena.dimension:
        return
    if network := model.arena.network:
        nodes = Signposts.of(network).route(model.center)
        only = f"the set holds a single route ({' -> '.join(map(str, nodes))})"
    else:
        point = zip(model.names[:6], model.center, strict=False)
        shown = ", ".join(f"{name} = {value:g}" for name, value in point)
        only = f"the set is a single point ({shown})"
    raise ModelError(f"{only}, so there is nothing to learn")


def start(model: Playable, method: str, options: Options) -> State:
    check_playable(model)
    network = model.arena.network
    chosen = methods.find(method)
    state = chosen.create(model.arena, options)
    # A method that relies on a bound on the losses has to hear them as they are.
    predicts = not chosen.needs_loss_bound
    return routed.wrap(state, network, options.seed, predicts) if network else state
