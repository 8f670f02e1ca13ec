import numpy as np
import pytest

from scribble_dsl import ModelError
from scribble_dsl.environments import declared
from scribble_dsl.frontends import kset

P = np.random.default_rng(0).uniform(1, 2, size=(40, 2))


def environment(line, seed=0):
    description = kset.read(f"param P\nvar x[2]; aux u\n{line}", params={"P": P})
    return declared.DeclaredEnvironment(description.graph, description.objective, seed)


def table(line, rounds, seed=0):
    return np.vstack([np.column_stack(block) for block in environment(line, seed).blocks(rounds)])


@pytest.mark.parametrize(
    ("line", "twin"),
    [
        ("minimize 2 x[1] - x[2] + 3", lambda t: [2, -1, 3]),
        ("maximize (P[round + 1] / P[round] - 1) @ x", lambda t: [*(1 - P[t] / P[t - 1]), 0]),
        (
            "minimize sin(round) * (x[1] + 1) + x[2] / round",
            lambda t: [np.sin(t), 1 / t, np.sin(t)],
        ),
        ("minimize x[1] if round <= 5 else 2 x[2]", lambda t: [1, 0, 0] if t <= 5 else [0, 2, 0]),
        ("minimize P[round - 1] @ x if round > 1 else 0", lambda t: [*(P[t - 2] * (t > 1)), 0]),
        ("minimize x[mod(round, 2) + 1]", lambda t: [t % 2 == 0, t % 2 == 1, 0]),
    ],
)
def test_each_round_matches_a_plain_twin(line, twin, monkeypatch):
    monkeypatch.setattr(declared, "_BLOCK", 1)
    np.testing.assert_allclose(table(line, 39), [twin(t) for t in range(1, 40)], atol=1e-14)


def test_draws_are_shaped_like_their_arguments_and_repeat_with_the_seed(monkeypatch):
    line = "minimize normal([1, 2], 0.5) @ x + uniform(-1, 3)"
    draws = table(line, 20_000)
    np.testing.assert_allclose(draws.mean(axis=0), [1, 2, 1], atol=0.03)
    np.testing.assert_allclose(np.cov(draws.T), np.diag([0.25, 0.25, 4 / 3]), atol=0.03)
    monkeypatch.setattr(declared, "_BLOCK", 1)
    np.testing.assert_array_equal(table(line, 100), draws[:100])
    assert not np.allclose(table(line, 100, seed=1), draws[:100])


@pytest.mark.parametrize(
    ("line", "limit"),
    [
        ("minimize P[round + 1] @ x", 39),
        ("minimize P[ceil(round / 7)] @ x", 280),
        ("minimize P[mod(round, 40) + 1] @ x", None),
        ("minimize P[round] @ x if round <= 40 else x[1]", None),
    ],
)
def test_the_data_sets_the_horizon(line, limit):
    assert environment(line).limit == limit


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("minimize x[1] * x[2]", "linear"),
        ("minimize norm(x)", "linear"),
        ("minimize u", "never played"),
        ("minimize x[1] / (round - 3)", "round 3.*infinite"),
        ("minimize P[round - 1] @ x", "round 1, the index 0"),
        ("minimize normal(0, 2 - round) * x[1]", "round 3.*negative"),
    ],
)
def test_a_bad_line_is_named(line, says):
    with pytest.raises(ModelError, match=says) as caught:
        table(line, 10)
    assert caught.value.line == 3
