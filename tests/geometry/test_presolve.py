import numpy as np
import pytest

import scribble_dsl as sd


@pytest.mark.parametrize(
    ("constraints", "dimension", "theta"),
    [
        ("0 <= x <= 1; 2 x <= 2; x <= 7", 3, 3),
        ("0 <= x <= 1; sum(x) <= 3", 3, 3),
        ("0 <= x <= 1; 1 <= sum(x) <= 2; 0.1 x[1] + 0.1 x[2] + 0.1 x[3] <= 0.25", 3, 4),
        ("x >= 0; sum(x) == 1; 3 sum(x) == 3; sum(x) <= 2", 2, 3),
        ("x >= 0; sum(x) <= 1; sum(x) >= 1", 2, 3),
        ("0 <= x <= 1; x[1] + x[2] <= 0", 1, 1),
        ("norm(x[1..2]) <= x[3]; x[3] == 2", 2, 1),
        ("norm(x[1..2]) <= 0; 0 <= x[3] <= 1", 1, 1),
        ("x[1]^2 <= x[2]; x[2] <= 0; 0 <= x[3] <= 1", 1, 1),
        ("aux u; norm(x) <= 1; u >= x[1]", 3, 1),
        ("aux u; 0 <= x <= 1; norm(x - 5) <= u", 3, 3),
        ("aux u, v; 0 <= x <= 1; x[1] == u - v", 3, 3),
    ],
)
def test_the_barrier_is_no_larger_than_it_has_to_be(constraints, dimension, theta):
    model = sd.parse(f"var x[3]; {constraints}")
    assert (model.dimension, model.theta) == (dimension, theta)
    assert model.contains(model.center) and not model.contains(model.center + 9)
    assert sd.verify(model, quick=True).ok


@pytest.mark.parametrize(
    ("low", "width"), [([0, 0], [1e-9, 1e6]), ([1e6, -1e6], [1, 1]), ([1, 1e6], [1e-9, 1e6])]
)
@pytest.mark.parametrize("shape", ["0 <= u <= 1", "u >= 0; sum(u) <= 1", "norm(u) <= 1"])
def test_scale_and_position_change_nothing(shape, low, width):
    text = f"param low; param width; var x[2]; let u = (x - low) / width; {shape}"
    unit = sd.parse(text, {"low": [0, 0], "width": [1, 1]})
    model = sd.parse(text, {"low": low, "width": width})
    np.testing.assert_allclose((model.center - low) / width, unit.center, atol=1e-6)
    table = np.random.default_rng(0).normal([1, -0.5], size=(5000, 2))
    result, expected = sd.run(model, table / width, keep_points=True), sd.run(unit, table)
    assert result.center_regret == pytest.approx(expected.center_regret, rel=1e-5)
    assert all(unit.contains(u) for u in (result.points[::10] - low) / width)
    assert not model.contains(low + 1.001 * np.array(width) * [1, 0])
    if low[0] == 0:  # elsewhere the losses' own swing with the position drowns the signal
        assert result.regret < 0.1 * result.center_regret


@pytest.mark.parametrize("constraint", ["sum_squares(x^4) <= 0.36", "norm(x^3) <= 0.67"])
def test_a_start_far_outside_a_nested_cone_is_no_obstacle(constraint):
    assert sd.parse(f"var x[3] in [0, 2]; {constraint}").dimension == 3


def test_an_auxiliary_variable_that_starts_far_too_small_is_no_obstacle():
    tiny = "var x[2], t; norm(x) <= t; t <= 1e-7; geo_mean(x, [1, 2]) >= 1e-9"
    assert sd.parse(f"{tiny}; var a; exp(a) <= 2 - a^2").dimension == 4


def test_a_variable_that_is_forced_to_zero_is_exactly_zero():
    model = sd.parse("var X[3, 3] symmetric; X >> 0; trace(X) == 1; X[1, 1] <= 0")
    plays = sd.run(model, np.random.default_rng(0).normal(size=(50, 9)), keep_points=True).points
    assert model.dimension == 2 and not plays[:, :4].any() and all(map(model.contains, plays))


def test_curved_constraints_that_only_touch_are_named():
    with pytest.raises(sd.ModelError, match=r"no interior: left: .* and right: "):
        sd.parse("var x, y\nleft: norm([x + 1, y]) <= 1\nright: norm([x - 1, y]) <= 1")


def test_a_large_conflict_is_named_by_its_statements():
    with pytest.raises(sd.EmptySet, match=r"total.*\n.*floor.*199 more"):
        sd.parse("var x[200]; x <= 5; total: sum(x) == 1; floor: x[i] >= 1% for i in 1..200")


def test_ranges():
    lowest, highest = sd.parse("var x[2]; norm(x) <= 2; x[1] >= 1").ranges()
    np.testing.assert_allclose([lowest, highest], [[1, -(3**0.5)], [2, 3**0.5]], atol=1e-6)


@pytest.mark.parametrize("bound", [1e9, 1e20, 1e60])
def test_vast_bounds_neither_flatten_a_small_set_nor_empty_a_large_one(bound):
    small = sd.parse(f"var x[3] >= 0; x <= {bound}; x[1] + x[2] <= 1")
    np.testing.assert_allclose(small.center, [1 / 3, 1 / 3, bound / 2])
    large = sd.parse(f"var x[3] >= 0; x <= {bound}; x[1] + x[2] >= {bound}; x[1..2] - x[3] <= 1")
    assert large.dimension == 3
