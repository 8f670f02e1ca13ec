"""One set, written in each format: as it should be, as people save it, and damaged."""

import gzip
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scribble_dsl.errors import ModelError
from scribble_dsl.expressions.description import Relation
from scribble_dsl.frontends import limits
from scribble_dsl.frontends.files import read_model_file

TEXTS = {
    "lp": """Maximize
 gain: y + 2 x + 5
Subject To
 cap: 2 y + 3 x <= 4
 tie: y - x = 0.5
Bounds
 y <= 7
End
""",
    "mps": """NAME demo
OBJSENSE MAXIMIZE
ROWS
 N gain
 L cap
 E tie
COLUMNS
 y gain 1 cap 2
 y tie 1
 x gain 2 cap 3
 x tie -1
RHS
 rhs cap 4 gain -5
 rhs tie 0.5
BOUNDS
 UP bnd y 7
ENDATA
""",
    "ine": """a title
linearity 1 2
begin
5 3 rational
4 -2 -3
-1/2 1 -1
0 1 0
7 -1 0
0 0 1
end
maximize 5 1 2
""",
}
ROWS = [[4, -2, -3], [-0.5, 1, -1], [0, 1, 0], [7, -1, 0], [0, 0, 1]]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")

    def read(suffix, content, **options):
        path = folder / f"model.{suffix}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_model_file(path, **options)

    return read


def numbers(expression):
    return [*expression.offset, *expression.matrix(2).toarray()[0]]


def assert_is_the_set(description):
    assert [numbers(c.expression) for c in description.constraints] == ROWS
    assert [c.relation is Relation.ZERO for c in description.constraints] == [0, 1, 0, 0, 0]
    assert numbers(description.objective.expression) == [5, 1, 2]
    assert description.objective.maximize


@pytest.mark.parametrize("suffix", TEXTS)
def test_every_way_of_saving_gives_the_same_set(read, suffix, capfd):
    text = TEXTS[suffix]
    assert_is_the_set(read(suffix, text))
    assert_is_the_set(read(suffix.upper() + ".GZ", gzip.compress(text.encode())))
    assert_is_the_set(read(suffix, "\ufeff" + text.strip().replace("\n", " \r\n\r\n")))
    assert_is_the_set(read(suffix, text.replace(" ", "\xa0").replace("-", "−")))
    assert capfd.readouterr() == ("", "")


def test_names_and_lines(read):
    description = read("mps", TEXTS["mps"])
    assert description.graph.variables(played=True)[0] == ["y", "x"]
    assert str(description.constraints[0].origin) == "cap: ... <= 4 (line 5)"
    assert str(description.constraints[2].origin) == "y: 0 <= y <= 7 (line 16)"
    assert str(read("lp", TEXTS["lp"]).constraints[1].origin) == "tie: ... == 0.5 (line 5)"
    assert str(read("ine", TEXTS["ine"]).constraints[0].origin) == "row 1: 4 -2 -3 (line 5)"


@pytest.mark.parametrize(
    ("suffix", "old", "new", "cause", "line"),
    [
        ("lp", "3 x", "3 x + 1", "constant on the left", 4),
        ("lp", "3 x", "[ x^2 ]", "quadratic", 4),
        ("lp", "3 x", "1e-13 x", "1e-12 or less", None),
        ("lp", "3 x", "3,5x", "comma", None),
        ("lp", "End", "SOS\n s: S1:: x:1 y:2\nEnd", "SOS", 8),
        ("lp", "End", "Semi\n y\nEnd", "semi-continuous", None),
        ("lp", "End", "General\n y\nEnd", "--relax", None),
        ("mps", "y tie 1", "y tie", "whole line of COLUMNS", 9),
        ("mps", "y tie 1", "y tye 1", "`tye` is not declared", 9),
        ("mps", "y tie 1", "y cap 1", "duplicate", None),
        ("mps", "y tie 1", "y tie 1,5", "Illegal coefficient", None),
        ("mps", "x tie", "y tie", "stand together", 11),
        ("mps", " x ", " NAME ", "for a heading", 10),
        ("mps", "E tie", "E cap", "twice", 6),
        ("mps", "bnd y", "bnd z", "`z` is not declared", 16),
        ("mps", "rhs tie", "other tie", "two vectors", 14),
        ("mps", "ROWS", "OBJNAME\n gain\nROWS", "OBJ", 3),
        ("mps", "ENDATA", "QCMATRIX cap\n x x 1\nENDATA", "Quadratic", None),
        ("ine", "a title", "V-representation", "vertices", 1),
        ("ine", "linearity 1 2", "linearity 1 6", "no row 6", 2),
        ("ine", "linearity 1 2", "linearity 2 2", "count", 2),
        ("ine", "5 3", "6 3", "announces 6 rows", 10),
        ("ine", "5 3", "99999999999 3", "too many", 4),
        ("ine", "4 -2 -3", "4 -2", "3 numbers", 5),
        ("ine", "-1/2", "1/0", "not a number", 6),
        ("ine", "-1/2", "1e-999", "range", 6),
        ("ine", "5 1 2", "1 2", "2 numbers, not 3", 11),
    ],
)
def test_refusals(read, suffix, old, new, cause, line):
    with pytest.raises(ModelError, match=cause) as caught:
        read(suffix, TEXTS[suffix].replace(old, new))
    assert caught.value.line == line


@pytest.mark.parametrize("suffix", TEXTS)
def test_a_file_cut_anywhere_before_its_end_is_refused(read, suffix):
    for length in range(TEXTS[suffix].lower().rindex("end") + 3):
        with pytest.raises(ModelError, match=r"cut off|empty|no line `begin`"):
            read(suffix, TEXTS[suffix][:length])


def test_bad_gzip_and_parameters(read):
    with pytest.raises(ModelError, match="cut off"):
        read("lp.gz", gzip.compress(TEXTS["lp"].encode())[:-9])
    with pytest.raises(ModelError, match="too many bytes"):
        read("ine.gz", gzip.compress(b" " * (limits.FILE_SIZE.most + 1), 1))
    with pytest.raises(ModelError, match="no parameter `n`"):
        read("lp", TEXTS["lp"], params={"n": 1})


@pytest.mark.parametrize("vector", ["", "spread"])
def test_a_range_gives_a_row_its_other_side(read, vector):
    text = TEXTS["mps"].replace("BOUNDS", f"RANGES\n {vector} cap 1\nBOUNDS")
    lower, upper = read("mps", text).constraints[:2]
    assert [numbers(lower.expression), numbers(upper.expression)] == [[-3, 2, 3], ROWS[0]]


def test_integers_can_be_relaxed(read):
    assert_is_the_set(read("lp", TEXTS["lp"].replace("End", "General\n y\nEnd"), relax=True))


def test_a_quadratic_objective_is_left_out(read):
    with pytest.warns(UserWarning, match="quadratic"):
        assert read("lp", TEXTS["lp"].replace("+ 5", "+ [ x^2 ] / 2")).objective is None


def test_lrs_spellings(read):
    text = TEXTS["ine"].replace("5 3", "***** 3").replace("4 -2 -3", "4 -2\n-3")
    assert_is_the_set(read("ine", text.replace("maximize", "maximize\n")))
    first = read("ine", text.replace("a title", "nonnegative")).constraints[0]
    assert np.array_equal(first.expression.matrix(2).toarray(), np.eye(2))


@given(st.integers(1, 10**200), st.integers(1, 10**200))
def test_fractions_are_rounded_once(read, top, bottom):
    scale = 10**400
    description = read("ine", f"begin\n1 2 rational\n{top * scale}/{bottom * scale} 1\nend")
    assert description.constraints[0].expression.offset[0] == float(Fraction(top, bottom))


def test_an_indented_name_may_start_with_a_star(read):
    assert_is_the_set(read("mps", TEXTS["mps"].replace(" x ", " *x ")))
