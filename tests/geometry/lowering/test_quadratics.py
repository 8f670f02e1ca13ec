"""The lowered set against the user's constraints, written again in cvxpy or NumPy."""

import cvxpy as cp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from scribble_dsl.errors import ModelError
from scribble_dsl.frontends.kset import read
from scribble_dsl.geometry.lowering import lower
from scribble_dsl.geometry.lowering.cholesky import square_root


def lowered(text):
    return lower(read(text))


def at(expression, x):
    return expression.matrix(x.shape[0]) @ x + expression.offset


def gap(block, x):
    top, head, *tail = at(block.entries, np.array(x, dtype=float))
    return top - np.sum(np.square(tail)) / head


def support(conic, direction):
    z = cp.Variable(len(conic.names))
    constraints = [at(conic.rows.expression, z) >= 0] if len(conic.rows) else []
    for block in conic.blocks:
        entries = at(block.entries, z)
        constraints.append(cp.quad_over_lin(entries[2:], entries[1]) <= entries[0])
    return cp.Problem(cp.Maximize(direction @ z[: conic.played]), constraints).solve(cp.CLARABEL)


def test_linear_rows_keep_their_origins_and_played_columns_come_first():
    conic = lowered("aux u\nvar x[2]\nx <= u\nsum(x) == 3")
    assert (conic.names, conic.played) == (["x[1]", "x[2]", "u"], 2)
    assert at(conic.rows.expression, np.array([1, 2, 10])).tolist() == [9, 8]
    assert [conic.origins[i].span.line for i in conic.rows.origins] == [3, 3]
    assert [conic.origins[i].span.line for i in conic.equalities.origins] == [4]


NORM, STACK = cp.norm, cp.hstack
SETS = [
    ("norm(x - 1) <= 2", 0, lambda x: NORM(x - 1) <= 2),
    ("3 norm(x) <= 1 + x[1]", 0, lambda x: 3 * NORM(x) <= 1 + x[0]),
    ("norm(x)^2 <= 2", 0, lambda x: NORM(x) ** 2 <= 2),
    ("(2 norm(x))^2 - 3 x[1]^2 <= 1", 0, lambda x: x[0] ** 2 + 4 * cp.sum_squares(x[1:]) <= 1),
    ("x^2 <= [1, 4, 9]", 0, lambda x: x**2 <= [1, 4, 9]),
    ("x * (1 - x) >= 0.1", 0, lambda x: x - x**2 >= 0.1),
    ("sum(x^2) <= 2 x[1]", 0, lambda x: cp.sum_squares(x) <= 2 * x[0]),
    ("quad_over_lin(x, 2 - x[1]) <= 1", 0, lambda x: cp.quad_over_lin(x, 2 - x[0]) <= 1),
    ("quad_over_lin(x, 2 - norm(x)) <= 1", 1, lambda x: cp.quad_over_lin(x, 2 - NORM(x)) <= 1),
    ("norm(x) + 2 norm(x - 1) <= 5", 1, lambda x: NORM(x) + 2 * NORM(x - 1) <= 5),
    ("norm(x) + x[1]^2 <= 2", 1, lambda x: NORM(x) + x[0] ** 2 <= 2),
    ("(norm(x) + 1)^2 <= 4", 1, lambda x: NORM(x) <= 1),
    ("(-norm(x) - 1)^2 <= 4", 1, lambda x: NORM(x) <= 1),
    ("(x[1]^2)^2 + x[2]^2 + x[3]^2 <= 2", 1, lambda x: x[0] ** 4 + cp.sum_squares(x[1:]) <= 2),
    ("norm([norm(x), x[1]]) <= 1", 1, lambda x: NORM(STACK([x, x[:1]])) <= 1),
    ("let r = norm(x); norm([r, -2r]) <= 1", 1, lambda x: 5**0.5 * NORM(x) <= 1),
]


@pytest.mark.parametrize(("text", "epigraphs", "twin"), SETS, ids=[row[0] for row in SETS])
def test_the_set_is_the_one_that_cvxpy_describes(text, epigraphs, twin):
    conic, x = lowered(f"var x[3]; {text}"), cp.Variable(3)
    assert len(conic.names) == 3 + epigraphs
    for direction in np.random.default_rng(0).normal(size=(3, 3)):
        expected = cp.Problem(cp.Maximize(direction @ x), [twin(x)]).solve(cp.CLARABEL)
        assert support(conic, direction) == pytest.approx(expected, abs=1e-5)


@given(st.integers(0, 10**6), st.integers(1, 4))
def test_a_form_of_any_rank_and_units_keeps_its_slack(seed, rank):
    random = np.random.default_rng(seed)
    units = 10.0 ** random.integers(-6, 7, 4)
    factor, slope = random.normal(size=(rank, 4)) / units, random.normal(size=4) / units
    form = factor.T @ factor
    text = f"var x[4]; x' @ {form.tolist()} @ x + {slope.tolist()} @ x <= 1"
    (block,) = lowered(text).blocks
    x = random.normal(size=4) * units
    assert block.entries.size == 2 + rank
    assert gap(block, x) == pytest.approx(1 - x @ form @ x - slope @ x, abs=1e-7)


@pytest.mark.parametrize("cross", [0, 1])
def test_a_far_centre_loses_no_digits(cross):
    (block,) = lowered(f"(x - 1e8)^2 + {cross} * (x - 1e8) * y + y^2 <= 1").blocks
    assert gap(block, [1e8 + 0.5, 0.5]) == pytest.approx(0.5 - cross / 4, abs=1e-7)
    assert block.entries[0].is_constant


def test_the_square_is_completed_unless_that_loses_digits():
    (block,) = lowered("x^2 + y^2 <= 2x + 4y").blocks
    assert block.entries[0].is_constant
    assert block.entries.offset[0] == pytest.approx(5)
    (block,) = lowered("1e-14 x^2 + x <= 1").blocks
    assert gap(block, [0.999]) == pytest.approx(0.001, rel=1e-9)


def test_products_that_cancel_leave_a_row():
    conic = lowered("x*y - y*x + x <= 1")
    assert not conic.blocks
    assert at(conic.rows.expression, np.array([0.25, 7])).tolist() == [0.75]


def test_a_long_tail_is_compressed():
    data = np.random.default_rng(0).normal(size=(60, 3))
    (block,) = lowered(f"var x[3]; sum_squares({data.tolist()} @ x - 1) <= 99").blocks
    assert block.entries.size == 2 + 4
    assert gap(block, [1, 2, 3]) == pytest.approx(99 - np.sum((data @ [1, 2, 3] - 1) ** 2))


@pytest.mark.parametrize("ridge", [0, 1])
def test_a_sparse_form_has_a_sparse_root(ridge):
    steps = sparse.eye_array(499, 500) - sparse.eye_array(499, 500, k=1)
    form = sparse.csr_array(steps.T @ steps + ridge * sparse.eye_array(500))
    root, target = square_root(form), form @ np.sin(np.arange(500))
    assert root.factor.shape[0] == 499 + ridge
    assert root.factor.nnz < 1500
    assert abs(root.factor.T @ root.factor - form).max() < 1e-10
    assert form @ root.solve(target) == pytest.approx(target, abs=1e-9)
    assert square_root(sparse.csr_array(form - (ridge + 0.01) * sparse.eye_array(500))) is None


def test_deep_nesting_needs_no_recursion():
    lines = [f"let r{i + 1} = norm([r{i}, x])" for i in range(1200)]
    assert len(lowered("\n".join(["var x, r0", *lines, "r1200 <= 1"])).blocks) == 1200


@pytest.mark.parametrize(
    "text",
    [
        "norm([x, y]) >= 1",
        "norm([x, y]) == 1",
        "x^2 >= 1",
        "x*y >= 1",
        "x^2 <= y^2",
        "1e12 x^2 - 1e-12 y^2 <= 1",
        "1e12 x^2 + 2.001 x*y + 1e-12 y^2 <= 1",
        "norm([x, 1]) - norm([y, 1]) <= 1",
        "(norm([x, y]) - 1)^2 <= 1",
        "(norm([x, y]) + 1)^2 >= 4",
        "x * norm([x, y]) <= 1",
        "norm([x*y, 1]) <= 2",
        "quad_over_lin(x, norm([x, y])) <= 1",
    ],
)
def test_what_is_not_convex_is_refused_with_its_line_and_a_fix(text):
    description = read(f"var x, y\n{text}")
    with pytest.raises(ModelError, match="convex") as caught:
        lower(description)
    assert caught.value.line == 2
    assert caught.value.fix
