"""`hybrid`: its regret where losses are steady, changing or hostile, and its speed."""

from collections.abc import Iterator
from statistics import fmean

import numpy as np

import scribble_dsl as sd
from benchmarks import adversary, routes, trials, workloads
from benchmarks.speed.rounds import on_polytope
from benchmarks.table import Figures, Row, Table, Target
from benchmarks.trials import CASES, FULL, QUICK, SELF_TUNING, SETS, Plan, mean_regrets

STEADY, CHANGING = ("steady", "quiet"), ("seasonal", "switch", "trap")
GAP_TO_CLOSE = {90: 55, 365: 75}  # in percent, by the number of rounds
EXPONENTS = {"thompson": Target(least=0.9), "hybrid": Target(most=0.8)}


def measure(quick: bool) -> Iterator[Figures | Table | str]:
    plan = QUICK if quick else FULL
    yield from _sequences(plan)
    yield from _blind_spot(plan)
    yield from _ambush([3_000, 10_000] if quick else [10_000, 30_000, 100_000, 300_000], plan.seeds)
    yield from _budget(seeds=4 if quick else 20)
    yield _sioux_falls(rounds=5_000 if quick else 50_000, seeds=2 if quick else 10)
    yield _speed(plan.rounds)


def _sequences(plan: Plan) -> Iterator[Figures | Table]:
    regrets = {method: mean_regrets(method, plan) for method in (*SELF_TUNING, "textbook")}
    columns = {method: list(by_case.values()) for method, by_case in regrets.items()}
    yield Figures(f"Regret, {plan}", list(CASES), columns)

    ours, theirs = regrets["hybrid"], regrets["textbook"]
    cases = [f"{K.name} {sequence}" for K in SETS for sequence in STEADY]
    rows = [Row(case, theirs[case], ours[case], Target(least=20)) for case in cases]
    yield Table("Regret where losses are steady", "textbook", "hybrid", rows)

    rows = []
    for K in SETS:
        mean = fmean(ours[f"{K.name} {sequence}"] for sequence in CHANGING)
        rows.append(Row(K.name, mean, plan.rounds / 1000, Target(most=0)))
    yield Table(f"Mean regret over {', '.join(CHANGING)}", "hybrid", "thousand rounds", rows)


def _blind_spot(plan: Plan, n: int = 20) -> Iterator[Figures | Table]:
    K = workloads.simplex(n)

    def regret(method: str, seed: int) -> float:
        table = workloads.blind_spot(n, plan.rounds, seed)
        return workloads.regret(K, table, trials.plays(method, K, table, seed))

    means = {
        method: fmean(regret(method, seed) for seed in range(plan.seeds))
        for method in (*SELF_TUNING, "textbook")
    }
    columns = {method: [mean] for method, mean in means.items()}
    yield Figures(f"Regret on `blind_spot`, {plan}", [K.name], columns)
    row = Row(K.name, means["textbook"], means["hybrid"], Target(least=10))
    yield Table("The same, against the target", "textbook", "hybrid", [row])


def _ambush(horizons: list[int], seeds: int) -> Iterator[Figures | Table]:
    regrets = {
        method: [adversary.mean_regret(method, rounds, seeds) for rounds in horizons]
        for method in SELF_TUNING
    }
    title = f"Regret against an adversary built to trap `thompson`, mean of {seeds} seeds"
    yield Figures(title, [f"{rounds:,} rounds" for rounds in horizons], regrets)

    rows = []
    for method, target in EXPONENTS.items():
        # A regret below 1, which may be negative, counts as 1.
        exponent, _ = np.polyfit(np.log(horizons), np.log(np.maximum(regrets[method], 1)), 1)
        rows.append(Row(method, exponent, 1, target))
    yield Table("Its growth with the horizon", "exponent", "linear", rows)


def _budget(seeds: int) -> Iterator[Figures | Table]:
    model = sd.parse(workloads.budget().kset)

    def gap_closed(method: str, rounds: int, seed: int) -> float:
        result = sd.run(model, workloads.revenue(rounds, seed), method, seed)
        return 100 * (1 - result.regret / result.center_regret)

    closed = {
        method: [fmean(gap_closed(method, T, seed) for seed in range(seeds)) for T in GAP_TO_CLOSE]
        for method in SELF_TUNING
    }
    cases = [f"{rounds} rounds" for rounds in GAP_TO_CLOSE]
    title = f"Percent of the gap from x1 to the best budget that is closed, mean of {seeds} seeds"
    yield Figures(title, cases, closed)
    figures = zip(cases, closed["hybrid"], GAP_TO_CLOSE.values(), strict=True)
    rows = [Row(*row, Target(least=1)) for row in figures]
    yield Table("The same, against the target", "hybrid", "wanted", rows)


def _sioux_falls(rounds: int, seeds: int) -> Table | str:
    if not routes.DATA.is_dir():
        return "Sioux Falls is skipped: the public networks in ../shared/data are absent."
    model = routes.load(routes.SIOUX_FALLS, routes.networks()[routes.SIOUX_FALLS])

    def mean_regret(method: str) -> float:
        return fmean(
            sd.run(model, routes.noisy(model, rounds, seed), method, seed).regret
            for seed in range(seeds)
        )

    row = Row("Sioux Falls", mean_regret("hybrid"), mean_regret("scribble"), Target(most=0.25))
    return Table(f"Regret on routes, {Plan(rounds, seeds)}", "hybrid", "scribble", [row])


def _speed(rounds: int) -> Table:
    rows = [on_polytope(K, rounds, Target(least=5), "hybrid") for K in SETS]
    title = f"Microseconds a round, over {rounds:,} rounds of `steady`"
    return Table(title, "textbook", "hybrid", rows)
