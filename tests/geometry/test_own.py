"""A user's barrier in the engine."""

import mpmath
import numpy as np
import pytest
import sympy

import scribble_dsl as sd
from scribble_dsl.cones.tape import Tape

TEXTS = {
    "disc": "var x, y; x^2 + y^2 <= 1; barrier -2 log(1 - x^2 - y^2); theta 2",
    "weighted simplex": "var x[3] >= 0; sum(x) == 1; barrier -[1, 2, 3] @ log(x)",
    "diamond, which has a lift": (
        "var x, y; abs(x) + abs(y) <= 1\nbarrier -log(1 - (x + y)^2) - log(1 - (x - y)^2); theta 2"
    ),
    "through aux": "var x; aux u; 0 <= x <= u <= 1; barrier -log(x) - 2 log(u - x) - log(1 - u)",
}


def test_a_tape_matches_sympy():
    x, y = sympy.symbols("x y")
    formulas = [sympy.log(x) * y ** sympy.Rational(2, 3) / sympy.pi, sympy.tan(x / y) + sympy.E**y]
    tape, at = Tape.of(formulas, [x, y]), {x: sympy.Rational(3, 4), y: 2}
    np.testing.assert_allclose(tape.floats([0.75, 2]), [float(f.subs(at)) for f in formulas])
    with mpmath.workdps(50):
        assert abs(tape.exact([0.75, 2])[0] - formulas[0].subs(at).evalf(60)) < 1e-48
    assert np.isnan(tape.floats([-1, 2])[0]) and mpmath.isnan(tape.exact([-1, 2])[0])


@pytest.mark.parametrize("method", ["scribble", "paper", "newton"])
@pytest.mark.parametrize("name", ["disc", "weighted simplex", "diamond, which has a lift"])
def test_it_drives_every_learner(name, method):
    model, rng = sd.parse(TEXTS[name]), np.random.default_rng(0)
    table = rng.normal([1.0, -0.5, 0.2][: len(model.names)], 0.2, (10_000, len(model.names)))
    result = sd.run(model, table, method, keep_points=True)
    assert all(model.contains(x) for x in result.points[::100])
    assert result.regret < 0.4 * result.center_regret


def test_the_centre_is_the_users():
    np.testing.assert_allclose(sd.parse(TEXTS["weighted simplex"]).center, np.arange(1, 4) / 6)
    np.testing.assert_allclose(sd.parse(TEXTS["through aux"]).center, [0.25])


def test_the_derived_barrier_written_out_gives_the_same_plays():
    model = sd.parse("var x, y; x >= 0; y >= 0; x + 2 y <= 4; 3 x + y <= 6")
    own = model.with_barrier(model.barrier.expression, theta=model.theta)
    table = np.random.default_rng(0).normal(size=(50, 2))
    first, second = (sd.run(m, table, "paper", loss_bound=20.0).losses for m in (model, own))
    np.testing.assert_allclose(first, second, atol=1e-5)


def test_the_barrier_through_aux_is_the_marginal_one():
    barrier, x = sd.parse(TEXTS["through aux"]).barrier, 0.4
    # u = (2 + x) / 3 leaves -log(x) - 3 log(1 - x), plus a constant.
    assert barrier.value([x]) == pytest.approx(-np.log(x * (1 - x) ** 3 * 4 / 27))
    assert barrier.gradient([x]) == pytest.approx([-1 / x + 3 / (1 - x)])
    assert barrier.hessian([x])[0] == pytest.approx([1 / x**2 + 3 / (1 - x) ** 2])


def test_a_refuted_barrier_is_refused():
    model = sd.parse("var x; 0 <= x <= 1")
    (x,) = model.symbols
    with pytest.raises(sd.RefutedBarrier):
        sd.Learner(model.with_barrier(-0.5 * sympy.log(x * (1 - x))))


@pytest.mark.parametrize(
    ("formula", "says"),
    [
        ("-log(x)", "sympy expression"),
        (sympy.log(sympy.Symbol("z")), "names z"),
        (sympy.Integer(3), "constant"),
        (sympy.Abs(sympy.Symbol("x")), "Abs"),
    ],
)
def test_a_formula_that_is_no_barrier(formula, says):
    with pytest.raises(sd.ModelError, match=says):
        sd.parse("var x; 0 <= x <= 1").with_barrier(formula)
