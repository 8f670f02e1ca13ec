import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scribble_dsl.environments.declared import DeclaredEnvironment
from scribble_dsl.errors import ModelError
from scribble_dsl.frontends.kset import read

P = np.array([[1.0, 2], [3, 5], [4, 9], [8, 7]])


def environment(line, seed=0):
    return DeclaredEnvironment(read(f"var x[2]; aux u; param P = {P.tolist()}\n{line}"), seed)


def losses(source, rounds, size=None):
    blocks = list(source.blocks(rounds, size))
    assert all(part.flags.c_contiguous for block in blocks for part in block)
    return np.vstack([np.column_stack(block) for block in blocks])


@pytest.mark.parametrize(
    ("line", "twin"),
    [
        ("minimize 2 x[1] + 3", lambda t, x: 2 * x[0] + 3),
        ("minimize round", lambda t, x: t),
        ("maximize (P[round + 1] / P[round] - 1) @ x", lambda t, x: (1 - P[t] / P[t - 1]) @ x),
        ("minimize sin(round) * (round * (x[2] - 1))", lambda t, x: np.sin(t) * t * (x[1] - 1)),
        ("minimize sum(x) / round", lambda t, x: sum(x) / t),
        ("minimize [x[1], round] @ [round, x[2] + 1]", lambda t, x: t * (sum(x) + 1)),
        ("minimize x[mod(round, 2) + 1]", lambda t, x: x[t % 2]),
        (
            "minimize P[round - 1] @ x if round > 1 else x[1]",
            lambda t, x: P[t - 2] @ x if t > 1 else x[0],
        ),
    ],
)
def test_agrees_with_the_formula(line, twin):
    rows = losses(environment(line), 3)
    for x in np.random.default_rng(0).normal(size=(3, 2)):
        assert rows @ [*x, 1] == pytest.approx([twin(t, x) for t in (1, 2, 3)])


def test_draws_have_their_shape_and_law():
    rows = losses(environment("minimize normal([1, 2], [3, 4]) @ x + uniform(2, 8)"), 40_000)
    assert rows.mean(axis=0) == pytest.approx([1, 2, 5], abs=0.06)
    assert np.cov(rows.T) == pytest.approx(np.diag([9, 16, 3]), abs=0.3)
    shared = losses(environment("minimize sum(normal(0, 1) * x)"), 10)
    assert (shared[:, 0] == shared[:, 1]).all()


@given(st.integers(1, 40))
def test_only_the_seed_decides_the_draws(size):
    line = "minimize (1 + normal(0, round)) * uniform([0, 1], 2) @ x + normal(0, 1)"
    source = environment(line)
    assert (losses(source, 30, size) == losses(source, 30)).all()
    assert (losses(source, 30) != losses(environment(line, seed=1), 30)).all()


def test_a_steady_environment_reuses_its_block():
    first, second, last = environment("minimize sum(x)").blocks(10, 4)
    assert np.shares_memory(first[0], second[0])
    assert last[0].tolist() == [[1, 1], [1, 1]]


@pytest.mark.parametrize(
    ("vector", "limit"),
    [
        ("P[round]", 4),
        ("(P[round + 1] - P[round])", 3),
        ("P[5 - round]", 4),
        ("P[ceil(round / 10)]", 40),
        ("(P[round] if round <= 4 else P[round - 4])", 8),
        ("P[mod(round, 4) + 1]", None),
        ("P[mod(round, 4)]", None),
        ("round * P[1]", None),
    ],
)
def test_limit(vector, limit):
    assert environment(f"minimize {vector} @ x").limit == limit


@pytest.mark.parametrize(
    ("loss", "says"),
    [
        ("P[round] @ x", r"round 5, the index 5 is not one of 1\.\.4"),
        ("P[round / 2 + 0.5] @ x", "round 2, the index 1.5"),
        ("x[1] if P[round, 1] > 0 else 0", "round 5, the index 5"),
        ("normal(0, 3 - round) * x[1]", "round 4, the standard deviation"),
        ("uniform(round, 2) * x[1]", "round 3, in uniform"),
        ("x[1] / (round - 6)", "round 6, .*inf"),
        ("x[1] * x[2]", "linear"),
        ("round * x[1] * x[2]", "linear"),
        ("norm(x)", "linear"),
        ("round * u", "auxiliary"),
    ],
)
def test_faults_name_the_cause_and_the_line(loss, says):
    with pytest.raises(ModelError, match=says) as caught:
        losses(environment(f"minimize {loss}"), 9, size=3)
    assert caught.value.line == 2
