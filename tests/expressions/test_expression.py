"""Each operation on expressions, against the same operation on their values."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from scribble_dsl.errors import ModelError
from scribble_dsl.expressions.expression import Expression, add, concatenate

POINT = np.array([1.0, -10.0, 100.0, 7.0])
MATRIX = np.array([[1.0, 0, 2, 0, 0, -1], [0, 0, 0, 0, 0, 0]])
EXPRESSIONS = arrays(float, (6, 5), elements=st.integers(-2, 2)).map(
    lambda table: Expression.from_matrix(table[:, :4], table[:, 4], (2, 3))
)
TWINS = {
    "entry": (lambda a, b: a.entry(4), lambda a, b: a[1, 1]),
    "slice": (lambda a, b: a[::-1, 1:], lambda a, b: a[::-1, 1:]),
    "transpose": (lambda a, b: a.T, lambda a, b: a.T),
    "difference": (lambda a, b: 1 - a - b[0], lambda a, b: 1 - a - b[0]),
    "add": (lambda a, b: add([a, b, b[0, 0], -a]), lambda a, b: b + b[0, 0]),
    "scale": (lambda a, b: a.scaled([0, 2, -1]), lambda a, b: a * [0, 2, -1]),
    "sum": (lambda a, b: a.sum(), lambda a, b: a.sum()),
    "sum of rows": (lambda a, b: a.sum(1), lambda a, b: a.sum(1)),
    "map": (lambda a, b: a.mapped(MATRIX, (2,)), lambda a, b: MATRIX @ a.ravel()),
    "join": (lambda a, b: concatenate([a, b[1]]), lambda a, b: np.append(a, b[1])),
}


def value(expression):
    return (expression.matrix(4) @ POINT + expression.offset).reshape(expression.shape)


@pytest.mark.parametrize("name", TWINS)
@given(EXPRESSIONS, EXPRESSIONS)
def test_against_numpy(name, a, b):
    ours, twin = TWINS[name]
    result = ours(a, b)
    np.testing.assert_array_equal(value(result), twin(value(a), value(b)), strict=True)
    assert result.coefficients.all()
    assert len(set(zip(result.owners, result.symbols, strict=True))) == len(result.symbols)


def test_rounding_error_cancels_but_small_terms_stay():
    x = Expression.of_symbols(0, ())
    assert add([x.scaled(0.1), x.scaled(0.2), x.scaled(-0.3)]).is_constant
    assert add([x.scaled(1e-300), x.scaled(1e-300)]).coefficients == 2e-300


def test_a_huge_broadcast_is_refused():
    x = Expression.of_symbols(0, (100_000,))
    with pytest.raises(ModelError, match="the limit is"):
        x + x.sum()
