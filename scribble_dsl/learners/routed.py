"""Any learner, made to play routes: each is drawn so that its mean is the learner's own play.

The draw adds `costs . (route - flow)` to the loss, which is noise of mean zero. A running estimate
of the link costs takes most of it out again, and since that estimate is fixed before the loss is
seen, what the learner hears stays unbiased.
"""

from typing import Any, NamedTuple

import numpy as np

from scribble_dsl.arrays import Floats
from scribble_dsl.compiled import random
from scribble_dsl.compiled.vectors import accumulate, combine, dot
from scribble_dsl.expressions.network import Network
from scribble_dsl.geometry import routes
from scribble_dsl.learners import protocol, residuals

_COST_RATE = 0.02  # the share of each surprise that goes into the estimated costs


class Routed(NamedTuple):
    inner: Any
    arcs: routes.Arcs
    signposts: routes.Signposts
    flow: Floats  # the inner learner's play, with its auxiliary columns
    costs: Floats
    cost_rate: float
    gauge: Any  # one residuals.GAUGE
    stream: random.Stream
    usage: Floats  # how often each link was played

    @property
    def retention(self) -> float:
        return protocol.retention_of(self.inner)

    def absorb(self, evidence: protocol.Evidence) -> None:
        self.inner.absorb(evidence)

    def blank_ticket(self) -> Floats:
        """The route less the flow, then the inner learner's ticket."""
        return np.append(np.zeros_like(self.costs), self.inner.blank_ticket())

    def recommend(self) -> Floats:
        return self.arcs.likeliest(self.inner.recommend(), len(self.costs))


def wrap(inner: protocol.State, network: Network, seed: int, predicts: bool) -> Routed:
    arcs, links = routes.Arcs.of(network), len(network.links.tails)
    return Routed(
        inner,
        arcs,
        routes.Signposts.of(network),
        np.zeros(max(links, arcs.columns.max() + 1)),
        np.zeros(links),
        _COST_RATE if predicts else 0.0,
        np.zeros(1, residuals.GAUGE),
        random.seeded(seed, branch=1),
        np.zeros(links),
    )


@protocol.ask.register(Routed)
def _ask(learner: Routed, play: Floats, ticket: Floats) -> None:
    protocol.ask(learner.inner, learner.flow, ticket[len(play) :])
    routes.draw(learner.arcs, learner.flow, learner.stream, play)
    combine(ticket[: len(play)], play, -1.0, learner.flow)
    accumulate(learner.usage, 1.0, play)


@protocol.tell.register(Routed)
def _tell(learner: Routed, ticket: Floats, loss: float) -> None:
    detour, gauge = ticket[: len(learner.costs)], learner.gauge[0]
    steadied = loss - dot(learner.costs, detour)
    protocol.tell(learner.inner, ticket[len(detour) :], steadied)
    # Normalised least mean squares.
    surprise = residuals.residual(gauge, steadied) * gauge.unit
    accumulate(learner.costs, learner.cost_rate * surprise / (1 + dot(detour, detour)), detour)


@protocol.reveal.register(Routed)
def _reveal(learner: Routed, vector: Floats) -> None:
    protocol.reveal(learner.inner, vector)
