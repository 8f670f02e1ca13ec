"""The learner that stays at x1: the baseline that any other has to beat."""

from typing import NamedTuple

from scribble_dsl.arrays import Floats
from scribble_dsl.compiled.vectors import assign
from scribble_dsl.geometry.body import Body
from scribble_dsl.learners import protocol


class Center(NamedTuple):
    point: Floats

    def absorb(self, evidence: protocol.Evidence) -> None:
        """It learns nothing."""

    def blank_ticket(self) -> Floats:
        return self.point[:0].copy()

    def recommend(self) -> Floats:
        return self.point


def create(body: Body, options: protocol.Options) -> Center:
    return Center(body.center.copy())


@protocol.ask.register(Center)
def _ask(learner: Center, play: Floats, ticket: Floats) -> None:
    assign(play, 1.0, learner.point)


@protocol.tell.register(Center)
def _tell(learner: Center, ticket: Floats, loss: float) -> None:
    pass
