"""What `read` makes of cvxpy's trees, before any barrier is built."""

import cvxpy as cp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import scribble_dsl as sd
from scribble_dsl.frontends.cvxpy_models import read
from tests.evaluation import evaluate

A = np.arange(1.0, 7).reshape(3, 2) ** 1.5

# Of a 2 x 3 variable.
EXPRESSIONS = {
    "index": lambda X: X[::-1, 1:],
    "entry": lambda X: X[1, 0],
    "new axis": lambda X: X[:, None, 1],
    "mask": lambda X: X[A.T > 4],
    "lists": lambda X: X[[0, 1, 1], [2, 0, 1]],
    "reshape F": lambda X: cp.reshape(X, (3, 2), order="F"),
    "reshape C": lambda X: cp.reshape(X, (3, 2), order="C"),
    "blocks": lambda X: cp.bmat([[X, np.ones((2, 1))], [A.T, X[:, :1]]]),
    "stack": lambda X: cp.sum(cp.stack([X, 2 * X + 1, A.T], axis=1), axis=(0, 1)),
    "batched product": lambda X: cp.stack([X, 1 - X]) @ A,
    "products": lambda X: A @ X @ A,
    "sparse product": lambda X: sparse.csr_array(A) @ X,
    "sparse factor": lambda X: cp.multiply(sparse.csr_array(A.T), X),
    "dot": lambda X: X[0] @ A[:, 1] + A[0] @ X[:, 2],
    "broadcast": lambda X: cp.multiply(X[0], A.T) / A[:, 0] + X[:, :1] - X[1, 1],
    "sums": lambda X: cp.sum(X, axis=0, keepdims=True) + cp.mean(X),
    "cumsum": lambda X: cp.cumsum(X, axis=1) + cp.cumsum(X, axis=0),
    "diff": lambda X: cp.diff(X, axis=1),
    "diagonals": lambda X: cp.diag(cp.diag(X @ A), 1) + cp.trace(A @ X) + cp.trace(X[:, 1:]),
    "triangle": lambda X: cp.upper_tri(A @ X),
    "kron": lambda X: cp.kron(A, X) + cp.kron(X, A),
    "convolve": lambda X: cp.convolve(A[:, 0], X[1]),
    "outer": lambda X: cp.outer(A[0], X[1]),
    "einsum": lambda X: cp.einsum("ij,jk->ki", X, A),
    "partial trace": lambda X: cp.partial_trace(cp.kron(np.eye(2), X @ A), (2, 2), 1),
    "real": lambda X: cp.real(X) + cp.conj(X) + cp.imag(X),
    "constant atom": lambda X: X + cp.norm(cp.Parameter(2, value=A[0])),
    "norms": lambda X: cp.norm(X, 2, axis=0) + cp.norm(X, 1, axis=1, keepdims=True),
    "matrix norms": lambda X: cp.norm(X, 1) + cp.norm(X, "inf") + cp.norm(X, "fro"),
    "spectra": lambda X: cp.norm(X, 2) + cp.norm(X, "nuc"),
    "pnorm": lambda X: cp.pnorm(X, 3) - cp.pnorm(X, 0.5) - cp.harmonic_mean(X),
    "extremes": lambda X: cp.max(cp.stack([X, 1 - X]), axis=(0, 2)) - cp.min(X, axis=1),
    "sum_largest": lambda X: cp.sum_largest(X, 2, axis=1) + cp.sum_largest(X, 2.5),
    "weights": lambda X: -cp.geo_mean(X, [1, 2, 0, 4, 5, 6]) - cp.geo_mean(X, [1, 3], axis=0),
    "squares": lambda X: cp.sum_squares(X, axis=0) + cp.quad_over_lin(X, X[0, 0]),
    "quad_form": lambda X: cp.quad_form(X[0], sparse.csr_array(A @ A.T + np.eye(3))),
    "entrywise": lambda X: cp.huber(X, 0.7) + cp.kl_div(X, X[0]) - cp.log1p(X) + cp.inv_pos(X),
    "maximum": lambda X: cp.power(X, 4) + cp.maximum(X, 1, X[0]),
}


@pytest.mark.parametrize("name", EXPRESSIONS)
@settings(max_examples=2)
@given(st.integers(0, 10**6))
def test_values_are_cvxpys(name, seed):
    X = cp.Variable((2, 3), value=np.random.default_rng(seed).uniform(0.1, 2, (2, 3)))
    expression = EXPRESSIONS[name](X)
    description = read(expression <= 0)
    ours = evaluate(description.graph, description.constraints[0].expression, [X.value.ravel()])
    assert ours[0].shape == expression.shape
    expected = expression.value.toarray() if sparse.issparse(expression.value) else expression.value
    np.testing.assert_allclose(-ours.ravel(), np.ravel(expected), rtol=1e-12, atol=1e-12)


def names(description, played=True):
    return description.graph.variables(played)[0]


def test_variables_are_played_in_order_of_creation_or_as_listed():
    t, X, w = cp.Variable(name="t"), cp.Variable((2, 2), name="X"), cp.Variable(2, name="w")
    constraints = [w <= t, w == X @ [1, 1]]
    assert names(read(constraints)) == ["t", "X[1,1]", "X[1,2]", "X[2,1]", "X[2,2]", "w[1]", "w[2]"]
    assert names(read(constraints, [w, t])) == ["w[1]", "w[2]", "t"]
    assert names(read(constraints, X), played=False) == ["t", "w[1]", "w[2]"]


def test_names_are_distinct():
    given = [cp.Variable(name=name) for name in ("x", "x", "x_2", "x[1]")]
    assert len(set(names(read([], [*given, cp.Variable(2, name="x")])))) == 6


def test_values_are_left_alone():
    x, y = cp.Variable(2, value=np.array([3.0, 4.0])), cp.Variable(2)
    read([A @ x <= cp.sum(y), cp.matrix_frac(y, cp.diag(x)) <= 1])
    assert (x.value.tolist(), y.value) == ([3, 4], None)


def test_a_large_sparse_model_stays_sparse():
    x = cp.Variable(10_000)
    chain = sparse.eye_array(10_000) - sparse.eye_array(10_000, k=1)
    description = read([chain @ x <= 1, cp.sum(x) == 1, cp.cumsum(x) <= 1, x >= 0])
    assert sum(constraint.expression.bulk for constraint in description.constraints) < 100_000


def test_a_long_sum_needs_no_recursion():
    x = cp.Variable(1500, name="x")
    (constraint,) = read(sum(x[i] for i in range(1500)) <= 1).constraints
    assert constraint.expression.bulk == 1500
    assert str(constraint.origin) == "constraints[0]: a long expression in x"


def test_only_an_affine_objective_in_played_variables_is_an_environment():
    x, t = cp.Variable(2), cp.Variable()
    constraints = [cp.norm(x) <= t, t <= 1]
    objective = read(cp.Problem(cp.Maximize(x @ [2, 3] + 1), constraints)).objective
    assert objective.maximize
    assert objective.expression.coefficients.tolist() == [2, 3]
    for goal in (cp.norm(x), t, 0):
        assert read(cp.Problem(cp.Minimize(goal), constraints), [x]).objective is None


x = cp.Variable(2, name="x")
unset = cp.Parameter(name="cap", nonneg=True)
REFUSED = {
    r"constraints\[1\]: .*x.* not convex": [x <= 1, cp.norm(x) >= 1],
    "ring: .* not convex": [(cp.sum_squares(x) == 1).set_label("ring")],
    r"constraints\[0\].*Parameter cap has no value": [x <= 2 * unset],
    "Parameter cap": [cp.huber(x, unset) <= 1],
    "Parameter cap has": [cp.Variable(bounds=[0, unset]) <= 1],
    "cap has no value": [cp.dotsort(x, cp.hstack([unset, 1])) <= 1],
    "FiniteSet is not convex": [cp.FiniteSet(x, [0, 1])],
    "n is integer": [cp.Variable(name="n", integer=True) <= 1],
    "b is boolean": [cp.Variable(2, name="b", boolean=True) <= 1],
    "z is complex": [cp.abs(cp.Variable(name="z", complex=True)) <= 1],
    "complex numbers": [cp.abs(x + 1j) <= 1],
    "NaN": [x <= np.nan],
    "division by zero": [x / 0 <= 1],
    r"constraints\[1\] is True": [x <= 1, True],
    "not a cvxpy constraint, but str": "x <= 1",
    "not a cvxpy constraint, but Variable": x,
    "not a cvxpy constraint, but list": [[x <= 1]],
}


@pytest.mark.parametrize("message", REFUSED)
def test_refusals_name_the_cause(message):
    with pytest.raises(sd.ModelError, match=message):
        read(REFUSED[message])


@pytest.mark.parametrize(("variables", "message"), [([x, x], "twice"), ([x[0]], "not a cvxpy")])
def test_bad_lists_of_variables_are_refused(variables, message):
    with pytest.raises(sd.ModelError, match=message):
        read([x <= 1], variables)
