"""Balls, matrices and entropy: each set as `.kset` text, and its barrier in plain NumPy."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import null_space

from benchmarks import textbook
from benchmarks.textbook import Barrier
from benchmarks.workloads import Polytope


@dataclass(frozen=True)
class Curved:
    name: str
    kset: str
    barrier: Barrier
    norm: float  # the p for which |f . x| is at most the p-norm of f on the set

    def losses(self, rounds: int, seed: int = 0) -> np.ndarray:
        """As `steady`: one mean, and noise of the same size, with |f . x| at most 1."""
        rng, n = np.random.default_rng(seed), len(self.barrier.centre)
        table = rng.uniform(-1, 1, n) + rng.uniform(-1, 1, (rounds, n))
        return table / np.linalg.norm(table, self.norm, axis=1).max()


def ball(n: int) -> Curved:
    """-log(1 - x'x)."""
    eye = np.eye(n)

    def derivatives(x):
        slack = 1 - x @ x
        gradient = 2 * x / slack
        return gradient, 2 * eye / slack + np.outer(gradient, gradient)

    barrier = Barrier(derivatives, 1, np.zeros(n), eye)
    return Curved(f"ball{n}", f"var x[{n}]; norm(x) <= 1", barrier, 2)


def density(d: int) -> Curved:
    """-log det X, over the matrices of trace 1."""
    i, j = np.triu_indices(d)
    N = null_space((i == j)[None, :] * 1.0)
    moves = np.zeros((N.shape[1], d, d))
    moves[:, i, j] = moves[:, j, i] = N.T
    flat, centre = moves.reshape(len(moves), -1), np.eye(d) / d

    def derivatives(z):
        inverse = np.linalg.inv(centre + (z @ flat).reshape(d, d))
        return -flat @ inverse.ravel(), (inverse @ moves @ inverse).reshape(flat.shape) @ flat.T

    kset = f"var X[{d}, {d}] symmetric; X >> 0; trace(X) == 1"
    return Curved(f"psd{d}", kset, Barrier(derivatives, d, centre.ravel(), flat.T), 2)


def entropy(n: int) -> Curved:
    """-log(entropy(p) - least) - sum log p, over distributions with half the greatest entropy."""
    N, least = null_space(np.ones((1, n))), float(np.log(n) / 2)

    def derivatives(z):
        p = 1 / n + N @ z
        logs = np.log(p)
        slack = -p @ logs - least
        slope = (logs + 1) / slack
        pulled = slope @ N
        diagonal = 1 / (slack * p) + 1 / p**2
        return (slope - 1 / p) @ N, (N.T * diagonal) @ N + np.outer(pulled, pulled)

    kset = f"var p[{n}]; sum(p) == 1; sum(entr(p)) >= {least!r}"
    return Curved(f"entropy{n}", kset, Barrier(derivatives, n + 1, np.full(n, 1 / n), N), np.inf)


def l1_ball(n: int) -> Curved:
    """The polytope -u <= x <= u, sum(u) <= 1, in which x alone is played."""
    eye, kset = np.eye(n), f"var x[{n}]; norm(x, 1) <= 1"
    G = np.block([[eye, -eye], [-eye, -eye], [np.zeros(n), np.ones(n)]])
    h, inside = np.eye(2 * n + 1)[-1], np.repeat([0, 0.5 / n], n)
    lift = textbook.barrier_of(Polytope("", kset, G, h, np.zeros((0, 2 * n)), np.zeros(0), inside))
    barrier = Barrier(lift.derivatives, lift.theta, lift.centre[:n], lift.basis[:n])
    return Curved(f"l1ball{n}", kset, barrier, np.inf)
