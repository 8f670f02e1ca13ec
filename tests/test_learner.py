import datetime

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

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


@pytest.fixture(params=["memory", "file"])
def learner(request, tmp_path):
    return sd.Learner(
        sets.model("simplex"), state=tmp_path / "a.db" if request.param == "file" else None
    )


def test_an_id_names_one_play_however_it_is_spelt(learner):
    second = learner.ask("2")
    values, second.x[:] = second.values, 0
    assert [learner.ask().id, learner.ask().id] == [1, 3]
    assert all(learner.ask(id).values == values for id in (2, " 2", np.int64(2), 2.0))
    assert learner.ask(datetime.date(2027, 1, 2)).values == learner.ask("2027-01-02").values
    for id in ("", 1.5, np.nan, True, [1], "a\nb"):
        with pytest.raises(ValueError, match="an id is"):
            learner.ask(id)


def test_an_outcome_is_repeated_freely_but_changed_or_mixed_never_by_accident(learner):
    first, second = learner.ask(), learner.ask()
    learner.tell(first.id, reward=1)
    learner.tell(first.id, reward=1.0)
    with pytest.raises(ValueError, match="amend"):
        learner.tell(first.id, reward=2)
    with pytest.raises(ValueError, match="cannot be mixed"):
        learner.tell(second.id, loss=2)


def test_an_amended_outcome_is_as_if_told_rightly_and_no_draw_comes_again(learner):
    twin = sd.Learner(learner.model)
    plays = [(learner.ask(), twin.ask())[0] for _ in range(30)]
    for play in plays:
        learner.tell(play.id, loss=play.x[0] + (play.id == 9))
        twin.tell(play.id, loss=play.x[0])
    learner.tell(9, loss=plays[8].x[0], amend=True)
    assert learner.recommend().tolist() == twin.recommend().tolist()

    fresh = sd.Learner(learner.model)
    before = [fresh.ask().values for _ in range(10)]
    fresh.tell(1, loss=0)
    fresh.tell(1, loss=1, amend=True)
    assert [fresh.ask().values for _ in range(10)] != before


@pytest.mark.parametrize(
    ("name", "method"),
    [*((name, "scribble") for name in sets.TEXTS), ("box", "paper"), ("box", "center")],
)
def test_a_restart_changes_no_bit_even_with_plays_pending(tmp_path, name, method):
    def create(state):
        return sd.Learner(sets.model(name), method, 1, state=state, rounds=100, loss_bound=9)

    steady, restarted, plays = create(None), create(tmp_path / "a.db"), []
    for round in range(100):
        if round == 50:
            restarted = create(tmp_path / "a.db")
        plays.append(steady.ask())
        assert restarted.ask().x.tobytes() == plays[-1].x.tobytes()
        for each in (steady, restarted) if round >= 3 else ():
            each.tell(plays[-4].id, loss=plays[-4].x[0])
    assert restarted.recommend().tobytes() == steady.recommend().tobytes()


@settings(max_examples=15)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["ask", "ask", "loss", "loss", "reward"]),
            st.sampled_from([None, 1, "2", 3, 4, "mon"]),
            st.sampled_from([0.0, 1.0, -2.5, 1e9, np.nan]),
            st.booleans(),
        ),
        min_size=20,
    )
)
def test_memory_and_a_file_answer_alike(tmp_path_factory, calls):
    def answer(learner, action, id, value, amend):
        try:
            if action == "ask":
                return repr(learner.ask(id))
            return learner.tell(id, **{action: value}, amend=amend)
        except ValueError as error:
            return str(error)

    model = sets.model("simplex")
    memory, file = sd.Learner(model), sd.Learner(model, state=tmp_path_factory.mktemp("s") / "a.db")
    for call in calls:
        assert answer(memory, *call) == answer(file, *call)


def test_a_files_cautious_steps_are_never_ignored():
    with pytest.raises(ValueError, match="would ignore"):
        sd.Learner(sd.parse("var x in [0, 1]; exploration 10%"), "paper", rounds=9, loss_bound=1)
