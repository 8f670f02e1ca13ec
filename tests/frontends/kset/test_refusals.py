"""Bad texts end in a ModelError with the place, the cause and the fix."""

import contextlib
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scribble_dsl.errors import ModelError
from scribble_dsl.expressions.functions import FUNCTIONS
from scribble_dsl.frontends.files import read_model_file
from scribble_dsl.frontends.kset import parse_value, read
from scribble_dsl.geometry.lowering import lower

START = "set C = {email, search}; param n = 2; var x[3], y, s[C], X[2, 2]\n"
REFUSED = {
    "y <= 1,000,000": "1_000_000",
    "y in [0, 10,000]": "10_000",
    "y <= 1 000": "side by side",
    "// note": "with #",
    "y <= n % 2": "mod(a, b)",
    "y <= 10 % n": "mod(a, b)",
    "y <= 1/-2y": "(1/-2)*y or 1/(-2*y)",
    "x[:2] <= 1": "1..5",
    "x[1:] <= 1": "1..5",
    "set I = 1:3": "1..n",
    "x[4] <= 1": "not in 1..3",
    "x[-1] <= 1": "not in 1..3",
    "x[1.5] <= 1": "whole numbers",
    "x[y] <= 1": "cannot depend on a variable",
    "x[1, 1] <= 1": "2 indices",
    "s[emial] <= 1": "Did you mean email?",
    "x1 <= 1": "Did you mean x[1]?",
    "Y <= 1": "Did you mean y?",
    "nrom(x) <= 1": "Did you mean norm?",
    "x(1) <= 1": "x[...]",
    "trace(X, 1) <= 1": "Write trace(x).",
    'sum("a") <= 1': "not the text",
    "norm(X, 3) <= 1": "pnorm(X, 3)",
    "X >> 0": "var X[2, 2] symmetric",
    "lambda_max(X) <= 1": "(X + X') / 2",
    "log_det([[1, y], [0, 1]]) >= 0": "[1, 2] and [2, 1] differ",
    "var k >= 0, integer": "integer variables",
    "var k >= 0 binary": "integer variables",
    "int k": "integer variables",
    "y in {0, 1}": "integer variables",
    "y in [0, 1)": "does not match",
    "y >= 0 and y <= 1": "with ;",
    "0 <= y, y <= 1": "two readings",
    "(y <= 1) <= 1": "condition",
    "y + 1": "nothing is compared",
    "y <= (1": "never closed",
    "y <=": "ends too soon",
    "y y <= 1": "y * y",
    "max 2y": "Did you mean maximize?",
    "parma k = 1": "Did you mean param?",
    "sum x <= 1": "sum(...)",
    "var 0 <= k <= 1": "name first",
    "set D = {paid mail}": '"paid mail"',
    "for i in 1..3: x[i] <= 1": "after its constraint",
    "y <= 1 \\": "after an operator",
    "var round": "reserved",
    "var y": "already declared, on line 1",
    "set D = {a, a}": "twice",
    "y <= €5": "euro sign",
    "y <= $5": "dollar sign",
    "y\u200b <= 5": "zero width space",
    "x <= [1, 2]": "length 3 and a vector of length 2",
    "x <= [1 -2]": "shapes do not match",
    "X * s <= 1": "Write @",
    "param A = [[1, 2], [3]]": "same length",
    "param A = [1 2]": "comma",
    "X >> 1": "eye(2)",
    "x >> 0": "square matrix",
    "x / y <= 1": "convex",
    "sin(y) <= 1": "data only",
    "y <= 1/0": "division by zero",
    "y <= log(-1)": "not a finite number",
    "y <= 1e999": "too large",
    "y >= inf": "not a finite number",
    "param k = y": "must be constant",
    "y <= round": "cannot be used in a constraint",
    "param k = normal(0, 1)": "cannot be used in a param",
    "let r = round; let q = 2r; y <= q": "q changes each round",
    "minimize x": "needs a scalar",
    "minimize y; maximize y": "already",
    "minimize normal([0, 0], [1, 1, 1]) @ x": "shapes do not match",
    "rounds 0": "at least 1",
    "seed 1; seed 2": "twice",
    "param seed = 1; seed 2": "has made seed a name",
    "var z[0]": "at least 1",
    'param P = csv("absent.csv")': "absent.csv",
}
TOO_LARGE = [
    "var z[1000000000]",
    "var z[10^6, 10^6, 10^6]",
    "var z[2000, 2000]",
    "set I = 1..10^12",
    "y <= 9^9^9^9",
    "y <= " + "(" * 10_000 + "1" + ")" * 10_000,
    "y <= " + "-" * 10_000 + "1",
    "y <= x" + "'" * 10_000,
    "y <= " + "sum(1 for i in 1..1 if " * 64 + "1" + ")" * 64,
    "y <= 1 for i in 1..10^4, j in 1..10^4",
    "y <= sum(sum(1 for i in 1..10^4) for j in 1..10^4)",
    "var z[10^5]; z <= sum(z)",
    "var z[10^5]; diag(z) >> 0",
    "param A = ones(10^5, 1) @ ones(1, 10^5)",
]


@pytest.mark.parametrize("text", REFUSED)
def test_refused(text):
    with pytest.raises(ModelError, match=re.escape(REFUSED[text])) as caught:
        read(START + text)
    assert caught.value.line == 2


@pytest.mark.parametrize("text", TOO_LARGE, ids=lambda text: text[:40])
def test_too_large(text):
    with pytest.raises(ModelError, match=r"the limit is|too large") as caught:
        read(START + text)
    assert caught.value.line == 2


@pytest.mark.parametrize("text", ["x^6 + 1e-320 y^6 <= 1", "x^2 + x*y + y^2 <= 1e308"])
def test_an_overflow_in_lowering_is_refused(text):
    with pytest.raises(ModelError, match="too large to compute"):
        lower(read(text))


def test_a_whole_message():
    with pytest.raises(ModelError) as caught:
        read("var spend\n0 <= spedn <= 1", file="ads.kset")
    assert str(caught.value).splitlines() == [
        "ads.kset, line 2, column 6: unknown name spedn",
        "    0 <= spedn <= 1",
        "         ^^^^^",
        "Did you mean spend?",
    ]


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("# nothing", "no variables"),
        ("z <= 1\nvar x", "line 1.*unknown name z"),
        ("x <= n\nparam n = 1", "line 1.*before it is declared"),
        ("x[1] <= 1", r"var x\[3\]"),
    ],
)
def test_undeclared_names(text, says):
    with pytest.raises(ModelError, match=says):
        read(text)


def test_unreadable_files(tmp_path):
    path = tmp_path / "old.kset"
    with pytest.raises(ModelError, match="cannot read"):
        read_model_file(path)
    path.write_bytes("var x\n# café".encode("latin-1"))
    with pytest.raises(ModelError, match=r"line 2.*UTF-8"):
        read_model_file(path)


@pytest.mark.parametrize("text", ["", "1; 2", "1, 2", "10,000", "abc", "1 <= 2", "round", "inf"])
def test_bad_values(text):
    with pytest.raises(ModelError):
        parse_value(text)


LEAVES = [
    "x",
    "y",
    "s",
    "X",
    "C",
    "n",
    "0",
    "1",
    "-2",
    "0.5",
    "inf",
    "round",
    "email",
    '"fro"',
    "{}",
]
FORMS = [
    *(f"({{}} {operator} {{}})" for operator in [*"+-*/@^·<", "..", "==", "and", "in"]),
    *(f"{name}({{}})" for name in [*FUNCTIONS, "csv"]),
    *(f"{name}({{}}, {{}})" for name in [*FUNCTIONS, "normal", "uniform"]),
    *["({})[{}]", "({})[:, {}]", "[{}, {}]", "({})'", "sum({}, axis={})", "{{{}, {}}}"] * 5,
    *["[{} for i in {}]", "mean({} for i in {})", "({} if {} else 1)", "({})[1..0]"] * 5,
]
EXPRESSIONS = st.recursive(
    st.sampled_from(LEAVES),
    lambda inner: st.builds(str.format, st.sampled_from(FORMS), inner, inner),
    max_leaves=6,
)
STATEMENTS = ["{} <= {}", "{} >> {}", "minimize {}", "param p[{}] = {}", "var v[{}] in {}"]
PIECES = [
    *LEAVES,
    *"()[]{},;:+*/^'=<\n%.|#\"",
    "var",
    "for",
    "in",
    "if",
    "seed",
    "let",
    "subject to",
]


@settings(max_examples=300)
@given(
    st.builds(str.format, st.sampled_from(STATEMENTS), EXPRESSIONS, EXPRESSIONS)
    | st.lists(st.sampled_from(PIECES)).map(" ".join)
    | st.text()
)
def test_any_text_gives_a_description_or_a_model_error(text):
    with contextlib.suppress(ModelError):
        assert read(START + text).graph.size >= 10
