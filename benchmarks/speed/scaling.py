"""How time and memory grow with ten times the rounds, and with ten times the nonzeros."""

import tracemalloc
from collections.abc import Iterator
from functools import partial

import scribble_dsl as sd
from benchmarks import workloads
from benchmarks.large import grid_text
from benchmarks.table import Row, Table, Target
from benchmarks.timing import Job, seconds

_NOISY = "minimize normal(0.1, 1) * sum(x) + x[1]"
SPARSE = {
    "box": lambda n: f"var x[{n}]; -1 <= x <= 1; {_NOISY}",
    "simplex": lambda n: f"var x[{n}] >= 0; sum(x) == 1; {_NOISY}",
    "chain": lambda n: f"var x[{n}]; 0 <= x <= 1; x[2..{n}] - x[1..{n - 1}] <= 0.1; {_NOISY}",
    "l1 ball": lambda n: f"var x[{n}]; norm(x, 1) <= 1; {_NOISY}",
    "shared total": lambda n: f"var x[{n}], y[{n}] >= 0; var t <= 1; x + y == t; {_NOISY}",
    "grid flow": lambda n: (
        f"{grid_text(round((n / 2) ** 0.5) + 1)}\nminimize normal(1, 1) * sum(right[1, :])"
    ),
}


def measure(quick: bool) -> Iterator[Table]:
    rounds, size = (10_000, 700) if quick else (50_000, 2_000)
    pairs = {}
    for K in (workloads.box(5), workloads.grid(10)):
        run = partial(sd.run, sd.parse(f"{K.kset}{_NOISY}"))
        pairs[K.name] = partial(run, rounds=10 * rounds), partial(run, rounds=rounds)
    yield from _growth(f"{10 * rounds:,} rounds against {rounds:,}", pairs, most=12)

    pairs = {
        name: (partial(_from_text, text(10 * size)), partial(_from_text, text(size)))
        for name, text in SPARSE.items()
    }
    title = f"From the text through 1,000 rounds, {10 * size:,} variables against {size:,}"
    yield from _growth(title, pairs, most=40)


def _from_text(text: str) -> None:
    sd.run(sd.parse(text), rounds=1000)


def _growth(title: str, pairs: dict[str, tuple[Job, Job]], most: float) -> Iterator[Table]:
    times = {case: seconds(*jobs, repeats=2) for case, jobs in pairs.items()}
    rows = [Row(case, *(1000 * t for t in times[case]), Target(most=most)) for case in pairs]
    yield Table(f"{title}: milliseconds", "large", "small", rows)
    rows = [Row(case, *map(_megabytes, jobs), Target(most=12)) for case, jobs in pairs.items()]
    yield Table(f"{title}: peak megabytes allocated", "large", "small", rows)


def _megabytes(job: Job) -> float:
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6
