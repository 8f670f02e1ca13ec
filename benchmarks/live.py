"""A daily budget: what a year teaches despite late and wild revenue, and what a command costs."""

import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

import numpy as np

import scribble_dsl as sd
from benchmarks import workloads
from benchmarks.table import Row, Table, Target
from benchmarks.timing import Job, python, seconds
from scribble_dsl.store import Journal

DAYS = 365
SHORT_HISTORY = 100


def measure(quick: bool) -> Iterator[Table]:
    model = sd.parse(workloads.budget().kset)
    yield _learning(model, seeds=4 if quick else 20)
    with tempfile.TemporaryDirectory() as folder:
        yield _timing(model, Path(folder), history=2_000 if quick else 100_000)


def gap_closed(model: sd.Model, seed: int, late: bool = False, wild: bool = False) -> float:
    """In percent: a year's revenue beyond that of x1, over what the best split would have added."""
    table, rng = workloads.revenue(DAYS, seed), np.random.default_rng([seed, 1])
    learner, due, total = sd.Learner(model, seed=seed), defaultdict(list), 0.0
    wild_day = rng.integers(DAYS) if wild else None
    for day, costs in enumerate(table):
        play = learner.ask()
        loss = costs @ play.x
        total += loss
        if not late or rng.random() >= 0.1:
            arrival = day + (rng.integers(1, 4) if late else 0)
            due[arrival].append((play.id, 100 * loss if day == wild_day else loss))
        for outcome in due.pop(day, []):
            learner.tell(*outcome)
    year = table.sum(axis=0)
    at_center = year @ model.center
    return float(100 * (at_center - total) / (at_center - year @ model.minimize(year)))


def _learning(model: sd.Model, seeds: int) -> Table:
    prompt, late, wild = (
        fmean(gap_closed(model, seed, **trouble) for seed in range(seeds))
        for trouble in ({}, {"late": True}, {"wild": True})
    )
    rows = [
        Row("told at once", prompt, 35, Target(least=1)),
        Row("1 to 3 days late, a tenth lost", late, prompt - 8, Target(least=1)),
        Row("one outcome 100 times the usual", wild, prompt - 10, Target(least=1)),
    ]
    title = f"Percent of the gap from x1 to the best split closed in {DAYS} days, {seeds} seeds"
    return Table(title, "closed", "required", rows)


def _timing(model: sd.Model, folder: Path, history: int) -> Table:
    file, state = folder / "budget.kset", folder / "budget.db"
    file.write_text(workloads.budget().kset, encoding="utf-8")
    sd.Learner(model, state=state)  # creates the file
    costs = workloads.revenue(1)[0]

    def play_rounds(count: int) -> None:
        with Journal(state) as journal:
            plays = [journal.play() for _ in range(count)]
            journal.tell((id, "loss", costs @ x) for id, x, _ in plays)

    play_rounds(SHORT_HISTORY)
    (early,) = _milliseconds(lambda: play_rounds(1), repeats=25)
    play_rounds(history - SHORT_HISTORY)  # minutes, in full: every ask waits for the disk
    (late,) = _milliseconds(lambda: play_rounds(1), repeats=25)
    ask = python("-m", "scribble_dsl", "ask", file, "--state", state)
    command, cvxpy = _milliseconds(ask, python("-c", "import cvxpy"), repeats=7)
    rows = [
        Row(f"ask and tell after {history:,} rounds; after 100", late, early, Target(most=1.5)),
        Row("`scribble ask`; `import cvxpy`", command, cvxpy, Target(most=1.5)),
    ]
    return Table("Milliseconds with a state file", "first", "second", rows)


def _milliseconds(*jobs: Job, repeats: int) -> list[float]:
    return [1000 * each for each in seconds(*jobs, repeats=repeats)]
