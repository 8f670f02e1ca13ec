import numpy as np
import pytest

import scribble_dsl as sd
from scribble_dsl.reports import trajectory as module
from scribble_dsl.reports.trajectory import trajectory

TEXT = "var x[3] >= 0; sum(x) == 1; minimize (1 + normal(0, 1)) * [1, 2, 3] @ x"


@pytest.mark.parametrize(
    ("method", "rounds"), [("scribble", 1), ("scribble", 5003), ("paper", 700)]
)
def test_a_second_pass_finds_the_plays_that_were_not_kept(method, rounds, monkeypatch):
    monkeypatch.setattr(module, "_MOST_NUMBERS", 1000)
    model = sd.parse(TEXT)
    points = sd.run(model, method=method, rounds=rounds, keep_points=True).points
    path = trajectory(sd.run(model, method=method, rounds=rounds))
    assert len(path.rounds) <= 334 and path.rounds[-1] == rounds
    assert np.array_equal(path.plays, points[path.rounds - 1])
    assert path.means == pytest.approx(np.array([points[:t].mean(axis=0) for t in path.rounds]))
    ends, means = path.stretches(7)
    assert means == pytest.approx(np.array([p.mean(axis=0) for p in np.split(points, ends[:-1])]))


def test_a_function_cannot_be_played_again():
    model = sd.parse(TEXT)
    assert trajectory(sd.run(model, lambda t, x: x[0], rounds=9)) is None
    kept = sd.run(model, lambda t, x: x[0], rounds=9, keep_points=True)
    assert np.array_equal(trajectory(kept).plays, kept.points)
