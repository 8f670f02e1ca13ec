"""What the atoms compute. Outside its domain each is NaN or infinite; on the edge, its limit."""

from collections.abc import Callable

import numpy as np

from scribble_dsl.arrays import Floats


def special(name: str) -> Callable[..., Floats]:
    """A function of scipy.special, which is slow to import."""

    def function(*arguments: Floats) -> Floats:
        import scipy.special

        return getattr(scipy.special, name)(*arguments)

    return function


def quad_over_lin(z: Floats, y: Floats) -> Floats:
    squares = np.square(z).sum(axis=-1)
    return np.where((squares == 0) & (y == 0), 0.0, squares / _in_domain(y))


def power(x: Floats, p: float) -> Floats:
    return _in_domain(x) ** p


def pnorm(z: Floats, p: float) -> Floats:
    """In units of the entry that dominates, so that no power overflows."""
    sizes = np.abs(z) if p > 1 else _in_domain(z)
    unit = sizes.max(axis=-1) if p > 0 else sizes.min(axis=-1)
    return np.where(unit == 0, 0.0, unit * np.linalg.norm(sizes / unit[..., None], p, axis=-1))


def geo_mean(z: Floats, weights: Floats) -> Floats:
    return np.exp(np.log(z) @ weights)


def huber(x: Floats, threshold: float) -> Floats:
    inner = np.minimum(np.abs(x), threshold)
    return inner * (2 * np.abs(x) - inner)


def sum_largest(z: Floats, count: float) -> Floats:
    """A fractional count takes that share of the next entry."""
    shares = np.minimum(count - np.arange(np.ceil(count)), 1)
    return -np.sort(-z, axis=-1)[..., : len(shares)] @ shares


def log_sum_exp(z: Floats) -> Floats:
    return np.logaddexp.reduce(z, axis=-1)


def eigenvalues(matrix: Floats) -> Floats:
    """Of the symmetric part, in rising order."""
    return _spectrum(np.linalg.eigvalsh, (matrix + matrix.swapaxes(-1, -2)) / 2)


def singular_values(matrix: Floats) -> Floats:
    return _spectrum(lambda finite: np.linalg.svd(finite, compute_uv=False), matrix)


def log_det(matrix: Floats) -> Floats:
    return np.log(eigenvalues(matrix)).sum(axis=-1)


def _in_domain(x: Floats) -> Floats:
    """NaN for a negative number, and 0 for -0, whose reciprocal would be -inf."""
    return np.where(x >= 0, np.abs(x), np.nan)


def _spectrum(of: Callable[..., np.ndarray], matrix: Floats) -> Floats:
    """LAPACK raises for a matrix that is not finite."""
    finite = np.asarray(np.isfinite(matrix).all(axis=(-1, -2)))[..., None]
    return np.where(finite, of(np.where(finite[..., None], matrix, 0)), np.nan)
