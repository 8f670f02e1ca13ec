from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import scribble_dsl as sd
from scribble_dsl.reports.shadow import Shadow

FLAT_SETS = [
    "var x, y; x^2 + y^2 <= 1",
    "var x, y >= 0; x + 2y <= 3",
    "var x, y; abs(x) + 2 abs(y) <= 1; exp(x) <= 1.5 + y",
    "var x, y; x^2 + y^2 <= 1; barrier -2 log(1 - x^2 - y^2) - log(2 - x)",
]


@pytest.mark.parametrize("text", FLAT_SETS)
def test_levels_and_ellipses_are_the_barriers(text):
    model = sd.parse(text)
    shadow, barrier = Shadow(model, np.eye(2)), model.barrier
    for point in shadow.outline(partial(shadow.at_level, level=1.5), 12):
        assert barrier.value(point) - barrier.value(model.center) == pytest.approx(1.5, abs=2e-3)
    point = shadow.part_way(np.array([0.6, -0.8]), 0.9)
    assert shadow.shape() == pytest.approx(np.linalg.inv(barrier.hessian(point)), rel=1e-4)


def test_a_ball_casts_a_disc():
    shadow = Shadow(sd.parse("var x[5]; norm(x) <= 2"), np.eye(2, 5))
    outline = shadow.outline(shadow.furthest, 160)
    assert np.linalg.norm(outline, axis=1) == pytest.approx(2, rel=1e-4)
    x, y = outline.T
    assert (x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2 == pytest.approx(4 * np.pi, rel=3e-3)


@settings(max_examples=8, deadline=None, derandomize=True)
@given(st.integers(0, 10**6))
def test_an_outline_reaches_as_far_as_the_set(seed):
    rng = np.random.default_rng(seed)
    text = "param A; var x[4] in [-1, 1]; A @ x <= 1"
    model = sd.parse(text, params={"A": rng.normal(size=(6, 4))})
    shadow = Shadow(model, np.eye(2, 4))
    outline = shadow.outline(shadow.furthest, 160)
    for direction in rng.normal(size=(5, 2)):
        reach = direction @ model.minimize(-direction @ np.eye(2, 4))[:2]
        assert (outline @ direction).max() == pytest.approx(reach, abs=1e-2)
