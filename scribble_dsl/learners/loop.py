"""The doors from Python into a learner: one round at a time, or a whole table of rounds."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from scribble_dsl.arrays import Floats, Integers
from scribble_dsl.compiled.jit import entry
from scribble_dsl.compiled.vectors import accumulate, dot
from scribble_dsl.learners import protocol


def bind(learner: Any) -> tuple[Callable[[Floats, Floats], None], Callable[[Floats, float], None]]:
    """`ask(play, ticket)` and `tell(ticket, loss)`, for contiguous float arrays only.

    They skip the look at the arguments' types, which for a learner takes longer than a round.
    """
    vector = np.zeros(0)
    return (
        partial(_ask.for_types_of(learner, vector, vector), learner),
        partial(_tell.for_types_of(learner, vector, 0.0), learner),
    )


@entry
def _ask(learner: Any, play: Floats, ticket: Floats) -> None:
    protocol.ask(learner, play, ticket)


@entry
def _tell(learner: Any, ticket: Floats, loss: float) -> None:
    protocol.tell(learner, ticket, loss)


@entry
def linear_loss(vector: Floats, play: Floats) -> float:
    """Rounded as in `play_rounds`, which NumPy's product is not."""
    return dot(vector, play)


@entry
def play_rounds(
    learner: Any,
    vectors: Floats,
    constants: Floats,
    ticket: Floats,
    plays: Floats,
    losses: Floats,
    total: Floats,
    done: Integers,
) -> bool:
    """Plays against the losses `vectors[t] . y + constants[t]`; False if one is not finite.

    `done` counts the whole run's rounds, and `total` sums their vectors, then their constants.
    `plays` has a row for each of those rounds, or just one.
    """
    for t in range(len(vectors)):
        play = plays[min(done[0], len(plays) - 1)]
        protocol.ask(learner, play, ticket)
        loss = dot(vectors[t], play) + constants[t]
        if not math.isfinite(loss):
            return False
        protocol.tell(learner, ticket, loss)
        protocol.reveal(learner, vectors[t])
        losses[done[0]] = loss
        accumulate(total[:-1], 1.0, vectors[t])
        total[-1] += constants[t]
        done[0] += 1
    return True
