import shutil
from pathlib import Path

import cvxpy as cp
import numpy as np
import pytest

import scribble_dsl as sd
from scribble_dsl.learners import scribble
from scribble_dsl.store import Journal, Outdated, snapshot
from scribble_dsl.store.fingerprint import fingerprint

SHARES = "set C = {%s}; var x[C] >= 0; sum(x) == 1"
PRICES = {"x[a]": 3.0, "x[b]": 1.0, "x[c]": 2.0, "x[d]": 2.0}
BASE = "var x, y; x + 2y <= 2; norm([x, y]) <= 1; abs(x) <= 0.9; x == y"


def cost(play):
    return sum(PRICES[name] * value for name, value in play.values.items())


@pytest.fixture
def path(tmp_path):
    """Sixty rounds in the shares of a, b and c; then `late`, which is pending."""
    learner = sd.Learner(sd.parse(SHARES % "a, b, c"), state=tmp_path / "a.db")
    for _ in range(60):
        play = learner.ask()
        learner.tell(play.id, loss=cost(play))
    learner.ask("late")
    return tmp_path / "a.db"


@pytest.mark.parametrize(
    "text",
    [
        "# note\r\nvar x\nvar y\n\ncap: 2 >= 2*y+x\nnorm([x,y])<=1; abs(x) <= 90%; x = y",
        "var x, y; y == x; abs(x) <= 0.9; norm([x, y]) <= 1; x + 2y <= 2",
        "var x, y; let unused = exp(x)" + BASE.removeprefix("var x, y"),
        BASE + "; minimize normal(0, 1) * x; rounds 5",
    ],
)
def test_another_way_to_write_a_set_is_no_change(text):
    assert fingerprint(sd.parse(text)) == fingerprint(sd.parse(BASE))


@pytest.mark.parametrize(
    ("old", "new"),
    [("2y", "2.0000001y"), ("0.9", "0.8"), ("y])", "y], 3)"), ("abs(x)", "abs(y)"), ("==", "<=")],
)
def test_any_edit_of_a_constraint_is_a_change(old, new):
    assert fingerprint(sd.parse(BASE.replace(old, new))) != fingerprint(sd.parse(BASE))


def test_a_barrier_of_ones_own_is_a_change():
    text = "var x; x^2 <= 1"
    assert fingerprint(sd.parse(text)) != fingerprint(sd.parse(text + "; barrier -log(1 - x^2)"))


def test_a_cvxpy_model_that_is_built_again_is_no_change():
    def build():
        x, u = cp.Variable(3, name="x"), cp.Variable(3)
        return sd.from_cvxpy([cp.abs(x) <= u, cp.sum(u) <= 1], variables=[x])

    assert fingerprint(build()) == fingerprint(build())


def test_migration_keeps_what_was_learnt_by_name(path):
    old = sd.Learner(sd.parse(SHARES % "a, b, c"), state=path)
    model, before = sd.parse(SHARES % "d, b, a"), path.read_bytes()
    with pytest.raises(sd.ModelError, match="migrate"):
        sd.Learner(model, state=path)
    plan = sd.migrate(model, path, dry_run=True)
    assert plan[:6] == (["x[b]", "x[a]"], ["x[d]"], ["x[c]"], 60, 1, True)
    assert path.read_bytes() == before

    assert sd.migrate(model, path) == plan
    assert not sd.migrate(model, path).changed
    learner = sd.Learner(model, state=path)
    d, b, a = learner.recommend()
    assert b > 0.5 > d > a
    learner.tell("late", loss=2.0)
    assert learner.recommend()[1] != b
    assert model.contains(learner.ask().x)
    with pytest.raises(sd.ModelError, match="migrated"):
        old.ask()


def test_a_play_from_before_a_migration_keeps_its_own_variables(path):
    play = sd.Learner(sd.parse(SHARES % "a, b, c"), state=path).ask("late")
    sd.migrate(model := sd.parse(SHARES % "d, b"), path)
    assert sd.Learner(model, state=path).ask("late").values == play.values


@pytest.mark.parametrize(
    "edit",
    [
        (snapshot, "REVISION", -1),
        (scribble, "TALLY", np.dtype([("other", float)])),
        (scribble.Scribble, "_fields", ("other",)),
        (scribble.Scribble, "blank_ticket", lambda self: np.zeros(99)),
    ],
)
def test_a_learner_that_is_laid_out_differently_takes_outcomes_only(path, monkeypatch, edit):
    monkeypatch.setattr(*edit)
    assert Journal(path).tell([("late", "loss", 2.0)]).new == 1
    with pytest.raises(Outdated):
        Journal(path).play()


@pytest.mark.parametrize("revision", [snapshot.REVISION, -1])
def test_a_state_of_the_first_format_still_opens(tmp_path, monkeypatch, revision):
    """Never write this file again: it stands for those that users have."""
    monkeypatch.setattr(snapshot, "REVISION", revision)
    path = shutil.copy(Path(__file__).with_name("format_1.db"), tmp_path)
    assert Journal(path).counts() == (61, 60, 1)
    assert Journal(path).tell([("late", "loss", 2.0)]).new == 1
    model = sd.parse(SHARES % "a, b, c")
    learner = sd.Learner(model, state=path)
    assert learner.recommend()[1] > 0.5
    play = learner.ask()
    assert play.id == 61
    assert model.contains(play.x)


def test_a_learner_that_was_open_during_a_migration_tells_by_the_new_names(tmp_path):
    """The two sets give the same arrays, and differ only in which variable comes first."""
    path, swapped = tmp_path / "a.db", sd.parse("var y, x in [0, 1]")
    learner = sd.Learner(sd.parse("var x, y in [0, 1]"), state=path)
    for _ in range(60):
        play = learner.ask()
        learner.tell(play.id, loss=play.values["x"] - play.values["y"])
    late = learner.ask()
    sd.migrate(swapped, path)
    learner.tell(late.id, loss=late.values["x"] - late.values["y"])
    y, x = sd.Learner(swapped, state=path).recommend()
    assert x < 0.5 < y
