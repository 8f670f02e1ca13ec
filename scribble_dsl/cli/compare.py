"""The `compare` command."""

import sys
from argparse import Namespace
from itertools import chain
from pathlib import Path

from scribble_dsl import comparison
from scribble_dsl.cli.common import read_model, summary
from scribble_dsl.cli.output import check_destination
from scribble_dsl.cli.progress import progress_bar


def compare(arguments: Namespace) -> int:
    prints_csv = arguments.csv == "-"
    if prints_csv and arguments.json:
        raise ValueError("--csv and --json cannot both be printed: give --csv a file")
    table_file = None if prints_csv else arguments.csv
    for option, path in [("--csv", table_file), ("--report", arguments.report)]:
        if path:
            check_destination(option, path, [arguments.file, arguments.losses, arguments.rewards])
    if table_file and Path(table_file).resolve() == Path(arguments.report or "").resolve():
        raise ValueError("--csv and --report name the same file")
    model = read_model(arguments)
    model.center  # noqa: B018 (an unbounded set is the first thing to say)
    if not model.verification.ok:
        print(model.verification, file=sys.stderr)
        return 1

    with progress_bar() as progress:
        found = comparison.compare(
            model,
            arguments.losses,
            chain(*arguments.methods or [comparison.DEFAULT_METHODS]),
            horizons=arguments.horizons and chain(*arguments.horizons),
            seeds=arguments.seeds,
            rewards=arguments.rewards,
            loss_bound=arguments.loss_bound,
            exploration=arguments.exploration,
            forget=arguments.forget,
            jobs=arguments.jobs,
            scheduler=arguments.scheduler,
            progress=progress,
        )

    if prints_csv:
        found.to_csv()
    elif arguments.json:
        print(found.to_json())
    else:
        print(f"Set      {summary(model)}\nSeeds    {len(found.seeds):,}\n\n{found}")
    if table_file:
        found.to_csv(table_file)
    if arguments.report:
        from scribble_dsl.reports.page import write_comparison

        write_comparison(arguments.report, found)
    return 0
