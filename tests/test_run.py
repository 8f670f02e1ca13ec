import tracemalloc

import numpy as np
import pandas as pd
import pytest

import scribble_dsl as sd
from benchmarks import workloads
from tests import sets

METHODS = ["scribble", "paper", "newton", "center", "hybrid"]


def table_for(model, rounds):
    rng = np.random.default_rng(3)
    return rng.normal(size=len(model.names)) + 0.3 * rng.normal(size=(rounds, len(model.names)))


@pytest.mark.parametrize("method", METHODS)
def test_run_gives_the_plays_of_a_learner(method):
    model = sets.model("capped portfolio")
    table = table_for(model, 300)
    result = sd.run(model, table, method, seed=5, keep_points=True, loss_bound=3.0)
    learner = sd.Learner(model, method, seed=5, rounds=300, loss_bound=3.0)
    for f, expected in zip(table, result.points, strict=True):
        play = learner.ask()
        np.testing.assert_allclose(play.x, expected, atol=1e-7)
        learner.tell(play.id, loss=f @ play.x)
    np.testing.assert_allclose(learner.recommend(), result.recommended, atol=1e-6)


@pytest.mark.parametrize("method", METHODS[:3])
@pytest.mark.parametrize("name", sets.TEXTS)
def test_every_play_is_in_the_set_and_it_learns(name, method):
    model = sets.model(name)
    result = sd.run(model, table_for(model, 10_000), method, keep_points=True)
    assert all(model.contains(x) for x in result.points[::400])
    assert result.regret < (0.2 if method == "scribble" else 0.8) * result.center_regret


def test_regret_matches_the_yardsticks():
    K = workloads.budget()
    table = workloads.revenue(500)
    result = sd.run(sd.parse(K.kset), table, keep_points=True)
    assert result.regret == pytest.approx(workloads.regret(K, table, result.points))
    np.testing.assert_allclose(result.losses, (table * result.points).sum(axis=1))
    assert K.violation(result.points) < 1e-9


def test_the_global_random_state_is_left_alone():
    np.random.seed(1)
    sd.run(sd.parse("var x[2]; 0 <= x <= 1; minimize normal([1, 2], 1) @ x"), rounds=50)
    assert np.random.random() == np.random.RandomState(1).random_sample()


def test_a_function_hides_the_regret():
    seen = []
    result = sd.run(sets.model("box"), lambda t, x: seen.append(t) or x.sum(), rounds=3)
    assert (seen, result.regret, result.best, result.points) == ([1, 2, 3], None, None, None)


def test_a_dataframe_is_matched_by_name():
    model = sets.model("cone")
    table = table_for(model, 50)
    frame = pd.DataFrame(table, columns=model.names).iloc[:, ::-1]
    np.testing.assert_array_equal(sd.run(model, frame).losses, sd.run(model, table).losses)


def test_memory_grows_by_one_number_a_round():
    model = sd.parse("var x[8]; 0 <= x <= 1; minimize sum(x) * normal(1, 1)")
    sd.run(model, rounds=10)
    peaks = []
    for rounds in (200_000, 1_200_000):
        tracemalloc.start()
        assert sd.run(model, rounds=rounds).regret > 0
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] - peaks[0] < 8.1 * 1_000_000


def test_an_interrupted_run_keeps_its_rounds():
    def stop(done, rounds):
        if done > 100:
            raise KeyboardInterrupt

    model = sets.model("box")
    table = table_for(model, 5000)
    with pytest.raises(sd.Interrupted) as caught:
        sd.run(model, table, progress=stop)
    partial = caught.value.result
    assert partial.regret == pytest.approx(sd.run(model, table[: partial.rounds]).regret)


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ({"losses": [[0, 1, np.nan, 0]]}, r"x\[3\] in round 1 is NaN"),
        ({"losses": np.zeros((5, 3))}, r"\(rounds, 4\)"),
        ({"losses": np.zeros((5, 4)), "rounds": 6}, "data for 5"),
        ({"losses": lambda t, x: np.nan, "rounds": 5}, "play 1 is NaN"),
        ({"losses": lambda t, x: 0.0}, "number of rounds"),
        ({"losses": np.zeros((5, 4)), "method": "scribe"}, "Did you mean scribble"),
        ({"losses": np.zeros((5, 4)), "seed": -1}, "seed"),
        ({}, "no environment"),
    ],
)
def test_bad_arguments(arguments, says):
    with pytest.raises(ValueError, match=says):
        sd.run(sets.model("box"), **arguments)
