"""A sum of products of affine expressions, judged as a whole and written as one cone."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from scribble_dsl.arrays import Flags, Floats, Integers
from scribble_dsl.cones.families import QUADRATIC
from scribble_dsl.expressions.expression import Expression, compact, spread
from scribble_dsl.geometry.lowering.builder import Builder, NotConvex
from scribble_dsl.geometry.lowering.cholesky import square_root
from scribble_dsl.geometry.lowering.tails import shortened

_ROUNDING = 16 * np.finfo(float).eps
# Completing the square of 1e-12 x^2 + x <= 1 would bury the 1 under 2.5e11.
_LARGEST_GROWTH = 1e6
_LARGEST_DENSE = 32  # below this side, building a sparse matrix takes longer than any product

_FIX = (
    "A quadratic must curve upwards on the smaller side, as in x^2 + x*y + y^2 <= 1. "
    "For x^2 + y^2 <= t^2 write norm([x, y]) <= t; "
    "for x*y >= 1 with x, y > 0 write quad_over_lin(1, x) <= y."
)


@dataclass(frozen=True)
class Products:
    """The sum of `weights * left * right`."""

    weights: Floats
    left: Expression
    right: Expression


def as_squares(left: Expression, right: Expression) -> Floats:
    """For each entry, the r with `right = r * left`; 0 where there is none."""
    ratios = np.zeros(left.size)
    alike = np.flatnonzero(left.term_counts == right.term_counts)
    if not len(alike):
        return ratios
    left, right = left.take(alike), right.take(alike)
    owners = left.owners
    with np.errstate(all="ignore"):
        guesses = np.where(left.offset != 0, right.offset / left.offset, 1.0)
        guesses[owners] = right.coefficients / left.coefficients
    fits = _agree(guesses * left.offset, right.offset)
    same = _agree(guesses[owners] * left.coefficients, right.coefficients)
    fits[owners[~same | (left.symbols != right.symbols)]] = False
    ratios[alike[fits]] = guesses[fits]
    return ratios


def lower_products(builder: Builder, side: Expression, products: Products) -> None:
    """State `products <= side`, as `|tail|^2 <= top`."""
    for part in side, products.left.scaled(products.weights), products.right:
        builder.check_finite(part)
    left = products.left
    weights = products.weights * as_squares(left, products.right)
    # Squares are kept as they are: multiplying them out would square their condition number.
    can_complete = left.term_counts.max(initial=0) == 1 and _share_symbols(side, left)
    if (weights > 0).all() and not can_complete:
        top, tail = side, shortened(left.scaled(np.sqrt(weights)))
    else:
        top, tail = _factorised(side, products)
    if tail.size:
        builder.cone(QUADRATIC, [top, Expression.constant(1), tail], [1])
    else:
        builder.require(top)


def _agree(a: Floats, b: Floats) -> Flags:
    return np.abs(a - b) <= _ROUNDING / 4 * np.abs(b)


def _share_symbols(a: Expression, b: Expression) -> bool:
    return not a.is_constant and bool(np.isin(a.symbols, b.symbols).any())


def _coefficients(vector: Expression, used: Integers) -> Any:
    matrix = compact(vector, used)
    return matrix.toarray() if max(matrix.shape) <= _LARGEST_DENSE else matrix


class _Slack:
    """`side - products` as a function of the symbols `used`."""

    def __init__(self, side: Expression, products: Products, used: Integers) -> None:
        left, right = products.left.scaled(products.weights), products.right
        self.left, self.right = _coefficients(left, used), _coefficients(right, used)
        self.offsets = left.offset, right.offset
        self.slope, self.constant = compact(side, used).toarray()[0], side.offset[0]

    def form(self) -> sparse.csr_array:
        """The symmetric Q for which the slack is affine - x' Q x, less what only rounding left."""
        form, sizes = self.left.T @ self.right, abs(self.left).T @ abs(self.right)
        form, sizes = (form + form.T) / 2, (sizes + sizes.T) / 2
        form = sparse.csr_array(form * (abs(form) > _ROUNDING * sizes))
        form.eliminate_zeros()
        return form

    def at(self, x: Floats) -> tuple[float, Floats]:
        """The value and gradient. Factors are evaluated first, so large offsets cancel exactly."""
        left, right = self.left @ x + self.offsets[0], self.right @ x + self.offsets[1]
        gradient = self.slope - self.left.T @ right - self.right.T @ left
        return self.constant + self.slope @ x - left @ right, gradient

    def gradient_error(self, x: Floats) -> Floats:
        left, right = abs(self.left), abs(self.right)
        sizes = left.T @ (right @ abs(x) + abs(self.offsets[1])) + abs(self.slope)
        return _ROUNDING * (sizes + right.T @ (left @ abs(x) + abs(self.offsets[0])))


def _factorised(side: Expression, products: Products) -> tuple[Expression, Expression]:
    """Around any centre c, slack(x) = slack(c) + gradient(c) . (x - c) - |R (x - c)|^2."""
    used = np.unique(np.concatenate([side.symbols, products.left.symbols, products.right.symbols]))
    slack = _Slack(side, products, used)
    root = square_root(slack.form())
    if root is None:
        raise NotConvex("its quadratic terms curve the wrong way in some direction", fix=_FIX)

    # The slack's own peak completes the square. That of the products alone, or 0, may round less.
    origin = np.zeros(len(used))
    gradient = slack.at(origin)[1]
    centers = [root.solve(gradient / 2), root.solve((gradient - slack.slope) / 2), origin]
    sizes = np.abs([slack.at(center)[0] for center in centers])
    center = centers[np.argmax(sizes <= _LARGEST_GROWTH * max(sizes.min(), 1))]

    value, gradient = slack.at(center)
    gradient[np.abs(gradient) <= slack.gradient_error(center)] = 0
    top = spread(gradient[None, :], np.array([value - gradient @ center]), used)
    return top, spread(root.factor, -(root.factor @ center), used)
