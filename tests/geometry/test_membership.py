import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scribble_dsl.frontends.kset import read
from scribble_dsl.geometry.membership import Membership


def violations(description, x, auxiliary=None):
    return Membership(description, np.ones(len(x))).violations(np.array(x), auxiliary=auxiliary)


def test_a_violation_names_its_constraint_and_its_worst_entry():
    (found,) = violations(read("var x[2]\nx >= 0\ncaps: x <= 1"), [1.5, 3])
    assert (found.label, found.line, found.amount) == ("caps", 3, 2)
    assert str(found) == "caps: x <= 1 (line 3) fails by 2"


@given(st.lists(st.floats(-2, 2), min_size=2, max_size=2))
def test_agrees_with_numpy(x):
    found = violations(read("var x[2]\nnorm(x) <= 1\nx[1]^2 <= x[2]\nsum(x) == 1"), x)
    amounts = {violation.line: violation.amount for violation in found}
    for line, expected in enumerate([np.hypot(*x) - 1, x[0] ** 2 - x[1], abs(sum(x) - 1)], 2):
        assert amounts.get(line, 0) == pytest.approx(max(expected, 0), abs=1e-7)


@pytest.mark.parametrize("width", [1e-9, 1, 1e6])
def test_the_tolerance_is_relative(width):
    membership = Membership(read(f"0 <= x <= {width}"), np.array([width]))
    for share, inside in [(1 + 1e-12, True), (-1e-17, True), (1 + 1e-6, False), (-1e-6, False)]:
        assert (not membership.violations(np.array([share * width]))) == inside


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_a_point_that_is_not_finite_fails_only_its_own_constraints(bad):
    found = violations(read("var x, y\n0 <= x <= 1\n0 <= y <= 1"), [bad, 0.5])
    assert {violation.line for violation in found} == {2}


def test_a_point_outside_the_domain_of_an_atom_fails():
    assert violations(read("var x, y; quad_over_lin(x, y) <= 1"), [1, -1])


def test_auxiliary_values_are_used():
    description = read("aux u; var x; x <= u")
    assert not violations(description, [2], auxiliary=[3])
    assert violations(description, [2], auxiliary=[1])
