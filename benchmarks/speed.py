"""The time of one round of `sd.run`, against one of `textbook.newton`."""

import timeit
from collections.abc import Callable, Iterator

import scribble_dsl as sd
from benchmarks import textbook, workloads
from benchmarks.table import Row, Table, Target
from benchmarks.workloads import Polytope, box, budget, dense, grid, simplex

TARGET = Target(least=15)
REPEATS = 3


def measure(quick: bool) -> Iterator[Table]:
    rounds = 3_000 if quick else 30_000
    main = [box(5), simplex(20), dense(20, 60), dense(50, 200), grid(10), dense(200, 600)]
    others = [box(30), simplex(100), dense(10, 100, seed=1), grid(5), budget()]
    title = f"Microseconds a round, over {rounds:,} rounds of `steady`, best of {REPEATS}"
    rows = [compare(K, rounds, rounds // 50, TARGET) for K in main + others]
    yield Table(title, "textbook", "scribble", rows)


def compare(
    K: Polytope, rounds: int, textbook_rounds: int, target: Target, method: str = "scribble"
) -> Row:
    model, table = sd.parse(K.kset), workloads.losses(K, "steady", rounds)
    sd.run(model, table[:100], method)  # compiles, and finds x1
    ours = _seconds(lambda: sd.run(model, table, method)) / rounds

    # Every textbook round does the same work, so the start of a run stands for all of it.
    start = table[:textbook_rounds]
    set_up = _seconds(lambda: textbook.newton(K, table[:0], horizon=rounds))
    theirs = (_seconds(lambda: textbook.newton(K, start, horizon=rounds)) - set_up) / len(start)
    return Row(K.name, 1e6 * theirs, 1e6 * ours, target)


def _seconds(job: Callable[[], object]) -> float:
    return min(timeit.repeat(job, number=1, repeat=REPEATS))
