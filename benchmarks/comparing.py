"""`sd.compare`: the exponents that it fits on the unit disc, and how long a large one takes."""

import time
from collections.abc import Iterator

import numpy as np

import scribble_dsl as sd
from benchmarks import workloads
from benchmarks.table import Row, Table, Target

EXPONENTS = {"paper": Target(most=0.65), "scribble": Target(most=0.65), "pgd": Target(0.7, 0.85)}
TIMED = ["scribble", "newton", "pgd", "center"]


def measure(quick: bool) -> Iterator[Table]:
    horizons = [10**power for power in range(3, 6 if quick else 7)]
    disc, constant = sd.parse("x^2 + y^2 <= 1"), np.broadcast_to([0.6, 0.8], (horizons[-1], 2))
    fitted = sd.compare(disc, constant, EXPONENTS, horizons=horizons).exponents
    rows = [Row(method, fitted[method] or 0.0, 1, target) for method, target in EXPONENTS.items()]
    title = f"Growth of regret on the unit disc, 1,000 to {horizons[-1]:,} rounds, 10 seeds"
    yield Table(title, "exponent", "linear", rows)

    K, rounds = workloads.box(10), 10_000 if quick else 100_000
    model, table = sd.parse(K.kset), workloads.losses(K, "steady", rounds)
    sd.compare(model, table[:1000], TIMED, seeds=1)  # compiles
    began = time.perf_counter()
    sd.compare(model, table, TIMED, seeds=20, jobs=2)
    row = Row(K.name, time.perf_counter() - began, 60, Target(most=1))
    title = f"Seconds for {', '.join(TIMED)}: 20 seeds of {rounds:,} rounds, two processes"
    yield Table(title, "compare", "allowed", [row])
