"""The baselines play in the same sets as we do, with the same barriers."""

import numpy as np
import pytest

import scribble_dsl as sd
from benchmarks import curved, textbook

SETS = [curved.ball(4), curved.density(3), curved.entropy(4), curved.l1_ball(3)]
every_set = pytest.mark.parametrize("K", SETS, ids=lambda K: K.name)


@every_set
def test_the_textbook_learns_inside_the_set(K):
    model, table = sd.parse(K.kset), K.losses(3000)
    points = textbook.play(K.barrier, table, len(table))
    np.testing.assert_allclose(K.barrier.centre, model.center, atol=1e-9)
    assert all(model.contains(point) for point in points[::150])
    assert np.abs((table * points).sum(axis=1)).max() <= 1
    assert table.mean(axis=0) @ (points[-500:].mean(axis=0) - model.center) < 0


@every_set
def test_its_hessian_is_the_slope_of_its_gradient(K):
    size, derivatives = K.barrier.basis.shape[1], K.barrier.derivatives
    z = np.random.default_rng(0).uniform(-0.01, 0.01, size)
    slopes = [derivatives(z + step)[0] - derivatives(z - step)[0] for step in 1e-6 * np.eye(size)]
    np.testing.assert_allclose(derivatives(z)[1], np.array(slopes) / 2e-6, rtol=1e-5, atol=1e-6)
