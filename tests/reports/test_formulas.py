import json

import numpy as np
import pytest
import sympy

import scribble_dsl as sd
from scribble_dsl.cli import main
from scribble_dsl.geometry import notation, symbolic
from scribble_dsl.reports.derivatives import derivatives

SETS = [
    "var x[2]; norm(x - 0.1) <= 0.3",
    "var x, y, t; norm([x, y]) <= t; t <= 1",
    "var x, y; exp(x) <= y; y <= 2 + x",
    "var x, y; [[1, x], [x, y]] >> 0; y + x / 2 <= 1",
]


@pytest.fixture
def printed(tmp_path, capsys):
    def barrier(text, *options):
        path = tmp_path / "set.kset"
        path.write_text(text, encoding="utf-8")
        assert main(["barrier", str(path), *options]) == 0
        return capsys.readouterr().out

    return barrier


def inside(model):
    x = 0.7 * model.center + 0.3 * model.minimize(np.arange(1, len(model.names) + 1))
    return x, dict(zip(model.symbols, x, strict=True))


@pytest.mark.parametrize("text", SETS)
def test_the_text_reads_back_as_the_barrier(text):
    model = sd.parse(text)
    again = sd.parse(f"{text}; barrier {notation.text(model.barrier.expression)}")
    x, values = inside(model)
    assert float(again.own.expression.subs(values)) == pytest.approx(model.barrier.value(x))


@pytest.mark.parametrize("text", SETS)
def test_the_derivatives_are_those_of_the_kernels(text):
    model = sd.parse(text)
    x, values = inside(model)
    found = derivatives(symbolic.excerpt(model.body, None, 100))
    entries = {each.by: float(each.value.subs(values)) for each in found.equations}
    gradient = [entries[a,] for a in model.symbols]
    hessian = [
        [entries.get((a, b), entries.get((b, a), 0)) for a in model.symbols] for b in model.symbols
    ]
    np.testing.assert_allclose(gradient, model.barrier.gradient(x))
    np.testing.assert_allclose(hessian, model.barrier.hessian(x), atol=1e-12)


def test_a_ball_and_a_cone_look_like_themselves(printed):
    out = printed("var x, y, t\nball: norm([x, y]) <= 2\nnorm([x, y]) <= t")
    assert "ball: norm([x, y]) <= 2 (line 2), theta 1\n    - log(4 - x^2 - y^2) + log(2)" in out
    assert "theta 2\n    - log(t^2 - x^2 - y^2)\n" in out


def test_ones_own_numbers_stay_short(printed):
    assert "0.7*log(x - 0.1)" in printed("x >= 0.1; barrier -0.7*log(x - 0.1)")


def test_a_large_determinant_stays_a_matrix(printed):
    out = printed("var X[4, 4] symmetric; X >> 0; trace(X) == 1", "--derivatives", "--json")
    assert json.loads(out)["derivatives"]["dM[1]/dX[1,1]"].startswith("[[1, 0, 0, 0], [0,")


def test_a_large_model_is_cut_off(printed):
    assert "Cut off: 2,500 more" in printed("var x[2000] in [0, 1]")
    assert "3,850" in sd.parse("var x[2000] in [0, 1]")._repr_latex_()


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("x[1,12]", "x_{1,12}"),
        ("my_x[5% of $]", r"\mathrm{my\_x}_{\mathrm{5\%\ of\ \$}}"),
        (r"x[\end{a}]", r"x_{\mathrm{\backslash{}end\{a\}}}"),
        ("λ", r"{\lambda}"),
    ],
)
def test_names_stay_text(name, expected):
    assert notation.latex(sympy.Symbol(name)) == expected


def test_a_notebook_gets_the_same_latex(printed):
    text = "disc: x^2 + y^2 <= 1"
    latex = printed(text, "--latex").strip()
    assert r"1 - x^{2} - y^{2}" in latex
    assert sd.parse(text)._repr_latex_() == f"$${latex}$$"
