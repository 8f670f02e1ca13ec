import csv
import json
import shlex
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pytest

from scribble_dsl.cli import main

SPLIT = "param total = 100\nvar x[3] >= 1\nsum(x) == total\n"
ASK, TELL, STATUS = "ask ads.kset --state ads.db", "tell --state ads.db", "status --state ads.db"


@pytest.fixture
def scribble(tmp_path, monkeypatch, capsys):
    """Runs a command, and gives its JSON; or, if it `fails`, its message."""
    monkeypatch.chdir(tmp_path)
    Path("ads.kset").write_text(SPLIT)

    def call(line, fails=False):
        try:
            status = main([*shlex.split(line), "--json"])
        except SystemExit as stop:
            status = stop.code
        out, err = capsys.readouterr()
        assert status == (2 if fails else 0), err
        return err if fails else json.loads(out)

    return call


def counts(facts):
    return facts["asked"], facts["told"], facts["pending"]


def exported(scribble):
    scribble(f"{STATUS} --export history.csv")
    with open("history.csv", newline="") as file:
        return list(csv.DictReader(file))


def test_a_rounded_play_is_the_one_stored(scribble):
    play = scribble(f"{ASK} --id monday --round-to 0.01")
    amounts = [Decimal(str(value)) for value in play["values"].values()]
    assert sum(amounts) == 100
    assert all(amount == round(amount, 2) for amount in amounts)
    assert scribble(f"{ASK} --id monday") == play
    assert Decimal(exported(scribble)[0]["x[1]"]) == amounts[0]


def test_a_play_that_cannot_be_rounded_is_not_stored(scribble):
    scribble(ASK)
    assert "multiples of 7" in scribble(f"{ASK} --round-to 7", fails=True)
    assert counts(scribble(STATUS)) == (1, 0, 1)


def test_negative_outcomes_and_amendments(scribble):
    id = scribble(ASK)["id"]
    scribble(f"{TELL} --id {id} --loss -1e3")
    scribble(f"{TELL} --id {id} --loss -1000")
    assert "amend" in scribble(f"{TELL} --id {id} --loss 5", fails=True)
    assert float(exported(scribble)[0]["loss"]) == -1000
    scribble(f"{TELL} --id {id} --loss 5 --amend")
    assert float(exported(scribble)[0]["loss"]) == 5


@pytest.mark.parametrize(
    "words",
    ["--id a --loss nan", "--id a --loss -inf", "--id a --loss ''", "--loss 1", "--id b --loss 1"],
)
def test_bad_outcomes_change_nothing(scribble, words):
    scribble(f"{ASK} --id a")
    scribble(f"{TELL} {words}", fails=True)
    assert counts(scribble(STATUS)) == (1, 0, 1)


def test_an_import_is_all_or_nothing(scribble):
    for id in "ab":
        scribble(f"{ASK} --id {id}")
    Path("told.csv").write_text("id,reward\na,1\nc,2\n")
    assert "line 3" in scribble(f"{TELL} --from told.csv", fails=True)
    assert counts(scribble(STATUS)) == (2, 0, 2)
    Path("told.csv").write_text("id,reward\na,1\nb,2\n")
    for _ in range(2):
        assert counts(scribble(f"{TELL} --from told.csv")) == (2, 2, 0)


def test_an_export_imports_again(scribble):
    Path("ads.kset").write_text("var id, reward, status >= 0\nid + reward + status == 1")
    for id in ("=sum", "007", "late"):
        scribble(f"{ASK} --id {id}")
    scribble(f"{TELL} --id =sum --reward 1.234")
    scribble(f"{TELL} --id 007 --reward -0.1")
    before = exported(scribble)
    assert [row["id"] for row in before] == ["'=sum", "007", "late"]
    assert counts(scribble(f"{TELL} --from history.csv")) == (3, 2, 1)
    assert exported(scribble) == before
    assert "overwrite" in scribble(f"{STATUS} --export ./ads.db", fails=True)


def test_a_changed_set_needs_migrate(scribble):
    scribble(f"{ASK} --id old")
    Path("ads.kset").write_text(f"# A comment\n{SPLIT}")
    scribble(ASK)
    larger = "--param total=200"
    assert counts(scribble(f"migrate ads.kset --state ads.db {larger} --dry-run")) == (2, 0, 2)
    assert "migrate" in scribble(f"{ASK} {larger}", fails=True)
    scribble(f"migrate ads.kset --state ads.db {larger}")
    assert sum(scribble(f"{ASK} {larger}")["values"].values()) == pytest.approx(200)
    assert counts(scribble(f"{TELL} --id old --reward 1")) == (3, 1, 2)


def test_asking_again_does_not_parse(scribble):
    scribble(ASK)
    command = [sys.executable, "-X", "importtime", "-m", "scribble_dsl", *ASK.split()]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert not {"lark", "tqdm", "sympy", "cvxpy"} & set(imports.split())
