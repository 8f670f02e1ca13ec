"""The kernels' vector, BLAS and random primitives, against NumPy and SciPy."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from scribble_dsl.compiled import lapack, random, vectors
from scribble_dsl.compiled.jit import entry

SIZES = st.integers(1, 40)


@entry
def extremes(left, right, count):
    return vectors.extremes(left, right, count)


@entry
def products(matrix, vector, covector, forward, backward):
    lapack.add_product(matrix, vector, forward)
    lapack.add_transposed_product(matrix, covector, backward)


@entry
def solve_normal_equations(matrix, factor, rights):
    lapack.gram(matrix, factor)
    is_definite = lapack.cholesky(factor)
    lapack.solve_lower(factor, rights, len(rights))
    lapack.solve_upper(factor, rights, len(rights))
    return is_definite


@entry
def draw(stream, normal, signs):
    random.fill_normal(stream, normal)
    random.fill_signs(stream, signs)


@given(st.integers(0, 70), st.integers(0, 99))
def test_extremes(count, seed):
    left, right = np.random.default_rng(seed).normal(size=(2, 70))
    terms = np.append(0.0, (left * right)[:count])
    assert extremes(left, right, count) == (terms.min(), terms.max())


@given(SIZES, SIZES)
def test_products_use_only_the_leading_rows(rows, columns):
    rng = np.random.default_rng(0)
    matrix, vector, covector = (rng.normal(size=s) for s in ((rows + 3, columns), columns, rows))
    forward, backward = np.ones(rows), np.ones(columns)
    products(matrix, vector, covector, forward, backward)
    np.testing.assert_allclose(forward, 1 + matrix[:rows] @ vector, atol=1e-12)
    np.testing.assert_allclose(backward, 1 + covector @ matrix[:rows], atol=1e-12)


@given(SIZES, SIZES)
def test_cholesky_solves(count, n):
    rng = np.random.default_rng(0)
    matrix, rights = rng.normal(size=(2 * n + 2, n)), rng.normal(size=(count, n))
    expected = np.linalg.solve(matrix.T @ matrix, rights.T).T
    assert solve_normal_equations(matrix, np.zeros((n, n)), rights)
    np.testing.assert_allclose(rights, expected, atol=1e-9)
    assert not solve_normal_equations(0 * matrix, np.zeros((n, n)), rights)


def test_draws_have_their_laws():
    normal, signs = np.empty((2, 20_001))
    draw(random.seeded(0), normal, signs)
    assert stats.kstest(normal, "norm").pvalue > 0.01
    assert set(signs) == {-1, 1}
    for lag in (1, 64):
        assert abs(signs[lag:] @ signs[:-lag]) < 4 * len(signs) ** 0.5
