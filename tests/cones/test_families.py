"""One test for every cone: its barrier restated in a few naive lines, against the kernels."""

import mpmath as mp
import numpy as np
import pytest
import sympy

from scribble_dsl.cones import barrier, families, formulas, generate
from scribble_dsl.cones.layout import lay_out

# For each case: the family, its weights, a point inside, and the gap.
CASES = {
    "rotated second-order": (
        families.QUADRATIC,
        [1.0],
        [2.0, 1.5, 0.3, -0.9, 0.5],
        lambda t, v, *z: t - sum(entry**2 for entry in z) / v,
    ),
    "exponential": (families.ENTROPY, [], [1.0, 0.5, 0.7], lambda t, w, v: t - w * mp.log(w / v)),
    "relative entropy": (
        families.ENTROPY,
        [],
        [2.0, 1.5, 0.7, 0.2, 0.9],
        lambda t, a, b, c, d: t - a * mp.log(a / b) - c * mp.log(c / d),
    ),
    "geometric mean": (
        families.GEOMETRIC,
        [0.2, 0.5, 0.3],
        [-0.5, 1.0, 2.0, 0.6],
        lambda t, a, b, c: t + a**0.2 * b**0.5 * c**0.3,
    ),
    "power": (
        families.POWER,
        [0.3, 0.7],
        [0.0, 1.0, 2.0, 0.6, -0.8],
        lambda t, a, b, y, z: t + a**0.3 * b**0.7 - (y**2 + z**2) / (a**0.3 * b**0.7),
    ),
    "semidefinite": (
        families.SEMIDEFINITE,
        [],
        [2.0, 0.5, 1.5, -0.3, 0.4, 1.0],
        lambda a, b, c, d, e, f: mp.det(mp.matrix([[a, b, d], [b, c, e], [d, e, f]])),
    ),
}


@pytest.fixture(params=CASES)
def case(request):
    family, weights, point, gap = CASES[request.param]
    return family, np.array(weights), np.array(point), gap


def cones_of(family, weights, point):
    return lay_out(0, [(family, len(point), weights)])


def test_every_family_has_a_case():
    assert {case[0] for case in CASES.values()} == set(families.FAMILIES)


def test_the_generated_file_is_current():
    assert generate.TARGET.read_text() == generate.source()


@pytest.mark.parametrize("seed", range(3))
def test_derivatives_match_mpmath(case, seed):
    family, weights, point, gap = case
    point = point * np.random.default_rng(seed).uniform(0.95, 1.05, len(point))
    cones, units = cones_of(family, weights, point), np.eye(len(point), dtype=int)

    def derivative(orders):
        with mp.workdps(30):
            return float(mp.diff(lambda *s: -mp.log(gap(*s)), tuple(point), tuple(orders.tolist())))

    gradient, root = barrier.derivatives(cones, point)
    assert barrier.value(cones, point) == pytest.approx(derivative(0 * units[0]))
    np.testing.assert_allclose(gradient, [derivative(a) for a in units], atol=1e-12)
    hessian = [[derivative(a + b) for a in units] for b in units]
    np.testing.assert_allclose((root.T @ root).toarray(), hessian, atol=1e-10)


def test_the_written_out_gap_is_the_same(case):
    family, weights, point, gap = case
    written = formulas.gap(family, *([sympy.Float(v) for v in part] for part in (point, weights)))
    assert float(written.doit()) == pytest.approx(float(gap(*point)))


def test_a_lift_brings_a_point_inside(case):
    family, weights, point, _ = case
    cones, outside = cones_of(family, weights, point), point - 50 * np.eye(len(point))[0]
    assert barrier.value(cones, outside) == np.inf
    assert np.isfinite(barrier.value(cones, outside + barrier.lift(cones, outside)))
