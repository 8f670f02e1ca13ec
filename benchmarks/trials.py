"""Mean regret on three sets under five loss sequences, with the runs spread over the cores."""

import functools
import multiprocessing
from dataclasses import dataclass
from statistics import fmean

import numpy as np

import scribble_dsl as sd
from benchmarks import textbook, workloads
from benchmarks.workloads import Polytope

SETS = (workloads.box(10), workloads.simplex(20), workloads.grid(5))
CASES = {f"{K.name} {name}": (K, name) for K in SETS for name in workloads.SEQUENCES}
LOSS_BOUND = 1.0  # the L to which the tables are scaled, and which the textbook assumes
SELF_TUNING = ("hybrid", "thompson", "scribble")  # these are not told it


@dataclass(frozen=True)
class Plan:
    rounds: int
    seeds: int

    def __str__(self) -> str:
        return f"{self.rounds:,} rounds, mean of {self.seeds} seeds"


FULL, QUICK = Plan(rounds=30_000, seeds=5), Plan(rounds=2_000, seeds=2)


@functools.cache
def mean_regrets(method: str, plan: Plan) -> dict[str, float]:
    """By case. `method` is one of `sd.run`'s, or "textbook"."""
    with multiprocessing.get_context("spawn").Pool() as pool:
        runs = {
            case: pool.map_async(
                functools.partial(_regret, method, K, sequence, plan.rounds), range(plan.seeds)
            )
            for case, (K, sequence) in CASES.items()
        }
        return {case: fmean(regrets.get()) for case, regrets in runs.items()}


def _regret(method: str, K: Polytope, sequence: str, rounds: int, seed: int) -> float:
    table = workloads.losses(K, sequence, rounds, seed)
    return workloads.regret(K, table, plays(method, K, table, seed))


def plays(method: str, K: Polytope, table: np.ndarray, seed: int) -> np.ndarray:
    """The points that one run plays, a row for each round."""
    if method == "textbook":
        return textbook.newton(K, table, seed=seed)
    bound = None if method in SELF_TUNING else LOSS_BOUND
    result = sd.run(sd.parse(K.kset), table, method, seed, keep_points=True, loss_bound=bound)
    assert result.points is not None
    return result.points
