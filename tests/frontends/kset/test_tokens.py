"""A term that is read as one token, against the same text with spaces that keep it in pieces."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scribble_dsl.errors import ModelError
from tests.frontends.kset.reading import evaluate

BEFORE = ["x[1]", "-x[1]", "6 / c[2]", "2^c[1]", "3 * x[2]", "[1, 2] @ x[1..2]"]
NUMBERS = ["2", "2.", ".5", "1e-3", "1_000", "5%"]
AFTER = ["", " + 1", "- 3*x[1] + 1", "^2", " * 2", " / 4", " if 1 > 2 else 7"]


@settings(derandomize=True)
@given(*map(st.sampled_from, [BEFORE, "+-", NUMBERS, AFTER, ["", " "]]))
def test_spaces_do_not_change_a_sum(before, sign, number, after, space):
    def value(gap):
        term = gap.join(["", sign, number, "*", "x[3]"])
        return evaluate(f"param c = [2, 3]; var x[3]; {before}{term}{after}", [1, 10, 100])

    assert value(space) == value("  ")


@pytest.mark.parametrize(
    ("entry", "says", "length"), [("y[2]", "unknown name y", 1), ("x[4]", "4 is not in 1..3", 4)]
)
def test_an_error_points_inside_a_term(entry, says, length):
    with pytest.raises(ModelError, match=says) as caught:
        evaluate(f"var x[3]\nx[1] + 2.5*{entry}")
    span = caught.value.span
    assert (span.line, span.column, span.length) == (2, 12, length)
