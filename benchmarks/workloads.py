"""Polytopes and loss sequences on which learners are compared.

Each polytope comes both as `.kset` text and as plain arrays, so that the product and the
textbook baselines work on the same set. Loss tables are scaled so that |f_t . x| is
about 1 at most on K.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linprog

SEQUENCES = ("steady", "quiet", "seasonal", "switch", "trap")


@dataclass(frozen=True)
class Polytope:
    """The set {x : G x <= h, E x = e}, with one point of its relative interior."""

    name: str
    kset: str
    G: np.ndarray
    h: np.ndarray
    E: np.ndarray
    e: np.ndarray
    inside: np.ndarray

    def minimum(self, f: np.ndarray) -> float:
        """The least value of f . x on the set."""
        return linprog(f, self.G, self.h, self.E, self.e, bounds=(None, None)).fun

    def violation(self, points: np.ndarray) -> float:
        """How far the worst of these points lies outside the set."""
        gaps = np.hstack([points @ self.G.T - self.h, np.abs(points @ self.E.T - self.e)])
        return max(0.0, gaps.max())


def _row(coefficients: np.ndarray) -> str:
    terms = [
        f"{'-' if c < 0 else '+'} {abs(float(c))!r}*x[{j + 1}]"
        for j, c in enumerate(coefficients)
        if c
    ]
    return " ".join(terms).removeprefix("+ ")


def box(n: int) -> Polytope:
    G = np.vstack([np.eye(n), -np.eye(n)])
    kset = f"var x[{n}]\n-1 <= x <= 1\n"
    return Polytope(f"box{n}", kset, G, np.ones(2 * n), np.zeros((0, n)), np.zeros(0), np.zeros(n))


def simplex(n: int) -> Polytope:
    kset = f"var x[{n}]\nx >= 0\nsum(x) == 1\n"
    return Polytope(
        f"simplex{n}", kset, -np.eye(n), np.zeros(n), np.ones((1, n)), np.ones(1), np.full(n, 1 / n)
    )


def dense(n: int, m: int, seed: int = 0) -> Polytope:
    """m random half-spaces that touch the unit ball; bounded when m is about 3n or more."""
    G = np.random.default_rng(seed).normal(size=(m, n))
    G /= np.linalg.norm(G, axis=1, keepdims=True)
    kset = f"var x[{n}]\n" + "".join(f"{_row(row)} <= 1\n" for row in G)
    return Polytope(
        f"dense{n}x{m}", kset, G, np.ones(m), np.zeros((0, n)), np.zeros(0), np.zeros(n)
    )


def grid(k: int) -> Polytope:
    """Unit flows from corner to corner of a k-by-k grid whose edges point right and down."""
    edges = [(u, u + 1) for u in range(k * k) if (u + 1) % k]
    edges = sorted(edges + [(u, u + k) for u in range(k * k - k)])
    n = len(edges)
    E, e = np.zeros((k * k, n)), np.zeros(k * k)
    e[0], e[-1] = 1, -1
    for j, (tail, head) in enumerate(edges):
        E[tail, j], E[head, j] = 1, -1
    inside, arriving = np.zeros(n), np.eye(k * k)[0]
    for j, (tail, head) in enumerate(edges):
        inside[j] = arriving[tail] / (E[tail] > 0).sum()
        arriving[head] += inside[j]
    kset = f"var x[{n}]\nx >= 0\n" + "".join(f"{_row(a)} == {b:g}\n" for a, b in zip(E, e))
    return Polytope(f"grid{k}", kset, -np.eye(n), np.zeros(n), E, e, inside)


def six_polytopes() -> list[Polytope]:
    """The sets on which speed is judged."""
    return [box(5), simplex(20), dense(20, 60), dense(50, 200), grid(10), dense(200, 600)]


def budget() -> Polytope:
    """10,000 a day over twelve advertising channels, with floors, caps and group limits."""
    eye = np.eye(12)
    low, high = np.full(12, 100.0), np.full(12, 2500.0)
    low[0], high[[0, 7, 11]] = 500, (1500, 800, 300)
    groups = [eye[4:8].sum(axis=0), -eye[:3].sum(axis=0), eye[3] + eye[6], eye[8] - 2 * eye[10]]
    G = np.vstack([-eye, eye, groups])
    h = np.concatenate([-low, high, [4000, -3000, 3000, 0]])
    kset = "var x[12]\nsum(x) == 10000\n" + "".join(f"{_row(a)} <= {b:g}\n" for a, b in zip(G, h))
    inside = np.array([1000, 1500, 1500, 700, 700, 700, 600, 400, 700, 500, 1500, 200.0])
    return Polytope("budget", kset, G, h, np.ones((1, 12)), np.array([10000.0]), inside)


def revenue(rounds: int, seed: int = 0) -> np.ndarray:
    """Losses for `budget`: minus a return of 1 to 4 per unit spent, 10% up or down with the day."""
    rng = np.random.default_rng(seed)
    return -rng.uniform(1, 4, size=12) * (1 + 0.1 * rng.normal(size=(rounds, 1)))


def losses(K: Polytope, sequence: str, rounds: int, seed: int = 0) -> np.ndarray:
    """A (rounds, n) table whose row t is f_t.

    steady    one mean, noise of the same size in every entry
    quiet     the same, with a tenth of the noise
    seasonal  the mean swings along a second direction, six times in all
    switch    an unrelated mean takes over after a quarter of the rounds
    trap      the mean changes sign after a tenth of the rounds
    """
    rng = np.random.default_rng([seed, SEQUENCES.index(sequence)])
    n = K.G.shape[1]
    first, second = rng.uniform(-1, 1, size=(2, n))
    t = np.arange(rounds)[:, None] / rounds
    mean = {
        "steady": first,
        "quiet": first,
        "seasonal": first + second * np.sin(12 * np.pi * t),
        "switch": np.where(t < 0.25, first, second),
        "trap": np.where(t < 0.1, first, -first),
    }[sequence]
    table = mean + rng.uniform(-1, 1, size=(rounds, n)) * (0.1 if sequence == "quiet" else 1.0)
    largest = table[np.argsort(np.abs(table).sum(axis=1))[-3:]]
    sample = np.vstack([largest, table[np.argsort(np.abs(table).max(axis=1))[-3:]]])
    return table / max(-K.minimum(sign * f) for f in sample for sign in (1, -1))


def blind_spot(n: int, rounds: int, seed: int = 0) -> np.ndarray:
    """Losses for `simplex(n)`: x[2] turns best after a tenth of the rounds, and x[1] never changes.

    A learner that has settled on x[1] sees nothing happen unless it keeps exploring.
    """
    table = np.full((rounds, n), 0.5)
    table[:, 0] = 0.0
    table[rounds // 10 :, 1] = -0.5
    return table + np.random.default_rng(seed).uniform(-0.5, 0.5, size=(rounds, n))


def regret(K: Polytope, table: np.ndarray, points: np.ndarray) -> float:
    """Total loss of the played points, less that of the best fixed point in hindsight."""
    return float((table * points).sum() - K.minimum(table.sum(axis=0)))
