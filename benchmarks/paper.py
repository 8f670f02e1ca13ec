"""The paper's learners: `newton` against `textbook.newton`, and `paper` against Theorem 5.3."""

import math
from collections.abc import Iterator

import scribble_dsl as sd
from benchmarks.table import Row, Table, Target
from benchmarks.trials import CASES, FULL, LOSS_BOUND, QUICK, mean_regrets
from benchmarks.workloads import Polytope


def measure(quick: bool) -> Iterator[Table]:
    plan = QUICK if quick else FULL
    newton, textbook = mean_regrets("newton", plan), mean_regrets("textbook", plan)
    rows = [Row(case, newton[case], textbook[case], Target(0.8, 1.2)) for case in CASES]
    yield Table(f"Regret of `newton`, {plan}", "newton", "textbook", rows)

    paper = mean_regrets("paper", plan)
    rows = [
        Row(case, paper[case], _bound(K, plan.rounds), Target(most=1))
        for case, (K, _) in CASES.items()
    ]
    yield Table(f"Regret of `paper`, {plan}", "paper", "Theorem 5.3", rows)


def _bound(K: Polytope, rounds: int) -> float:
    """n L sqrt(8 theta T log T) + 2 L."""
    model = sd.parse(K.kset)
    root = math.sqrt(8 * model.theta * rounds * math.log(rounds))
    return LOSS_BOUND * (model.dimension * root + 2)
