"""The atoms that constraints are made of: what each computes, and its curvature."""

import numpy as np

from scribble_dsl.expressions import numerics
from scribble_dsl.expressions.graph import Atom, Curvature

CONVEX, CONCAVE, NEITHER = Curvature.CONVEX, Curvature.CONCAVE, Curvature.NEITHER

# A sum of products is judged as a whole, by its quadratic form.
PRODUCT = Atom("product", NEITHER, np.multiply)
SUM_SQUARES = Atom("sum_squares", CONVEX, lambda z: np.square(z).sum(axis=-1))
NORM2 = Atom("norm", CONVEX, lambda z: np.linalg.norm(z, axis=-1))
QUAD_OVER_LIN = Atom("quad_over_lin", CONVEX, numerics.quad_over_lin)
HUBER = Atom("huber", CONVEX, numerics.huber)

ABS = Atom("abs", CONVEX, np.abs)
MAX = Atom("max", CONVEX, lambda z: z.max(axis=-1))
MIN = Atom("min", CONCAVE, lambda z: z.min(axis=-1))
SUM_LARGEST = Atom("sum_largest", CONVEX, numerics.sum_largest)
SUM_SMALLEST = Atom("sum_smallest", CONCAVE, lambda z, k: -numerics.sum_largest(-z, k))

# The parameter is the exponent. Only even powers take negative numbers.
EVEN_POWER = Atom("power", CONVEX, np.power)
CONVEX_POWER = Atom("power", CONVEX, numerics.power)  # p > 1
CONCAVE_POWER = Atom("power", CONCAVE, numerics.power)  # 0 < p < 1
NEGATIVE_POWER = Atom("power", CONVEX, numerics.power)
SQRT = Atom("sqrt", CONCAVE, numerics.power)
INV_POS = Atom("inv_pos", CONVEX, numerics.power)
PNORM = Atom("norm", CONVEX, numerics.pnorm)  # p > 1
CONCAVE_PNORM = Atom("pnorm", CONCAVE, numerics.pnorm)  # p < 1
GEO_MEAN = Atom("geo_mean", CONCAVE, numerics.geo_mean)  # with positive weights that sum to 1

EXP = Atom("exp", CONVEX, np.exp)
LOG = Atom("log", CONCAVE, np.log)
LOG1P = Atom("log1p", CONCAVE, np.log1p)
ENTR = Atom("entr", CONCAVE, numerics.special("entr"))
REL_ENTR = Atom("rel_entr", CONVEX, numerics.special("rel_entr"))
KL_DIV = Atom("kl_div", CONVEX, numerics.special("kl_div"))
LOGISTIC = Atom("logistic", CONVEX, lambda x: np.logaddexp(0, x))
LOG_SUM_EXP = Atom("log_sum_exp", CONVEX, numerics.log_sum_exp)

LAMBDA_MAX = Atom("lambda_max", CONVEX, lambda matrix: numerics.eigenvalues(matrix)[..., -1])
LAMBDA_MIN = Atom("lambda_min", CONCAVE, lambda matrix: numerics.eigenvalues(matrix)[..., 0])
LOG_DET = Atom("log_det", CONCAVE, numerics.log_det)
SIGMA_MAX = Atom("sigma_max", CONVEX, lambda matrix: numerics.singular_values(matrix)[..., 0])
NUCLEAR_NORM = Atom("normNuc", CONVEX, lambda matrix: numerics.singular_values(matrix).sum(axis=-1))

# No constraint applies these to a variable. They are for data, and the smooth ones for barriers.
DET = Atom("det", NEITHER, np.linalg.det)
SIN = Atom("sin", NEITHER, np.sin)
COS = Atom("cos", NEITHER, np.cos)
TAN = Atom("tan", NEITHER, np.tan)
FLOOR = Atom("floor", NEITHER, np.floor)
CEIL = Atom("ceil", NEITHER, np.ceil)
SIGN = Atom("sign", NEITHER, np.sign)
MOD = Atom("mod", NEITHER, np.mod)
POWER = Atom("power", NEITHER, np.power)
QUOTIENT = Atom("quotient", NEITHER, np.divide)
# Its parameter is a NumPy comparison, such as np.less. True is 1 and false is 0.
COMPARISON = Atom("comparison", NEITHER, lambda a, b, holds: holds(a, b).astype(float))
