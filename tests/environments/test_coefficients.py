import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scribble_dsl.environments.declared import DeclaredEnvironment
from scribble_dsl.frontends import kset
from tests.evaluation import evaluate

SIGNALS = st.sampled_from(["2.5", "0", "sin(round)", "(1 + round / 3)", "cos(round) * round"])
CONDITIONS = st.sampled_from(["round > 2", "mod(round, 2) == 0", "sin(round) < 0"])
LEAVES = st.sampled_from(
    ["x[1]", "(x[2] - 3 y)", "sum(x)", "(y + 1)", "[1, round, 3] @ x", "round"]
)
LOSSES = st.recursive(
    LEAVES,
    lambda inner: st.one_of(
        st.builds("({} + {})".format, inner, inner),
        st.builds("({} * ({}))".format, SIGNALS, inner),
        st.builds("(({}) * {})".format, inner, SIGNALS),
        st.builds("({} if {} else {})".format, inner, CONDITIONS, inner),
        st.builds("(log(round - 2) * ({}) if round > 2 else {})".format, inner, inner),
    ),
    max_leaves=8,
)


@settings(max_examples=150)
@given(LOSSES)
def test_the_vector_and_the_constant_give_the_loss_as_written(loss):
    description, rounds = kset.read(f"var x[3], y; minimize y + {loss}"), 7
    size = description.graph.size
    ((vectors, constants),) = DeclaredEnvironment(description).blocks(rounds)
    points = np.random.default_rng(0).normal(size=(rounds, 4))
    written = description.graph, description.objective.expression
    expected = evaluate(*written, points, np.arange(1, rounds + 1))
    np.testing.assert_allclose((vectors * points).sum(axis=1) + constants, expected, atol=1e-8)
    assert description.graph.size == size


@pytest.mark.parametrize(
    ("loss", "expected"),
    [
        ("(x[1] if log(round - 2) >= 0 else 0) if round > 2 else x[2]", [[0, 1], [0, 1], [1, 0]]),
        ("(x if sqrt(round * [1, -1]) > 1 else 0)[1]", [[0, 0], [1, 0], [1, 0]]),
        ("(sqrt(round^2 * [1, -1]) * x * round)[1]", [[1, 0], [4, 0], [9, 0]]),
    ],
)
def test_what_the_loss_does_not_read_may_be_undefined(loss, expected):
    ((vectors, _),) = DeclaredEnvironment(kset.read(f"var x[2]; minimize {loss}")).blocks(3)
    np.testing.assert_allclose(vectors, expected)
