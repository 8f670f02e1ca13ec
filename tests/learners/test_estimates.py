import numpy as np
import pytest

from scribble_dsl.geometry.dense_chart import DenseChart
from scribble_dsl.learners import loop, methods
from scribble_dsl.learners.protocol import Options
from tests import sets


@pytest.mark.parametrize("method", ["paper", "scribble"])
@pytest.mark.parametrize("name", sets.TEXTS)
def test_plays_and_estimates_are_unbiased(name, method):
    assert_unbiased(sets.model(name), method)


def assert_unbiased(model, method):
    """Off centre, plays average to x, and loss times ticket to the loss vector."""
    draws = 20_000
    f = np.random.default_rng(1).normal(size=len(model.names))
    state = methods.find(method).create(model.body, Options(0, 300, 10.0))
    (ask, tell), play, ticket = loop.bind(state), np.zeros(len(f)), state.blank_ticket()
    for _ in range(300):
        ask(play, ticket)
        tell(ticket, -f @ play)
    for _ in range(100):  # until x has taken in all that it was told
        ask(play, ticket)

    size, plays, estimates = len(state.estimates), [], []
    for _ in range(draws):
        ask(play, ticket)
        plays.append(play.copy())
        weight = ticket[-1] if method == "scribble" else 1.0
        estimates.append((f @ play + 0.5) * weight * ticket[:size])

    chart = model.body.dense_chart if method == "paper" else model.body.fastest_chart
    moves = chart.tangents(3)
    steps = np.linalg.pinv(chart.basis) @ moves if isinstance(chart, DenseChart) else moves
    along = np.array(estimates) @ steps
    for samples, mean in [(plays, state.at.point[: len(f)]), (along, f @ moves[: len(f)])]:
        error = np.abs(np.mean(samples, axis=0) - mean)
        assert (error <= 4.5 * np.std(samples, axis=0) / np.sqrt(draws) + 1e-9).all()
