import contextlib
import shutil
import sqlite3
import subprocess
import sys

import numpy as np
import pytest

import scribble_dsl as sd
from scribble_dsl.store import Journal, database, settle

SIMPLEX = "var x[3]; x >= 0; sum(x) == 1"


@pytest.fixture
def path(tmp_path):
    """A state with three plays, of which the first is told."""
    path = tmp_path / "ads #1?.db"
    learner = sd.Learner(sd.parse(SIMPLEX), seed=3, state=path)
    for _ in range(3):
        learner.ask()
    learner.tell(1, reward=5.0)
    return path


def execute(path, statement):
    with contextlib.closing(sqlite3.connect(path)) as connection:
        connection.executescript(statement)


def test_a_batch_is_counted_and_safe_to_repeat(path):
    journal, batch = Journal(path), [("1", "reward", 6), (2, "reward", 7), (2, "reward", 7)]
    assert journal.tell(batch, amend=True) == (1, 1, 1)
    before = path.read_bytes()
    assert journal.tell(batch) == (0, 3, 0)
    assert path.read_bytes() == before
    assert (journal.counts(), journal.kind, journal.method) == ((3, 2, 1), "reward", "scribble")
    assert [(each.id, each.outcome) for each in journal.history()] == [(1, 6), (2, 7), (3, None)]
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(
    ("last", "says"),
    [
        ((9, "reward", 1.0), "no play has the id 9"),
        ((3, "reward", np.nan), "NaN"),
        ((3, "reward", -np.inf), "infinite"),
        ((3, "reward", ""), "one finite number"),
        ((3, "reward", None), "one finite number"),
        ((3, "loss", 1.0), "cannot be mixed"),
        ((1, "reward", 6.0), "--amend"),
        ((2, "reward", 2.0), "both 1.0 and 2.0"),
        (("", "reward", 2.0), "an id is"),
    ],
)
def test_one_bad_outcome_leaves_the_file_as_it_was(path, last, says):
    before = path.read_bytes()
    with pytest.raises(ValueError, match=says):
        Journal(path).tell([(2, "reward", 1.0), last])
    assert path.read_bytes() == before


def test_the_adjusted_play_is_the_one_that_is_kept(path):
    _, x, _ = Journal(path).play("mon", adjust=lambda x: x.round(1))
    assert x.tolist() == x.round(1).tolist() == Journal(path).play("mon")[1].tolist()


@pytest.mark.parametrize("content", [b"\n", b"id,loss\n1,2\n" * 200, None])
def test_another_kind_of_file_is_left_alone(tmp_path, content):
    path = tmp_path / "other"
    if content:
        path.write_bytes(content)
    else:
        execute(path, "CREATE TABLE head (x)")
    before = path.read_bytes()
    for use in (
        lambda: sd.Learner(sd.parse(SIMPLEX), state=path),
        lambda: Journal.open(path, model := sd.parse(SIMPLEX), *settle(tmp_path / "no", model)),
        lambda: Journal(path).tell([(1, "loss", 0)]),
    ):
        with pytest.raises(sd.ModelError, match="not a state file"):
            use()
    assert path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]


def test_only_a_learner_that_can_play_creates_a_file(tmp_path):
    with pytest.raises(sd.ModelError, match="no state file"):
        Journal(tmp_path / "a.db").tell([(1, "loss", 0)])
    with pytest.raises(sd.UnboundedSet):
        sd.Learner(sd.parse("x >= 0"), state=tmp_path / "a.db")
    with pytest.raises(sd.ModelError, match="folder exists"):
        sd.Learner(sd.parse(SIMPLEX), state=tmp_path / "missing" / "a.db")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("statement", "says"),
    [
        ("PRAGMA user_version = 99", "newer format"),
        ("UPDATE learner SET content = substr(content, 1, 99) WHERE part = 'changes'", "damaged"),
        ("UPDATE learner SET content = zeroblob(999) WHERE part = 'pristine'", "damaged"),
        ("UPDATE plays SET ticket = substr(ticket, 1, 24)", "damaged"),
        ("DELETE FROM epochs", "damaged"),
        ("DROP TABLE outcomes", "damaged"),
    ],
)
def test_a_newer_or_damaged_state_is_refused(path, statement, says):
    execute(path, statement)
    before = path.read_bytes()
    with pytest.raises(sd.ModelError, match=says):
        Journal(path).tell([(2, "reward", 1.0)])
    assert path.read_bytes() == before


def test_settings_are_resumed_and_never_ignored(path):
    assert settle(path, sd.parse(SIMPLEX + "; rounds 9"))[1].seed == 3
    sd.Learner(sd.parse(SIMPLEX + "; rounds 9"), state=path)
    for given in ({"seed": 0}, {"method": "center"}, {"forget": 30}, {"exploration": 0.5}):
        with pytest.raises(sd.ModelError, match=f"started with {next(iter(given))}"):
            sd.Learner(sd.parse(SIMPLEX), state=path, **given)
    with pytest.raises(sd.ModelError, match="seed 3, not 4"):
        sd.Learner(sd.parse(SIMPLEX + "; seed 4"), state=path)
    assert sd.migrate(sd.parse(SIMPLEX + "; seed 4"), path).settings == {"seed": (3, 4)}
    with pytest.raises(sd.ModelError, match="seed 4, not 0"):
        sd.Learner(sd.parse(SIMPLEX), state=path)


def test_parsing_is_skipped_only_for_the_same_text_data_and_key(tmp_path):
    file, data, path = tmp_path / "a.kset", tmp_path / "caps.csv", tmp_path / "a.db"
    file.write_text('\ufeffparam c = csv("caps.csv")\nvar x[2] >= 0\nx <= sum(c)', "utf-8")
    data.write_text("1\n2\n")
    model = sd.load(file)
    journal = Journal.open(path, model, *settle(path, model), settings_key="key")
    assert journal.is_unchanged(file, "key")
    assert not journal.is_unchanged(file, "")
    assert not journal.is_unchanged(data, "key")
    data.write_text("1\n3\n")
    assert not journal.is_unchanged(file, "key")


def test_asking_from_a_file_loads_no_front_end(path):
    code = "import sys, scribble_dsl.store as s; s.Journal(sys.argv[1]).play(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code, path], text=True).split()
    assert not {"lark", "cvxpy", "sympy", "scribble_dsl.frontends"} & set(loaded)
    assert Journal(path).counts().asked == 4


def test_the_work_of_a_round_does_not_grow_with_the_history(path, monkeypatch):
    steps, connect = [], sqlite3.connect

    def counting(*arguments, **keywords):
        connection = connect(*arguments, **keywords)
        connection.set_progress_handler(lambda: steps.append(1), 1)
        return connection

    def work():
        steps.clear()
        journal.tell([(journal.play()[0], "reward", 1.0)])
        return len(steps)

    monkeypatch.setattr(database.sqlite3, "connect", counting)
    journal = Journal(path)
    early = work()
    assert [work() for _ in range(100)][-1] <= early + 10


@pytest.mark.parametrize("is_disturbed", [False, True])
def test_others_may_write_while_a_play_is_adjusted(path, tmp_path, monkeypatch, is_disturbed):
    monkeypatch.setattr(database, "_PATIENCE", 0.0)
    twin, calls = shutil.copy(path, tmp_path / "twin.db"), []

    def adjust(x):
        if is_disturbed and not calls:
            for state in (path, twin):
                Journal(state).play("other")
        calls.append(x)
        return x.round(3)

    _, x, _ = Journal(path).play("mon", adjust)
    assert x.tolist() == Journal(twin).play("mon")[1].round(3).tolist()
    assert len(calls) == 1 + is_disturbed
