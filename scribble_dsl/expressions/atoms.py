"""The atoms that constraints are made of: what each computes, and its curvature."""

import numpy as np

from scribble_dsl.expressions.graph import Atom, Curvature

# A sum of products is judged as a whole, by its quadratic form.
PRODUCT = Atom("product", Curvature.NEITHER, np.multiply)
SUM_SQUARES = Atom("sum_squares", Curvature.CONVEX, lambda z: np.square(z).sum(axis=-1))
NORM2 = Atom("norm", Curvature.CONVEX, lambda z: np.linalg.norm(z, axis=-1))
