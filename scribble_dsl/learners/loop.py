"""The doors from Python into a learner: one round at a time, or a whole table of rounds."""

from typing import Any

from scribble_dsl.arrays import Floats
from scribble_dsl.compiled.jit import entry
from scribble_dsl.compiled.vectors import accumulate, dot
from scribble_dsl.learners import protocol


@entry
def ask(learner: Any, play: Floats, ticket: Floats) -> None:
    protocol.ask(learner, play, ticket)


@entry
def tell(learner: Any, ticket: Floats, loss: float) -> None:
    protocol.tell(learner, ticket, loss)


@entry
def play_rounds(
    learner: Any,
    vectors: Floats,
    constants: Floats,
    ticket: Floats,
    plays: Floats,
    losses: Floats,
    total: Floats,
) -> int:
    """Plays against the losses `vectors[t] . y + constants[t]`, adding the vectors to `total`.

    `plays` has a row for each round, or just one. Returns the number of rounds played, which
    falls short if a loss is not finite.
    """
    last = len(plays) - 1
    for t in range(len(vectors)):
        play = plays[min(t, last)]
        protocol.ask(learner, play, ticket)
        loss = dot(vectors[t], play) + constants[t]
        if loss - loss != 0:
            return t
        protocol.tell(learner, ticket, loss)
        losses[t] = loss
        accumulate(total, 1.0, vectors[t])
    return len(vectors)
