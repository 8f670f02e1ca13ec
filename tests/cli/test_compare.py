import csv
import json
from pathlib import Path

import pytest

from scribble_dsl.cli import main

BUDGET = str(Path(__file__).parents[2] / "examples" / "budget.kset")


@pytest.mark.parametrize("horizons", [["1e2,1e3"], ["100", "1000"], ["100,", "1_000"]])
def test_it_takes_lists_as_people_type_them(horizons, capsys):
    options = ["--methods", "scribble, center", "--seeds", "2", "--json"]
    assert main(["compare", BUDGET, "--horizons", *horizons, *options]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert (facts["methods"], facts["horizons"]) == (["scribble", "center"], [100, 1000])


def test_it_refuses_a_thousands_separator(capsys):
    with pytest.raises(SystemExit):
        main(["compare", BUDGET, "--horizons", "10,000"])
    assert "1e4" in capsys.readouterr().err


def test_it_prints_csv_and_writes_a_report(tmp_path, capsys):
    page = tmp_path / "page.html"
    options = ["--methods", "center", "--seeds", "2", "--csv", "--report", str(page)]
    assert main(["compare", BUDGET, *options]) == 0
    (row,) = csv.DictReader(capsys.readouterr().out.splitlines())
    assert (row["method"], row["horizon"]) == ("center", "5000")
    assert "center" in page.read_text(encoding="utf-8")


def test_the_report_does_not_overwrite_the_table(tmp_path, capsys):
    file = str(tmp_path / "out")
    assert main(["compare", BUDGET, "--csv", file, "--report", file]) == 2
    assert "the same file" in capsys.readouterr().err
