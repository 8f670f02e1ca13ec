"""The table of functions, against cvxpy and NumPy."""

import cvxpy as cp
import numpy as np
import pytest

from scribble_dsl.errors import ModelError
from scribble_dsl.expressions.calls import Call
from scribble_dsl.expressions.expression import Expression
from scribble_dsl.expressions.functions import FUNCTIONS
from scribble_dsl.expressions.graph import Graph
from tests.frontends.kset.reading import value_at

RANDOM = np.random.default_rng(0)
U, V = RANDOM.uniform(0.5, 3, (2, 3))
WIDE, TALL, ROOT = (
    RANDOM.normal(size=(2, 3)),
    RANDOM.normal(size=(3, 4)),
    RANDOM.normal(size=(3, 3)),
)
SQUARE = ROOT @ ROOT.T

OF_VARIABLES = [
    ("sum", [WIDE], {}), ("sum", [WIDE], {"axis": 0}), ("mean", [WIDE], {"axis": 1}),
    ("trace", [ROOT], {}), ("diag", [ROOT], {}), ("diag", [U], {}), ("cumsum", [U], {}),
    ("diff", [U], {}), ("transpose", [WIDE], {}), ("multiply", [U, V], {}), ("matmul", [U, V], {}),
    ("matmul", [WIDE, U], {}), ("matmul", [U, TALL], {}), ("matmul", [WIDE, TALL], {}),
    ("square", [WIDE], {}), ("sum_squares", [WIDE], {}), ("quad_form", [U, SQUARE], {}),
    ("quad_over_lin", [WIDE, np.array(2.0)], {}), ("norm", [U], {}), ("norm", [WIDE], {"p": "fro"}),
    ("norm", [WIDE], {"axis": 0}), ("norm", [WIDE], {"p": 2, "axis": 1}), ("power", [U], {"p": 2}),
    ("abs", [WIDE], {}), ("sqrt", [U], {}), ("exp", [U], {}), ("log", [U], {}), ("max", [WIDE], {}),
    ("min", [WIDE], {"axis": 0}), ("maximum", [U, V], {}), ("minimum", [U, V, np.array(1.5)], {}),
    ("norm", [U], {"p": 1}), ("norm", [U], {"p": 3}), ("norm", [U], {"p": "inf"}),
    ("power", [U], {"p": -1.5}), ("power", [WIDE], {"p": 4}), ("power", [U], {"p": 0.5}),
    ("power", [U], {"p": 3}), ("inv_pos", [U], {}), ("pos", [WIDE], {}), ("neg", [WIDE], {}),
    ("norm", [WIDE], {}), ("norm", [WIDE], {"p": 1}), ("norm", [WIDE], {"p": "inf"}),
    ("norm", [WIDE], {"p": "nuc"}), ("norm1", [WIDE], {}), ("norm_inf", [WIDE], {"axis": 1}),
    ("pnorm", [WIDE], {"p": 3}), ("pnorm", [U], {"p": 0.5}), ("pnorm", [U], {"p": -2}),
    ("huber", [WIDE], {"M": 0.5}), ("sum_largest", [WIDE], {"k": 2.5}), ("log1p", [U], {}),
    ("sum_smallest", [WIDE], {"k": 2}), ("entr", [U], {}), ("rel_entr", [U, V], {}),
    ("kl_div", [U, V], {}), ("logistic", [WIDE], {}), ("log_sum_exp", [WIDE], {"axis": 0}),
    ("geo_mean", [U], {}), ("harmonic_mean", [U], {}), ("lambda_max", [SQUARE], {}),
    ("lambda_min", [SQUARE], {}), ("log_det", [SQUARE], {}), ("sigma_max", [WIDE], {}),
    ("normNuc", [TALL], {}), ("sum_squares", [WIDE], {"axis": 0}),
]  # fmt: skip


def apply(name, arguments, keywords, variable=()):
    """The function's value, with the arguments at the `variable` places held by variables."""
    graph = Graph()
    expressions = [
        graph.variable(["x"] * array.size, array.shape)
        if place in variable
        else Expression.constant(array)
        for place, array in enumerate(arguments)
    ]
    named = {k: v if isinstance(v, str) else Expression.constant(v) for k, v in keywords.items()}
    result = FUNCTIONS[name](Call(graph), *expressions, **named)
    point = [x for place, array in enumerate(arguments) if place in variable for x in array.ravel()]
    return value_at(graph, result, point)


def cvxpy_value(name, arguments, keywords):
    return getattr(cp, name)(*map(cp.Constant, arguments), **keywords).value


@pytest.mark.parametrize("variable", [(), (0,), (1,), (0, 1)])
@pytest.mark.parametrize("case", OF_VARIABLES, ids=lambda case: case[0])
def test_functions_of_variables(case, variable):
    np.testing.assert_allclose(apply(*case, variable), cvxpy_value(*case), strict=True)


@pytest.mark.parametrize(
    ("name", "keywords"),
    [
        *((name, {}) for name in ["sqrt", "inv_pos", "log", "entr", "geo_mean", "harmonic_mean"]),
        *(("power", {"p": p}) for p in [3, 1.5, 0.5, -1, -2]),
        ("pnorm", {"p": 0.5}),
    ],
)
def test_no_finite_value_outside_the_domain(name, keywords):
    with np.errstate(all="ignore"):
        assert not np.isfinite(apply(name, [np.array([-1.0, -2.0])], keywords, (0,))).any()


@pytest.mark.parametrize(
    ("name", "arguments"),
    [("entr", [0]), ("rel_entr", [0, 0]), ("quad_over_lin", [0, 0]), ("harmonic_mean", [[0, 1]])],
)
def test_the_limit_on_the_edge_of_the_domain(name, arguments):
    with np.errstate(all="ignore"):
        assert apply(name, [np.array(each, float) for each in arguments], {}, (0, 1)) == 0


@pytest.mark.parametrize("name", ["sin", "cos", "tan", "floor", "ceil", "sign"])
def test_functions_that_cvxpy_lacks(name):
    np.testing.assert_array_equal(apply(name, [WIDE], {}), getattr(np, name)(WIDE))
    with pytest.raises(ModelError, match="data only"):
        apply(name, [WIDE], {}, variable=(0,))


@pytest.mark.parametrize(
    ("name", "arguments"), [("hstack", [U, V]), ("hstack", [ROOT, TALL]), ("vstack", [WIDE, U])]
)
def test_stacking(name, arguments):
    np.testing.assert_array_equal(apply(name, arguments, {}, (0,)), getattr(np, name)(arguments))


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("matmul", [U, WIDE]),
        ("multiply", [U, TALL]),
        ("trace", [WIDE]),
        ("cumsum", [WIDE]),
        ("vstack", [WIDE, TALL]),
        ("quad_over_lin", [U, V]),
        ("lambda_max", [WIDE]),
    ],
)
def test_wrong_shapes(name, arguments):
    with pytest.raises(ModelError, match=r"length|shape"):
        apply(name, arguments, {}, (0,))
