"""The regret of `scribble`, with no tuning, against that of `textbook.newton`."""

from collections.abc import Iterator

from benchmarks.table import Row, Table, Target
from benchmarks.trials import CASES, FULL, QUICK, mean_regrets


def measure(quick: bool) -> Iterator[Table]:
    plan = QUICK if quick else FULL
    ours, theirs = mean_regrets("scribble", plan), mean_regrets("textbook", plan)
    rows = [Row(case, theirs[case], ours[case], Target(least=2.5)) for case in CASES]
    total = Row("total", sum(theirs.values()), sum(ours.values()), Target(least=5.5))
    yield Table(f"Regret of `scribble`, {plan}", "textbook", "scribble", [*rows, total])
