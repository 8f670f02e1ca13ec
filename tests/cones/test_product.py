"""Several kinds of block side by side, against each alone and against eigenvalues."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from scribble_dsl.compiled.jit import entry
from scribble_dsl.cones import barrier, families, product
from scribble_dsl.cones.layout import lay_out
from tests.cones.test_families import CASES


@entry
def movement(cones, slack, root, change):
    product.root(cones, slack, root)
    return product.movement(cones, root, change)


@given(st.permutations([*CASES.values(), CASES["semidefinite"]]))
def test_a_product_is_the_sum_of_its_blocks(cases):
    shapes = [(family, len(point), np.array(weights)) for family, weights, point, _ in cases]
    points = [np.array(case[2]) for case in cases]
    alone = [lay_out(1, []), *(lay_out(0, [shape]) for shape in shapes)]
    points.insert(0, np.array([0.7]))
    cones, slack = lay_out(1, shapes), np.concatenate(points)
    gradients, roots = zip(*map(barrier.derivatives, alone, points), strict=True)
    gradient, root = barrier.derivatives(cones, slack)
    assert barrier.value(cones, slack) == pytest.approx(sum(map(barrier.value, alone, points)))
    np.testing.assert_allclose(gradient, np.concatenate(gradients))
    np.testing.assert_allclose(root.toarray(), sparse.block_diag(roots).toarray())


@given(st.integers(2, 8), st.integers(0, 99))
def test_a_matrix_moves_by_a_close_bound_on_its_relative_eigenvalues(side, seed):
    factor, change = np.random.default_rng(seed).normal(size=(2, side, side))
    matrix, change = factor @ factor.T + np.eye(side), change + change.T
    triangle = np.tril_indices(side)
    cones = lay_out(0, [(families.SEMIDEFINITE, len(triangle[0]), np.zeros(0))])
    found = movement(cones, matrix[triangle], np.zeros(len(cones.root_columns)), change[triangle])
    largest = np.abs(np.linalg.eigvals(np.linalg.solve(matrix, change))).max()
    assert largest * (1 - 1e-9) <= found <= largest * side**0.125 * (1 + 1e-9)
