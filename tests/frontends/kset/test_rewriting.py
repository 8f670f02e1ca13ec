"""However a random model is written down, it has the same set and the same center."""

from dataclasses import dataclass

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import scribble_dsl as sd

SIZE = 3
SEEDS = st.integers(0, 2**32 - 1)
# Convex functions of a vector, as text and as NumPy computes them.
FUNCTIONS = {
    "sum({})": np.sum,
    "norm({})": np.linalg.norm,
    "norm({}, 1)": lambda v: np.abs(v).sum(),
    "max({})": np.max,
    "sum_squares({})": lambda v: v @ v,
    "sum(exp({}))": lambda v: np.exp(v).sum(),
}


@dataclass
class Inequality:
    """function(matrix @ x + shift) <= bound"""

    function: str
    matrix: np.ndarray
    shift: np.ndarray
    bound: float

    def slack(self, x):
        return self.bound - FUNCTIONS[self.function](self.matrix @ x + self.shift)

    def text(self, scale=1.0, flipped=False):
        left = self.function.format(f"{self.matrix.tolist()} @ x + {self.shift.tolist()}")
        left, right = f"{scale!r} * {left}", repr(scale * self.bound)
        return f"{right} >= {left}" if flipped else f"{left} <= {right}"


def random_inequalities(random):
    """A ball, which bounds the set, and up to five others. The origin meets all of them."""
    inequalities = [Inequality("norm({})", np.eye(SIZE), np.zeros(SIZE), 2.0)]
    for function in random.choice(list(FUNCTIONS), random.integers(1, 6)).tolist():
        matrix, shift = random.normal(size=(2, SIZE)), random.normal(size=2)
        bound = float(FUNCTIONS[function](shift) + random.uniform(0.5, 3))
        inequalities.append(Inequality(function, matrix, shift, bound))
    return inequalities


def model_of(lines):
    return sd.parse("\n".join([f"var x[{SIZE}]", *lines]))


def assert_same_set(model, inequalities, random):
    for x in random.normal(size=(30, SIZE)) * random.uniform(0, 1.5, size=(30, 1)):
        slack = min(each.slack(x) for each in inequalities)
        assert abs(slack) < 1e-4 or model.contains(x) == (slack > 0)


@given(SEEDS)
def test_a_printed_model_reads_back_as_the_same_set(seed):
    random = np.random.default_rng(seed)
    inequalities = random_inequalities(random)
    assert_same_set(model_of(each.text() for each in inequalities), inequalities, random)


@given(SEEDS)
def test_reordering_rescaling_and_flipping_change_neither_the_set_nor_its_center(seed):
    random = np.random.default_rng(seed)
    inequalities = random_inequalities(random)
    plain = model_of(each.text() for each in inequalities)
    rewritten = model_of(
        inequalities[place].text(10 ** random.uniform(-4, 4), flipped=random.random() < 0.5)
        for place in random.permutation(len(inequalities))
    )
    assert_same_set(rewritten, inequalities, random)
    assert rewritten.theta == plain.theta
    np.testing.assert_allclose(rewritten.center, plain.center, atol=1e-6)
