"""The time of one round of `sd.run`, against one of the textbook's."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

import scribble_dsl as sd
from benchmarks import curved, textbook, workloads
from benchmarks.table import Row, Table, Target, geometric_mean
from benchmarks.timing import seconds
from benchmarks.workloads import Polytope, box, budget, dense, grid, simplex

ROUNDS = 30_000
_BASELINE_SECONDS = 0.05  # at the least, in each of the textbook's runs


def measure(quick: bool) -> Iterator[Table]:
    rounds = ROUNDS // 10 if quick else ROUNDS
    title = f"Microseconds a round, over {rounds:,} rounds of `steady`"
    six = workloads.six_polytopes()
    rows = [on_polytope(K, rounds, Target(least=50)) for K in six]
    rows.append(geometric_mean(rows, Target(least=100)))
    others = box(2), box(14), box(30), box(300), simplex(7), simplex(100), grid(5), budget()
    others += dense(10, 100, seed=1), dense(30, 400, seed=2), dense(100, 320, seed=3)
    rows += [on_polytope(K, rounds, Target(least=50)) for K in others]
    yield Table(title, "textbook", "scribble", rows)

    sets = [curved.ball(n) for n in (5, 20, 200)] + [curved.density(d) for d in (3, 6, 12, 20)]
    sets += [curved.entropy(n) for n in (5, 20, 200)] + [curved.l1_ball(n) for n in (5, 20, 200)]
    yield Table(title, "textbook", "scribble", [on_curved(K, rounds) for K in sets])

    rounds //= 30
    title = f"Microseconds a round with the exact argmin, over {rounds:,} rounds of `steady`"
    rows = [on_polytope(K, rounds, Target(least=30), "paper", textbook.with_cvxpy) for K in six]
    yield Table(title, "with cvxpy", "paper", rows)


def on_polytope(
    K: Polytope,
    rounds: int,
    target: Target,
    method: str = "scribble",
    baseline: Callable[..., object] = textbook.newton,
) -> Row:
    table = workloads.losses(K, "steady", rounds)
    theirs = textbook_round(lambda count: baseline(K, table[:count], horizon=rounds), rounds)
    return Row(K.name, theirs, our_round(sd.parse(K.kset), table, method), target)


def on_curved(K: curved.Curved, rounds: int) -> Row:
    table = K.losses(rounds)
    theirs = textbook_round(lambda count: textbook.play(K.barrier, table[:count], rounds), rounds)
    return Row(K.name, theirs, our_round(sd.parse(K.kset), table), Target(least=30))


def our_round(model: sd.Model, table: np.ndarray, method: str = "scribble") -> float:
    """Microseconds, over a whole run with its set-up."""
    bound = 1.0 if method == "paper" else None
    sd.run(model, table[:10], method, loss_bound=bound)  # compiles
    (taken,) = seconds(lambda: sd.run(model, table, method, loss_bound=bound), repeats=3)
    return 1e6 * taken / len(table)


def textbook_round(play_first: Callable[[int], object], rounds: int) -> float:
    """Microseconds, without the set-up. Its rounds are all alike, so a few stand for a run."""
    count = 2
    while True:
        jobs = partial(play_first, 1), partial(play_first, count)
        one, more = seconds(*jobs, repeats=2)
        if more - one > max(_BASELINE_SECONDS, one) or count == rounds:
            break
        count = min(4 * count, rounds)
    if more < 1:  # a short run is the more easily disturbed
        one, more = seconds(*jobs)
    return 1e6 * (more - one) / (count - 1)
