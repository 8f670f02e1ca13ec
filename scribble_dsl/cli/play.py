"""The `run` command."""

import math
from argparse import Namespace

import scribble_dsl as sd
from scribble_dsl.cli.common import by_name, read_model, route_facts, summary
from scribble_dsl.cli.output import check_destinations, emit, number
from scribble_dsl.cli.progress import progress_bar
from scribble_dsl.cli.routes import written
from scribble_dsl.spreadsheet import write_csv
from scribble_dsl.wording import counted

# SCRiBLe's regret is of order sqrt(n theta T), so it needs T to be some multiple of n theta.
_FEW = 10


def run(arguments: Namespace) -> int:
    model = read_model(arguments)
    model.body.require_bounded()
    inputs = [arguments.file, arguments.losses, arguments.rewards]
    check_destinations({"--plays": arguments.plays, "--report": arguments.report}, inputs)
    model.require_verified()
    result, interrupted = play_with_progress(
        model, arguments, keep_points=bool(arguments.plays), validate=arguments.validate
    )

    objective = model.description.objective
    own = not (arguments.losses or arguments.rewards)
    rewarded = objective.maximize if own and objective else bool(arguments.rewards)
    kind, outcomes = ("reward", -result.losses) if rewarded else ("loss", result.losses)
    if result.points is not None:
        rows = zip(range(1, result.rounds + 1), outcomes, result.points, strict=True)
        write_csv(arguments.plays, ["round", *model.names, kind], ([t, *x, v] for t, v, x in rows))
    if arguments.report:
        from scribble_dsl.reports.page import write_run

        write_run(arguments.report, result)

    assert (
        result.best is not None and result.regret is not None and result.center_regret is not None
    )
    facts = {
        "rounds": result.rounds,
        "method": result.method,
        "dimension": model.dimension,
        "theta": model.theta,
        "verified": model.verification.ok,
        f"total_{kind}": outcomes.sum(),
        "regret": result.regret,
        "center_regret": result.center_regret,
        "bound": result.bound,
        "best": model.named(result.best),
        "recommended": model.named(result.recommended),
        "interrupted": interrupted,
    }
    lines = [
        f"Set      {summary(model)}",
        f"Barrier  {str(model.verification).splitlines()[0]}",
        f"Played   {counted(result.rounds, 'round')} with {result.method}"
        f"{' before Ctrl-C' if interrupted else ''}; mean {kind} {number(outcomes.mean())}",
        f"Regret   {number(result.regret)}; staying at x1 has {number(result.center_regret)}",
        *_kept(result),
        *_bound(result, given=arguments.loss_bound is not None),
        "",
    ]
    points = {"best in hindsight": result.best, "recommended": result.recommended}
    if model.network:
        best, recommended = map(model.route, points.values())
        facts |= route_facts(model) | {"kept_regret": result.kept_regret}
        facts |= {"best_route": best, "recommended_route": recommended}
        lines += [
            f"Best in hindsight  {written(best)}",
            f"Recommended        {written(recommended)}",
        ]
    else:
        lines += by_name(model, points)
    if result.method == "scribble" and result.rounds < _FEW * model.dimension * model.theta:
        facts["advice"] = advice = (
            f"{result.rounds:,} rounds are too few for `scribble` to learn much in this set. "
            "If the losses are mostly steady, `--method hybrid` learns faster."
        )
        lines += ["", advice]
    if validation := result.validation:
        facts["validation"] = validation.facts()
        lines += ["", f"Validation: {validation}"]
    emit(arguments, facts, lines)
    if interrupted:
        return 130
    return 1 if validation and validation.failed else 0


def play_with_progress(
    model: sd.Model, arguments: Namespace, keep_points: bool = False, validate: bool = False
) -> tuple[sd.Result, bool]:
    """The run that the options ask for, and whether Ctrl-C cut it short."""
    with progress_bar() as progress:
        try:
            return sd.run(
                model,
                arguments.losses,
                arguments.method,
                arguments.seed,
                rewards=arguments.rewards,
                rounds=arguments.rounds,
                keep_points=keep_points,
                loss_bound=arguments.loss_bound,
                exploration=arguments.exploration,
                forget=arguments.forget,
                validate=validate,
                progress=progress,
            ), False
        except sd.Interrupted as interruption:
            if not interruption.result.rounds:
                raise
            return interruption.result, True


def _kept(result: sd.Result) -> list[str]:
    """What the regret of routes is measured against, where that needs saying."""
    if not result.model.network or result.kept_regret is None:
        return []
    if not result.is_whole_graph:
        return [
            "         against the kept routes only: the whole graph has a cycle of negative cost"
        ]
    if math.isclose(result.kept_regret, result.regret or 0.0, rel_tol=1e-9):
        return []
    return [
        f"         against the whole graph; against the kept routes, {number(result.kept_regret)}"
    ]


def _bound(result: sd.Result, given: bool) -> list[str]:
    if result.bound is None or result.loss_bound is None:
        return []
    source = f"L = {number(result.loss_bound)}{'' if given else ', estimated'}"
    whose = "expected regret" if result.method == "paper" else "the expected regret of `paper`"
    return [f"Bound    {number(result.bound)} on {whose} (Theorem 5.3; {source})"]
