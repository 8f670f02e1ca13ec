from itertools import pairwise

import networkx as nx
import numpy as np
import pytest

import scribble_dsl as sd
from scribble_dsl.learners import choice, loop


def town():
    """A grid of two-way streets, with nodes numbered 0 to 11."""
    return nx.convert_node_labels_to_integers(nx.grid_2d_graph(3, 4))


def costs_for(model, rounds):
    rng = np.random.default_rng(0)
    return rng.uniform(1, 3, len(model.names)) * rng.normal(1, 0.1, (rounds, len(model.names)))


@pytest.mark.parametrize("max_links", [None, 7])
def test_the_mean_of_the_routes_is_the_learners_point(max_links):
    model = sd.paths(town(), 0, 11, max_links=max_links)
    state = choice.start(model, *choice.choose(model))
    (ask, tell), ticket = loop.bind(state), state.blank_ticket()
    plays = np.zeros((20_000, len(model.names)))
    for f in costs_for(model, 300):
        ask(plays[0], ticket)
        tell(ticket, f @ plays[0])
    for play in plays:
        ask(play, ticket)
    error = np.abs(plays.mean(axis=0) - state.inner.at.point[: len(model.names)])
    assert (error <= 4.5 * plays.std(axis=0) / np.sqrt(len(plays)) + 1e-3).all()
    assert np.abs(plays.mean(axis=0) - model.center).max() > 0.1


@pytest.mark.parametrize("method", ["scribble", "newton", "center"])
@pytest.mark.parametrize("max_links", [None, 7])
def test_every_play_is_a_route(method, max_links):
    model = sd.paths(town(), 0, 11, max_links=max_links)
    learner = sd.Learner(model, method, rounds=200, loss_bound=30.0)
    for f in costs_for(model, 200):
        play = learner.ask()
        assert (play.route[0], play.route[-1]) == (0, 11)
        assert len(play.route) <= 8 if max_links else nx.is_simple_path(town(), play.route)
        taken = [model.names.index(f"x[{a}->{b}]") for a, b in pairwise(play.route)]
        np.testing.assert_array_equal(np.bincount(taken, minlength=len(play.x)), play.x)
        learner.tell(play.id, loss=f @ play.x)


def test_regret_is_against_the_whole_graph():
    model = sd.paths(town(), 0, 11)
    snake = [0, 4, 8, 9, 5, 1, 2, 6, 10, 11]
    costs = np.full(len(model.names), 10.0)
    costs[[model.names.index(f"x[{a}->{b}]") for a, b in pairwise(snake)]] = 0.1
    result = sd.run(model, np.tile(costs, (20_000, 1)))
    assert model.route(result.best) == snake
    assert result.regret == pytest.approx(result.losses.sum() - 20_000 * 0.9)
    assert result.kept_regret < 0.5 * result.regret
    assert costs @ result.recommended == pytest.approx(costs @ model.minimize(costs))
    assert result.usage @ costs == pytest.approx(result.losses.sum())


def test_a_state_file_knows_its_routes(tmp_path):
    model = sd.paths(town(), 0, 11)
    first = sd.Learner(model, state=tmp_path / "routes.db").ask("monday")
    again = sd.Learner(model, state=tmp_path / "routes.db")
    again.tell("monday", loss=3.0)
    assert again.ask("monday").route == first.route
    assert model.route(again.recommend())[-1] == 11


def test_a_mixture_is_not_a_route():
    model = sd.paths(town(), 0, 11)
    with pytest.raises(ValueError, match="not one route"):
        model.route(model.center)


def test_a_single_route_has_nothing_to_learn():
    with pytest.raises(sd.ModelError, match=r"single route \(0 -> 1 -> 2\)"):
        sd.Learner(sd.paths(nx.path_graph(3), 0, 2))
