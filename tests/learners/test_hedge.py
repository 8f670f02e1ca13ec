import networkx as nx
import numpy as np
import pytest

import scribble_dsl as sd
from benchmarks import workloads
from scribble_dsl.learners import hedge, loop
from scribble_dsl.learners.protocol import Evidence, Options
from tests import sets

PENTAGON = "var x, y; 0 <= x <= 3; 0 <= y <= 1; x + y <= 3.5"


def test_it_is_geometric_hedge_step_for_step():
    """A slow twin, in the user's own variables with a constant, follows the same plays."""
    state = hedge.create(sd.parse(PENTAGON).body, Options(rounds=300, loss_bound=5.0))
    (ask, tell), ticket, play = loop.bind(state), state.blank_ticket(), np.zeros(2)
    features, total = np.column_stack([state.vertices, np.ones(5)]), np.zeros(3)
    for _ in range(300):
        weights = np.exp(-state.eta * features @ total)
        chances = (1 - state.gamma) * weights / weights.sum() + state.gamma * state.design
        ask(play, ticket)
        assert state.chances == pytest.approx(chances)
        loss = play @ [1, -2] + 1.5
        tell(ticket, loss)
        estimate = loss * np.linalg.solve(features.T * chances @ features, [*play, 1])
        assert state.eta * np.abs(features @ estimate).max() <= 1
        total += estimate


@pytest.mark.parametrize("K", [workloads.box(4), workloads.simplex(20), workloads.grid(5)])
def test_regret_is_under_the_theorys_bound(K):
    model, rounds = sd.parse(K.kset), 50_000
    f = np.random.default_rng(0).normal(size=len(model.names))
    result = sd.run(model, np.tile(f, (rounds, 1)), "hedge")
    count, d = len(hedge.vertices(model.body)), model.dimension + 1
    bound = 2 * result.loss_bound * np.sqrt(3.1 * d * rounds * np.log(count))
    assert result.regret < bound < result.center_regret


@pytest.mark.parametrize("max_links", [None, 7])
def test_it_finds_the_best_route(max_links):
    town = nx.convert_node_labels_to_integers(nx.grid_2d_graph(3, 4))
    model = sd.paths(town, 0, 11, max_links=max_links)
    f = 1 - model.minimize(np.random.default_rng(0).uniform(1, 2, len(model.names)))
    result = sd.run(model, np.tile(f, (20_000, 1)), "hedge", keep_points=True)
    assert f @ result.recommended == 0
    assert all(model.route(x)[-1] == 11 for x in result.points[:50])


def test_outcomes_may_come_late_and_auxiliary_variables_stay_hidden():
    model = sets.model("shadow")
    learner = sd.Learner(model, "hedge", rounds=2000, loss_bound=2.0)
    for _ in range(200):
        for play in reversed([learner.ask() for _ in range(10)]):
            learner.tell(play.id, loss=-play.x[1])
    assert model.contains(play.x)
    assert learner.recommend() == pytest.approx([0, 2], abs=0.01)


def test_it_starts_from_earlier_evidence():
    state = hedge.create(sd.parse(PENTAGON).body, Options(rounds=300, loss_bound=5.0))
    state.absorb(Evidence(np.array([-1.0, 1.0]), np.eye(2), 1e4, 0.1, 1.0))
    assert state.recommend() == pytest.approx([3, 0], abs=1e-6)


def test_a_learner_needs_the_horizon_and_the_bound():
    with pytest.raises(ValueError, match="rounds= and loss_bound="):
        sd.Learner(sets.model("box"), method="hedge")
