"""docs/language.md says what the reader does."""

import re
from pathlib import Path

import pytest

from scribble_dsl.errors import ModelError
from scribble_dsl.expressions.expression import MAX_TERMS
from scribble_dsl.expressions.functions import FUNCTIONS
from scribble_dsl.frontends import limits
from scribble_dsl.frontends.kset import read
from tests.frontends.kset.reading import names

PAGE = (Path(__file__).parents[3] / "docs" / "language.md").read_text(encoding="utf-8")


def rows(heading):
    """The cells of the table under a heading."""
    section = PAGE.partition(f"# {heading}\n")[2].partition("\n#")[0]
    return [line[2:-2].split(" | ") for line in section.splitlines() if line.startswith("| ")][1:]


def code(cell):
    return re.findall("`(.*?)`", cell.replace(r"\|", "|"))


@pytest.mark.parametrize("text", re.findall(r"```kset\n(.*?)```", PAGE, re.DOTALL))
def test_snippets_are_read(text, tmp_path):
    (tmp_path / "prices.csv").write_text("oil,gold\n1,2\n1.1,1.9\n1.2,2.1\n")
    assert names(read(text, folder=tmp_path))


@pytest.mark.parametrize(("refused", "fix"), rows("Refusals"))
def test_refusals_give_the_listed_fix(refused, fix):
    with pytest.raises(ModelError) as caught:
        read("var x[3]\n" + code(refused)[0])
    assert all(piece in caught.value.cause + caught.value.fix for piece in code(fix))


def test_every_function_is_listed():
    assert {name for _, listed in rows("Functions") for name in code(listed)} >= set(FUNCTIONS)


def test_the_limits_are_the_real_ones():
    real = {each.what: each.most for each in vars(limits).values() if type(each) is limits.Limit}
    real["entries or terms in one expression"] = MAX_TERMS
    assert {what: int(most.replace(",", "")) for most, what in rows("Limits")} == real
