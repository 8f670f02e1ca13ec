import json
from pathlib import Path

import pytest

from scribble_dsl.cli import main

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize(
    ("name", "start"), [("a.png", b"\x89PNG"), ("a.SVG", b"<?xml"), ("a.pdf", b"%PDF")]
)
def test_writes_each_format(name, start, tmp_path, capsys):
    image = tmp_path / name
    words = ["plot", str(EXAMPLES / "routing.kset"), "-o", str(image), "--rounds", "50", "--json"]
    assert main(words) == 0
    assert json.loads(capsys.readouterr().out) == {"image": str(image), "rounds": 50}
    assert image.read_bytes().startswith(start)


def test_draws_a_chosen_pair(tmp_path, capsys):
    image = tmp_path / "a.svg"
    words = ["plot", str(EXAMPLES / "budget.kset"), "-o", str(image), "--variables"]
    assert main([*words, "spend[vidoe]"]) == 2
    assert "spend[video]" in capsys.readouterr().err and not image.exists()
    assert main([*words, "spend[video],spend[paid mail]"]) == 0
    assert "shadows from 3 dimensions" in capsys.readouterr().out
    assert "spend[paid mail]" in image.read_text(encoding="utf-8")


def test_an_objective_without_rounds_draws_the_set_alone(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("a.kset").write_text("var x, y in [0, 1]; minimize x")
    assert main(["plot", "a.kset", "-o", "a.png", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["rounds"] == 0
    assert main(["plot", "a.kset", "-o", "a.png", "--dpi", "1e6"]) == 2
    assert "--dpi has to be" in capsys.readouterr().err


def test_draws_x1_unless_there_are_losses(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("a.kset").write_text("graph G = {s->a, a->t, s->t}\npath x in G from s to t")
    Path("a.csv").write_text("1,2,4\n2,1,5\n")
    assert main(["plot", "a.kset", "-o", "a.svg"]) == 0
    assert "at x1" in capsys.readouterr().out
    assert main(["plot", "a.kset", "-o", "a.svg", "--losses", "a.csv"]) == 0
    assert "in 2 rounds" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("example", "name", "message"),
    [
        ("routing.kset", "a.txt", "end in .png"),
        ("routing.kset", "absent/a.png", "not a file in a folder"),
    ],
)
def test_refusals(example, name, message, tmp_path, capsys):
    assert main(["plot", str(EXAMPLES / example), "-o", str(tmp_path / name)]) == 2
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
