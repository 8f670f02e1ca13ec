"""Large sparse sets: how soon they are ready, in how much memory, and how fast they run."""

import multiprocessing
import resource
import time
from collections.abc import Iterator

import scribble_dsl as sd
from benchmarks import workloads
from benchmarks.speed.rounds import on_polytope
from benchmarks.table import Row, Table, Target

SECONDS, MEGABYTES = 30.0, 1000.0


def grid_text(k: int) -> str:
    """`workloads.grid(k)`, without its dense matrices."""
    lines = [f"var right[{k}, {k - 1}], down[{k - 1}, {k}] >= 0"]
    for i in range(1, k + 1):
        for j in range(1, k + 1):
            leaving = [f"right[{i}, {j}]"] * (j < k) + [f"down[{i}, {j}]"] * (i < k)
            arriving = [f"right[{i}, {j - 1}]"] * (j > 1) + [f"down[{i - 1}, {j}]"] * (i > 1)
            lines.append(f"{' + '.join(leaving) or 1} == {' + '.join(arriving) or 1}")
    return "\n".join(lines)


def measure(quick: bool) -> Iterator[Table]:
    n = 1000 if quick else 10_000
    texts = {
        f"box{n}": f"var x[{n}]; -1 <= x <= 1",
        f"simplex{n}": f"var x[{n}] >= 0; sum(x) == 1",
        f"grid flow of {n} links": grid_text(round((n / 2) ** 0.5) + 1),
    }
    _ready(texts[f"simplex{n}"])  # compiles
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        costs = dict(zip(texts, pool.map(_ready, texts.values(), chunksize=1), strict=True))
    for column, (unit, limit) in enumerate([("Seconds", SECONDS), ("Megabytes", MEGABYTES)]):
        rows = [Row(name, cost[column], limit, Target(most=1)) for name, cost in costs.items()]
        yield Table(f"{unit} from the text to the first play", "taken", "allowed", rows)

    K = workloads.grid(15 if quick else 30)
    row = on_polytope(K, 5000, Target(least=500))
    yield Table("Microseconds a round", "textbook", "scribble", [row])


def _ready(text: str) -> tuple[float, float]:
    began = time.perf_counter()
    sd.Learner(sd.parse(text)).ask()
    return time.perf_counter() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
