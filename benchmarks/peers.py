"""`hybrid` beside other libraries' learners, on box(10) and the same losses.

Each peer is a generator that yields a play and is sent its loss.
"""

import functools
import importlib.util
from collections.abc import Callable, Generator, Iterator
from statistics import fmean

import numpy as np

from benchmarks import trials, workloads
from benchmarks.table import Figures, Row, Table, Target
from benchmarks.trials import FULL, QUICK, Plan

Player = Generator[np.ndarray, float, None]

N = 10
BOX = workloads.box(N)
SPREAD = 0.5  # of the evolution strategies' first plays: a quarter of the box's width
RETENTION = 0.999  # a memory of about 1,000 rounds
TOLERANCE = 1e-9


def _cma(seed: int) -> Player:
    """With a population enlarged for noise, and a restart whenever pycma says to stop."""
    import cma

    rng = np.random.default_rng(seed)
    while True:
        options = {"bounds": [-1, 1], "popsize": 3 * N, "seed": rng.integers(1, 2**31)}
        strategy = cma.CMAEvolutionStrategy(np.zeros(N), SPREAD, options | {"verbose": -9})
        while not strategy.stop():
            plays, losses = strategy.ask(), []
            for play in plays:
                losses.append((yield play))
            strategy.tell(plays, losses)


def _tbpsa(seed: int) -> Player:
    import nevergrad as ng

    space = ng.p.Array(shape=(N,)).set_mutation(sigma=SPREAD).set_bounds(-1, 1, method="clipping")
    space.random_state = np.random.RandomState(seed)
    optimizer = ng.optimizers.TBPSA(space)
    while True:
        candidate = optimizer.ask()
        optimizer.tell(candidate, (yield candidate.value))


def _sampling(seed: int, retention: float | None = None) -> Player:
    """Thompson sampling with the noise learnt. On a box, the LP's answer is minus the signs."""
    from bayesianbandits import ExponentialForgetting, NormalInverseGammaRegressor

    forgetting = ExponentialForgetting(retention) if retention else None
    model = NormalInverseGammaRegressor(forgetting=forgetting, random_state=seed)
    axes = np.eye(N)
    while True:
        play = -np.sign(model.sample(axes)[0])
        model.partial_fit(play[None], np.array([(yield play)]))


# The package that each needs, and how it starts from a seed.
PEERS: dict[str, tuple[str, Callable[[int], Player]]] = {
    "pycma": ("cma", _cma),
    "TBPSA": ("nevergrad", _tbpsa),
    "bayesianbandits": ("bayesianbandits", _sampling),
    "bayesianbandits, forgetting": (
        "bayesianbandits",
        functools.partial(_sampling, retention=RETENTION),
    ),
}


def measure(quick: bool) -> Iterator[Figures | Table | str]:
    plan = QUICK if quick else FULL
    present = [name for name, (package, _) in PEERS.items() if importlib.util.find_spec(package)]
    for name in PEERS:
        if name not in present:
            yield f"Skipped, as it is not installed (the `peers` extra has it): {name}."
    if present:
        yield from report({name: _scores(name, plan) for name in ["hybrid", *present]}, plan)


def report(scores: dict[str, list[float]], plan: Plan) -> Iterator[Figures | Table | str]:
    """From each learner's regret on each sequence, followed by its count of infeasible plays."""
    cases = [*workloads.SEQUENCES, "infeasible plays"]
    yield Figures(f"Regret on {BOX.name}, {plan}", cases, scores)

    for row, sequence in enumerate(workloads.SEQUENCES):
        if winners := [name for name in scores if scores[name][row] < scores["hybrid"][row]]:
            yield f"On `{sequence}`, less regret than `hybrid`: {'; '.join(winners)}."

    worst = {name: max(figures[:-1]) for name, figures in scores.items()}
    ours, best = worst.pop("hybrid"), min(worst, key=worst.__getitem__)
    rows = [Row(best, ours, worst[best], Target(most=1 / 3))]
    yield Table("The worst regret over the five sequences", "hybrid", "best peer", rows)


def _scores(name: str, plan: Plan) -> list[float]:
    runs = [
        [outcome(name, sequence, plan.rounds, seed) for seed in range(plan.seeds)]
        for sequence in workloads.SEQUENCES
    ]
    regrets = [fmean(regret for regret, _ in seeds) for seeds in runs]
    return [*regrets, sum(infeasible for seeds in runs for _, infeasible in seeds)]


def outcome(name: str, sequence: str, rounds: int, seed: int) -> tuple[float, int]:
    """One run's regret, and how many of its plays lay outside the box."""
    table = workloads.losses(BOX, sequence, rounds, seed)
    if name in PEERS:
        player, points = PEERS[name][1](seed), np.empty_like(table)
        play = next(player)
        for t, f in enumerate(table):
            points[t] = play
            play = player.send(float(f @ play))
    else:
        points = trials.plays(name, BOX, table, seed)
    outside = np.abs(points).max(axis=1) > 1 + TOLERANCE
    return workloads.regret(BOX, table, points), int(outside.sum())
