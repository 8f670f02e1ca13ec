import numpy as np
import pytest

import scribble_dsl as sd
from tests import sets


def test_it_learns_from_outcomes_that_come_late_and_out_of_order():
    learner, rng = sd.Learner(sets.model("simplex")), np.random.default_rng(0)
    for _ in range(30):
        plays = [learner.ask() for _ in range(50)]
        for index in rng.permutation(50):
            learner.tell(plays[index].id, reward=plays[index].values["x[4]"])
    assert learner.recommend()[3] > 0.9


@pytest.mark.parametrize(
    ("outcome", "says"),
    [
        ({"id": 1, "loss": np.nan}, "NaN"),
        ({"id": 1, "reward": np.inf}, "infinite"),
        ({"id": 1, "loss": "much"}, "'much'"),
        ({"id": 1}, "either"),
        ({"id": 9, "loss": 0.0}, "no play has the id 9"),
    ],
)
def test_a_bad_outcome_loses_nothing(outcome, says):
    learner = sd.Learner(sets.model("box"))
    play = learner.ask()
    with pytest.raises(ValueError, match=says):
        learner.tell(**outcome)
    learner.tell(play.id, loss=1.0)
