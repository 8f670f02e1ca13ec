import io

import numpy as np
import pytest
from matplotlib.figure import Figure

import scribble_dsl as sd


def drawn(axes, gid):
    return [artist for artist in axes.get_children() if artist.get_gid() == gid]


def test_a_disc_with_a_run_on_the_callers_axes():
    model = sd.parse("var x, y; x^2 + y^2 <= 1; minimize x; rounds 300")
    result, axes = sd.run(model, keep_points=True), Figure().add_subplot()
    assert sd.plot(model, result, axes) is axes
    assert "shadow" not in axes.get_title()
    assert np.array_equal(drawn(axes, "plays")[0].get_xydata(), result.points)
    assert len(drawn(axes, "level")) == 5 and len(drawn(axes, "dikin")) == 7
    for ellipse in drawn(axes, "dikin"):
        assert np.linalg.norm(ellipse.get_xy(), axis=1).max() <= 1


def test_three_shares_make_a_triangle():
    axes = sd.plot(sd.parse("var x[3] >= 0; sum(x) == 50"))
    assert [text.get_text() for text in axes.texts] == ["x[1]", "x[2]", "x[3]"]
    assert np.ptp(drawn(axes, "set")[0].get_xy(), axis=0) == pytest.approx([1, 0.866], abs=1e-3)


@pytest.mark.parametrize(
    ("text", "variables", "labels", "is_shadow"),
    [
        ("var x in [0, 5]", None, ("x", "R − R(x1)"), False),
        ("var x, y >= 0; x + y == 1", "y,x", ("y", "R − R(x1)"), False),
        ("var x[4] in [0, 1]; x[1] == 0.5; x[2] == x[3]", None, ("x[2]", "x[4]"), False),
        ("var x[3] in [0, 1]", ["x[3]"], ("x[3]", "R − R(x1)"), True),
        ("var X[2, 2] in [0, 1]", "X[2, 1], X[1,2]", ("X[2,1]", "X[1,2]"), True),
        ("var x[2]; aux u[2]; -u <= x <= u; sum(u) <= 1", None, ("x[1]", "x[2]"), False),
        ('set C = {"$a^$", b}; var x[C] in [0, 1]', None, ("x[$a^$]", "x[b]"), False),
    ],
)
def test_which_variables_are_shown(text, variables, labels, is_shadow):
    axes = sd.plot(sd.parse(text), variables=variables)
    axes.figure.savefig(io.BytesIO(), format="svg")
    assert (axes.get_xlabel(), axes.get_ylabel()) == labels
    assert ("shadow" in axes.get_title()) == is_shadow


@pytest.mark.parametrize(
    ("text", "variables", "message"),
    [
        ("var x[3] in [0, 1]", "x[1],x[4]", r"'x\[4\]' is not a variable"),
        ("var x[3] in [0, 1]", "x[1],x[1]", "two different"),
        ("var x[3] in [0, 1]", "x[1],x[2],x[3]", "two different"),
        ("var x[3] in [0, 1]; x[2] == 1/2", "x[1],x[2]", "only one value"),
        ("var x; x == 1", None, "single point"),
        ("graph G = {s->t}; path x in G from s to t", "a,b", "network"),
    ],
)
def test_refusals(text, variables, message):
    with pytest.raises(ValueError, match=message):
        sd.plot(sd.parse(text), variables=variables)
