import numpy as np

from scribble_dsl.cli.trend import Trend


def test_the_trend_tells_change_from_noise():
    noise = np.random.default_rng(0).normal(size=(200, 40))
    alarms = sum(Trend.of(row.tolist(), "loss").verdict != "unclear" for row in noise)
    assert alarms <= 14
    rising = (noise[0] + np.arange(40)).tolist()
    assert [Trend.of(rising, kind).verdict for kind in ("reward", "loss")] == ["better", "worse"]
    assert Trend.of(rising[:19], "loss") is None


def test_the_trend_of_huge_outcomes_does_not_overflow():
    assert Trend.of([1e308] * 20, "loss").recent == 1e308
