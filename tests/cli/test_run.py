import csv
import json
import signal
import subprocess
import sys

import numpy as np
import pytest

from scribble_dsl.cli import main

SPLIT = 'param total = 1\nset C = {a, "=b"}\nvar x[C] >= 0\nsum(x) == total\nmaximize [1, 2] @ x\n'


@pytest.fixture
def scribble(tmp_path, monkeypatch, capsys):
    """Runs a command on a model's text, and gives its status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def call(command, text, *options):
        (tmp_path / "model.kset").write_text(text)
        return main([command, "model.kset", *options]), *capsys.readouterr()

    return call


def test_check_takes_params(scribble):
    status, out, _ = scribble("check", SPLIT, "--json", "--param", "total=10_000")
    facts = json.loads(out)
    assert (status, facts["dimension"], facts["variables"]) == (0, 1, ["x[a]", "x[=b]"])
    assert list(facts["center"].values()) == pytest.approx([5000, 5000])


def test_run_reports_to_people(scribble):
    status, out, _ = scribble("run", SPLIT, "--rounds", "1e3", "--method", "paper")
    assert status == 0
    for part in ("theta 2", "staying at x1 has 500", "Theorem 5.3", "recommended", "x[a]"):
        assert part in out


def test_a_short_run_names_the_hybrid(scribble):
    assert "hybrid" in scribble("run", SPLIT, "--rounds", "10")[1]
    assert "hybrid" not in scribble("run", SPLIT, "--rounds", "1000")[1]


def test_run_reads_rewards_and_writes_plays(scribble, tmp_path):
    (tmp_path / "rewards.csv").write_text("=b,a\n" + "1,3\n" * 200)
    _, out, _ = scribble("run", SPLIT, "--rewards", "rewards.csv", "--plays", "plays.csv", "--json")
    header, *rows = csv.reader((tmp_path / "plays.csv").read_text().splitlines())
    plays, facts = np.array(rows, dtype=float), json.loads(out)
    assert header == ["round", "x[a]", "x[=b]", "reward"]
    np.testing.assert_allclose(plays[:, 3], plays[:, 1:3] @ [3, 1])
    assert facts["regret"] == pytest.approx(600 - plays[:, 3].sum())


@pytest.mark.parametrize(
    ("text", "options", "says"),
    [
        ("var x\n0 <= x <= (1", [], "line 2"),
        ("var x\n0 <= y <= 1", [], "y"),
        ("var x[3]\n[1, 2] @ x <= 1", [], "line 2"),
        ("var x\nx^2 >= 1", [], "convex"),
        ("var x\nx >= 2\nx <= 1", [], "empty"),
        ("var x\nx >= 2", [], "unbounded"),
        (SPLIT, ["--losses", "nan.csv"], "line 2"),
        (SPLIT, ["--losses", "absent.csv"], "absent.csv"),
        (SPLIT, ["--plays", "model.kset"], "overwrite"),
        (SPLIT, ["--param", "total"], "NAME=VALUE"),
    ],
)
def test_bad_input_has_status_2(scribble, tmp_path, text, options, says):
    (tmp_path / "nan.csv").write_text("1,2\nnan,3\n")
    status, out, err = scribble("run", text, "--rounds", "2", *options)
    assert (status, out) == (2, "")
    assert says in err


def test_a_portfolio_of_real_stocks(scribble, shared, tmp_path):
    prices = shared / "data/prices/djia.csv"
    text = f"""
        set Stocks = columns("{prices}")
        param P = csv("{prices}")
        var w[Stocks] >= 0
        sum(w) == 1; w <= 10%; norm(w - 1/30) <= 0.15
        maximize (P[round + 1] / P[round] - 1) @ w
    """
    assert scribble("run", text, "--plays", "plays.csv")[0] == 0
    w = np.loadtxt(tmp_path / "plays.csv", delimiter=",", skiprows=1)[:, 1:31]
    assert len(w) == 506 and w.min() >= 0 and w.max() <= 0.1
    assert np.abs(w.sum(axis=1) - 1).max() < 1e-12
    assert np.linalg.norm(w - 1 / 30, axis=1).max() <= 0.15
    status, out, _ = scribble("validate", text, "--json")
    facts = json.loads(out)
    assert status == 0 and facts["center_error"] < 1e-6 and facts["argmin_error"] < 1e-3


def test_ctrl_c_reports_the_rounds_so_far(tmp_path):
    (tmp_path / "model.kset").write_text(SPLIT)
    script = f"""
import signal, sys, tqdm
from scribble_dsl.cli import main
signal.signal({signal.SIGINT:d}, signal.default_int_handler)
sys.stderr.isatty = lambda: True
tqdm.tqdm.update = lambda bar, n: signal.raise_signal({signal.SIGINT:d})
sys.exit(main(["run", "model.kset", "--rounds", "1e6"]))
"""
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 130
    assert "before Ctrl-C" in done.stdout and "Traceback" not in done.stderr
