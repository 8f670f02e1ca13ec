import numpy as np
import pytest
import sympy
from sympy import cos, exp, log, sin, sqrt, tan

from scribble_dsl.checks import jets
from scribble_dsl.cones.tape import Tape

x, y, step = sympy.symbols("x y step")
FORMULAS = [
    -log(1 - x**2 - y**2) + 3,
    x * y * exp(x / y) + log(2) * sqrt(x + y),
    sin(x * y) + cos(x**3) - tan(y**2),
    x**y + 2**x + sqrt(2),
]


@pytest.mark.parametrize("formula", FORMULAS, ids=str)
def test_floats_and_mpmath_agree_with_sympy(formula):
    point, direction, tape = np.array([0.3, 0.6]), np.array([0.7, -1.1]), Tape.of([formula], [x, y])
    line = formula.xreplace({x: 0.3 + 0.7 * step, y: 0.6 - 1.1 * step})
    expected = pytest.approx([float(line.diff(step, k).subs(step, 0)) for k in range(4)])
    assert jets.along(tape, point[:, None], direction[:, None])[:, 0] == expected
    precise = jets.precisely(lambda at: tape.exact(at)[0], point, direction)
    assert list(map(float, precise)) == expected


def test_a_whole_power_has_derivatives_at_zero():
    found = jets.along(Tape.of([x**2], [x]), np.zeros((1, 1)), np.ones((1, 1)))
    assert found[:, 0].tolist() == [0, 0, 2, 0]


def test_uncertainty_grows_toward_a_pole():
    tape = Tape.of([-log(1 - x)], [x])
    assert jets.uncertainty(tape, np.array([1 - 1e-9])) == pytest.approx(4.4e-7, rel=0.1)
