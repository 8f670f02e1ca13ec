import numpy as np
import pytest

import scribble_dsl as sd
from tests import sets


@pytest.mark.parametrize(("rounds", "points"), [(1, 200), (7, 200), (20_000, 33)])
def test_the_regret_curve_is_a_running_sum(rounds, points):
    """The longest run spans several of the environment's blocks."""
    model = sd.parse("var x[2]; -1 <= x <= 1; minimize sin(round) * x[1] + x[2] + round")
    result = sd.run(model, rounds=rounds, keep_points=True)
    table = np.column_stack([np.sin(np.arange(1, rounds + 1)), np.ones(rounds)])
    at, regret, center_regret = result.regret_curve(points)
    assert (len(set(at)), at[-1]) == (min(points, rounds), rounds)
    for curve, plays in [(regret, result.points), (center_regret, model.center)]:
        assert curve == pytest.approx((table * (plays - result.best)).sum(axis=1).cumsum()[at - 1])
    assert (regret[-1], center_regret[-1]) == pytest.approx((result.regret, result.center_regret))


def test_a_function_leaves_no_curve():
    with pytest.raises(ValueError, match="hides the loss vectors"):
        sd.run(sets.model("box"), lambda round, x: x[0], rounds=3).regret_curve()
