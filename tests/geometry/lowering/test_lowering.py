"""The shape of the lowered set, quadratics written out, and what is refused as not convex."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import scribble_dsl as sd
from scribble_dsl.frontends.kset import read
from scribble_dsl.geometry.lowering import lower


@pytest.mark.parametrize(
    ("text", "added", "families"),
    [
        ("max(abs(x)) <= t", 0, []),
        ("abs(x[1]) + abs(x[2]) <= t", 0, []),
        ("x >= 0; norm(x, 1) <= t", 0, []),
        ("exp(x) <= 2; log(x) >= -1; x^4 <= 3; sqrt(x) >= 0.1", 0, []),
        ("diag(x) >> 0", 0, []),
        ("norm(x, 1) <= t", 2, []),
        ("norm(x)^2 + x[1] * x[2] <= t", 0, ["quadratic"]),
        ("sum(entr(x)) + 2 log(t) >= kl_div(x[1], t)", 0, ["entropy"]),
        ("norm(x) <= t^0.3", 0, ["power"]),
        ("lambda_max([[x[1], x[2]], [x[2], x[3]]]) <= t", 0, ["semidefinite"]),
        ("norm(x) <= t + x", 1, ["quadratic"]),
    ],
)
def test_added_variables_and_cones(text, added, families):
    conic = lower(read("var x[3], t; " + text))
    assert len(conic.names) - 4 == added
    assert [block.family.name for block in conic.blocks] == families


@pytest.mark.parametrize("text", ["norm(x, 1) <= 1", "norm(x, inf) <= sum(x)"])
def test_long_vectors_stay_sparse(text):
    assert len(lower(read("var x[10_000]; " + text)).slacks.symbols) <= 100_000


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.integers(0, 10_000), st.integers(1, 3))
def test_a_written_out_quadratic_keeps_its_value(seed, rank):
    random = np.random.default_rng(seed)
    root, (slope, point) = random.normal(size=(rank, 3)), random.normal(size=(2, 3))
    text = "var x[3]; param Q; param c; x' @ Q @ x + c @ x <= 1"
    (block,) = lower(read(text, params={"Q": root.T @ root, "c": slope})).blocks
    top, head, *tail = block.entries.matrix(3) @ point + block.entries.offset
    expected = 1 - np.sum((root @ point) ** 2) - slope @ point
    assert top - np.dot(tail, tail) / head == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize(
    "text",
    [
        "abs(x) >= 1", "log(x) <= 1", "x * y <= 1", "x^2 - y^2 <= 1", "exp(x) == 1",
        "sqrt(abs(x)) >= 1", "abs(abs(x) - 1) <= 1", "entr(abs(x)) >= 0", "min(x, y) <= 1",
        "abs(x) * abs(y) <= 1", "abs(x) - abs(y) <= 1", "log(x) + exp(y) <= 1", "1 / x >= y",
        "[[x^2, 0], [0, y]] >> 0", "x >= 0; abs(x) >= 1",
    ],
)  # fmt: skip
def test_not_convex(text):
    with pytest.raises(sd.ModelError, match="not convex") as caught:
        sd.parse("var x, y\n" + text)
    assert caught.value.line == 2


@pytest.mark.parametrize("text", ["exp(x) <= 0", "x^4 <= -1", "1 / x <= 0", "huber(x) <= -1"])
def test_a_side_out_of_reach_is_an_empty_set(text):
    with pytest.raises(sd.EmptySet):
        _ = sd.parse("var x in [-1, 1]; " + text).center
