"""The atoms that constraints are made of: what each computes, and its curvature."""

import numpy as np

from scribble_dsl.expressions.graph import Atom, Curvature

# A sum of products is judged as a whole, by its quadratic form.
PRODUCT = Atom("product", Curvature.NEITHER, np.multiply)
SUM_SQUARES = Atom("sum_squares", Curvature.CONVEX, lambda z: np.square(z).sum(axis=-1))
NORM2 = Atom("norm", Curvature.CONVEX, lambda z: np.linalg.norm(z, axis=-1))
QUAD_OVER_LIN = Atom("quad_over_lin", Curvature.CONVEX, lambda z, y: np.square(z).sum(axis=-1) / y)

# These apply to data only: constants, and values that change with the round.
ABS = Atom("abs", Curvature.NEITHER, np.abs)
SQRT = Atom("sqrt", Curvature.NEITHER, np.sqrt)
EXP = Atom("exp", Curvature.NEITHER, np.exp)
LOG = Atom("log", Curvature.NEITHER, np.log)
SIN = Atom("sin", Curvature.NEITHER, np.sin)
COS = Atom("cos", Curvature.NEITHER, np.cos)
TAN = Atom("tan", Curvature.NEITHER, np.tan)
FLOOR = Atom("floor", Curvature.NEITHER, np.floor)
CEIL = Atom("ceil", Curvature.NEITHER, np.ceil)
SIGN = Atom("sign", Curvature.NEITHER, np.sign)
MOD = Atom("mod", Curvature.NEITHER, np.mod)
POWER = Atom("power", Curvature.NEITHER, np.power)
QUOTIENT = Atom("quotient", Curvature.NEITHER, np.divide)
MAX = Atom("max", Curvature.NEITHER, lambda z: z.max(axis=-1))
MIN = Atom("min", Curvature.NEITHER, lambda z: z.min(axis=-1))
# Its parameter is a NumPy comparison, such as np.less. True is 1 and false is 0.
COMPARISON = Atom("comparison", Curvature.NEITHER, lambda a, b, holds: holds(a, b).astype(float))
