import numpy as np
import sympy
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from scribble_dsl.geometry.lattice import Lattice


@given(st.integers(0, 1000), st.integers(2, 16), st.integers(1, 3))
def test_the_strides_reach_every_whole_vector(seed, size, count):
    weights = np.random.default_rng(seed).integers(-999, 1000, (count, size)) / 1000
    strides = Lattice(sparse.csr_array(weights)).strides.toarray()
    assert (strides % 1 == 0).all()
    assert abs(sympy.Matrix(strides.astype(int)).to_DM().det()) == 1


def test_all_strides_but_one_keep_an_equality_and_a_move_meets_it():
    weights = np.array([[1.07, 2.31, 0.733, 1.519]])
    lattice = Lattice(sparse.csr_array(weights))
    assert np.count_nonzero((weights @ lattice.strides).round(9)) == 1
    move = lattice.move(np.array([0.001]))
    assert (weights @ move).round(9) == 0.001 and np.abs(move).max() < 20


def test_even_weights_take_single_steps():
    lattice = Lattice(sparse.csr_array([[1.0, -1.0, 0.0], [0.5, 0.5, 0.5]]))
    assert (lattice.strides.toarray() == np.eye(3)).all()
    assert not lattice.move(np.ones(2)).any()
