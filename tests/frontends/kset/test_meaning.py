"""What accepted texts mean."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from scribble_dsl.expressions.dependencies import applications
from scribble_dsl.expressions.description import Relation, Settings
from scribble_dsl.expressions.signals import is_source
from scribble_dsl.frontends.files import read_model_file
from scribble_dsl.frontends.kset import parse_value, read
from tests.frontends.kset.reading import contains, evaluate, names, value_at

VALUES = {
    "2^3^2": 512, "-2^2": -4, "2**-1": 0.5, "2²": 4, "2⁻¹": 0.5, "7 - 2 - 1": 4, "8 / 4 / 2": 1,
    "2E+1": 20, "1e−3": 0.001, "5%": 0.05, "5 %": 0.05, "1_000.5": 1000.5, ".25": 0.25, "3.": 3,
    "6 ÷ 2 × 3 − 1": 8, "2(1 + 2)^2": 18, "2pi": 2 * np.pi, "LN(exp(2))": 2, "49 / 49": 1,
    "sum(1..4)": 10, "sum(i * j for i in 1..3 for j in 1..i if j < i)": 11, "len({a, b})": 2,
    "sum(i for i in 2..1)": 0, "max(i^2 for i in -3..2)": 9, "[1,2,300]": [1, 2, 300],
    "[1, 2] · [3, 4]": 11, "2 · [3, 4]": [6, 8], "[[1, 2], [3, 4]]'[1]": [1, 3],
    "[[1, 2], [3, 4]][:, 2]": [2, 4], "[5, 6, 7][[3, 1]]": [7, 5], "[5, 6, 7][2..3]": [6, 7],
    "sum([[1, 2], [3, 4]], axis=1)": [3, 7], "norm([3, -4], inf)": 4, "norm([3, -4], p=1)": 7,
    "1 if 1 < 1 else 2": 2, "1 if 1 <= 1 < 2 else 1/0": 1, "(1 > 2 or not 2 > 3)": 1,
    "[i for i in 1..5 if i not in {2, 3} and mod(i, 5) != 0]": [1, 4], "(0 > 1 and 1/0 > 1)": 0,
}  # fmt: skip


@pytest.mark.parametrize("text", VALUES)
def test_constants(text):
    np.testing.assert_allclose(parse_value(text), VALUES[text], strict=False)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2x[1]^2 - -x[2]", 2 + 2),
        ("x[1]*x[2] + x[3]²", 2 + 9),
        ("x' @ [[1, 2, 0], [0, 1, 0], [0, 0, 1]] @ x", 18),
        ("x[2..3] - x[1..2]", [1, 1]),
        ("sum(i * x[i] for i in 1..3) / 2", 7),
        ("x * [[1], [2], [3]]", [1, 4, 9]),
        ("norm([x[1] + 2, x[3] + 1])", 5),
        ("x[1] +\n  x[2] * (1\n + 1)", 5),
    ],
)
def test_expressions_of_variables(text, expected):
    np.testing.assert_allclose(evaluate(f"var x[3]\n{text}", [1, 2, 3]), expected)


@given(arrays(float, (3, 4), elements=st.floats(-1e6, 1e6, allow_subnormal=False)), st.booleans())
def test_a_printed_polytope_reads_back_exactly(table, mirrored):
    sides = [
        (" + ".join(f"{a!r}*x[{j}]" for j, a in enumerate(row[:3], 1)), repr(row[3]))
        for row in table.tolist()
    ]
    lines = [f"{b} >= {a}" if mirrored else f"{a} <= {b}" for a, b in sides]
    constraints = read("\n".join(["var x[3]", *lines])).constraints
    for row, constraint in zip(table, constraints, strict=True):
        assert constraint.expression.matrix(3).toarray().tolist() == [(-row[:3]).tolist()]
        assert constraint.expression.offset == row[3]


def test_names_follow_declaration_order():
    description = read('set C = {a, "b c"}; var t, s[C]; aux u[2]; var X[2, 0..1]')
    assert names(description) == ["t", "s[a]", "s[b c]", "X[1,0]", "X[1,1]", "X[2,0]", "X[2,1]"]
    assert description.graph.variables(played=False)[0] == ["u[1]", "u[2]"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("y + 2x <= e; E >= 0", ["y", "x", "e", "E"]),
        ("var t, E, I, S, N, lambda, gamma", ["t", "E", "I", "S", "N", "lambda", "gamma"]),
        ("var seed, rounds, max\nseed + 2 rounds <= max; rounds >= 0", ["seed", "rounds", "max"]),
        ("var symmetric, not, or; 2 or <= not", ["symmetric", "not", "or"]),
        ("var बजट, 预算, x₁; बजट + 预算 <= x₁", ["बजट", "预算", "x₁"]),
        ("var caf\u00e9; cafe\u0301 <= 1", ["café"]),
        ("method: x <= 1\ns.t. inner >= format", ["x", "inner", "format"]),
    ],
)
def test_ordinary_names(text, expected):
    assert names(read(text)) == expected


@pytest.mark.parametrize(
    ("text", "inside", "outside"),
    [
        ("var x, y >= 0, z <= 1", [0, 0, -5], [-1, 0, 0]),
        ("var x >= 0, <= 1", [1], [1.1]),
        ("x, y in [0, inf]", [0, 1e9], [0, -1]),
        ("0 < x < y = 2", [0, 2], [3, 2]),
        ("var x[2] in [[0, 1], 2]", [0, 1], [0, 0]),
        ("var x[0..2]; x[t] <= t\n  for t in 0..2", [0, 1, 2], [1, 1, 1]),
        ("var X[2, 2] symmetric", [1, 2, 2, 3], [1, 2, 3, 3]),
        ("var X[2, 2] symmetric; eye(2) ⪯ X", [2, 1, 1, 2], [2, 1.1, 1.1, 2]),
        ("set C = {a, b}; var x[C]; x[c] <= (1 if c == a else 2) for c in C", [1, 2], [2, 1]),
        ("set C = {a, b, c}; set D = {c, a}; var x[C]; x[D] <= [1, 2]", [2, 9, 1], [1, 0, 2]),
        ("param n = 2; var x[3]; x[i] <= 0 for i in {1, n}", [0, 0, 1], [0, 1, 0]),
    ],
)
def test_constraints(text, inside, outside):
    description = read(text)
    assert contains(description, inside)
    assert not contains(description, outside)


def test_origins():
    text = "set C = {a, b}\nvar x[C] >= 0\ncaps:  x[c] <= 1 for c in C # why\nsum(x) = 1"
    constraints = read(text).constraints
    assert [str(constraint.origin) for constraint in constraints] == [
        "x >= 0 (line 2)",
        "caps[a]: x[c] <= 1 for c in C (line 3)",
        "caps[b]: x[c] <= 1 for c in C (line 3)",
        "sum(x) = 1 (line 4)",
    ]
    assert constraints[0].expression.shape == (2,)
    assert constraints[-1].relation is Relation.ZERO


def test_environment_and_settings():
    description = read("var x[2]\nMaximise [1, 2] @ x + 3\nrounds 1e3; method Paper; seed = 7")
    objective = description.objective
    assert objective.maximize
    assert value_at(description.graph, objective.expression, [1, 1]) == 6
    assert description.settings == Settings(1000, "paper", 7)


@pytest.mark.parametrize(
    "loss",
    ["sin(round) * x[1]", "x[1] if round < 5 else x[2]", "uniform([0, 0], 1) @ x", "x[1] / round"],
)
def test_losses_that_change(loss):
    description = read(f"var x[2]; let loss = {loss}; minimize loss")
    assert any(map(is_source, applications(description.graph, [description.objective.expression])))


def test_a_file_as_windows_saves_it(tmp_path):
    path = tmp_path / "saved.kset"
    path.write_bytes("\ufeffVAR x, y\r\nSubject To\r\n\tx <= 1;\u00a0y in [0,2]".encode())
    assert contains(read_model_file(path), [1, 2])
    assert not contains(read_model_file(path), [1, 3])


def test_long_sums_and_files():
    terms = " + ".join(f"x[{1 + i % 7}]" for i in range(20_000))
    assert evaluate(f"var x[7]; {terms}", np.ones(7)) == 20_000
    assert len(read("".join(f"x <= {i}\n" for i in range(5000))).constraints) == 5000
