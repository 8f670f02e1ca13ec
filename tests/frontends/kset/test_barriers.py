import numpy as np
import pytest
import sympy

from scribble_dsl.errors import ModelError
from scribble_dsl.expressions.symbolic import to_sympy
from scribble_dsl.frontends import kset
from tests.evaluation import evaluate

x, y = sympy.symbols("x y")


def formula(text):
    description = kset.read(text)
    return to_sympy(description.graph, description.barrier, description.barrier_span)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-log(1 - x^2 - y^2)", -sympy.log(1 - x**2 - y**2)),
        ("x^0.6 + y^(2/3)", x ** sympy.Rational(3, 5) + y ** sympy.Rational(2, 3)),
        ("(x^2 - y)^3", (x**2 - y) ** 3),
        ("1/x + x/y + x^y", 1 / x + x / y + x**y),
        ("0.1 * x", sympy.Rational(0.1) * x),
        ("-log(det([[1, x], [y, 1]]))", -sympy.log(1 - x * y)),
        ("-log(1 - norm([x, y])^2)", -sympy.log(1 - x**2 - y**2)),
    ],
)
def test_a_barrier_means_what_it_says(text, expected):
    assert formula(f"var x; aux y; barrier {text}") == expected


@pytest.mark.parametrize(
    "text",
    [
        "sum(entr(v)) + sum(rel_entr(v, 2v)) + kl_div(v[1], v[2])",
        "geo_mean(v, [1, 2]) + harmonic_mean(v) + norm(v, 4) + sum(sqrt(v) + inv_pos(v))",
        "log_det([[2, v[1]], [v[1], 1 + v[2]]]) + v' @ [[2, 1], [1, 3]] @ v",
        "sum(sin(v) * cos(v) + tan(v) + logistic(v) + log1p(v) + 2^v) + log_sum_exp(v)",
        "quad_over_lin(v, v[1]) + (12 * v[1])^pi + sum(v^[3, -2]) + exp(v[2])",
    ],
)
def test_sympy_and_numpy_agree(text):
    description = kset.read(f"var v[2]; barrier {text}")
    expected = evaluate(description.graph, description.barrier, [[0.3, 0.7]])
    found = formula(f"var v[2]; barrier {text}").subs(
        {sympy.Symbol("v[1]"): 0.3, sympy.Symbol("v[2]"): 0.7}
    )
    np.testing.assert_allclose(float(found), expected, rtol=1e-12)


def test_theta_and_the_place_are_kept():
    description = kset.read("x >= 0\nTheta = 3/2\nBARRIER -log(x)")
    assert (description.theta, description.barrier_span.line) == (1.5, 3)


def test_an_alias_need_not_be_convex_if_only_the_barrier_uses_it():
    assert formula("var x, y; let q = x / y; let r = 2q; barrier log(r)") == sympy.log(2 * x / y)


def test_declared_names_are_not_keywords():
    assert len(kset.read("var theta, barrier; theta <= 1; barrier >= theta").constraints) == 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("barrier -log(1 - abs(x))", "abs is not"),
        ("barrier max(x, 0)", "max is not"),
        ("barrier floor(x)", "floor is not"),
        ("barrier norm([x, 1], 3)", "3-norm is not"),
        ("barrier round * x", "cannot be used in a barrier"),
        ("barrier -log(w)", "unknown name w"),
        ("barrier 3", "constant"),
        ("barrier log(x) - log(x)", "constant"),
        ("barrier x / (log(x) - log(x))", "undefined"),
        ("barrier [x, x]", "needs a scalar"),
        ("barrier log_det(x * eye(7))", "at most 6 rows"),
        ("barrier x; barrier x", "already"),
        ("theta 1", "no barrier"),
        ("barrier x; theta 0", "positive"),
        ("barrier x; theta inf", "finite"),
        ("barrier x; theta x", "constant"),
        ("barrier x; theta 1; theta 1", "twice"),
        ("let q = x / x; barrier q; q <= 1", "division by a variable"),
        ("det([[x]]) >= 1", "data only"),
    ],
)
def test_refusals(text, cause):
    with pytest.raises(ModelError, match=cause) as caught:
        formula(f"x >= 0\n{text}")
    assert caught.value.line == 2
