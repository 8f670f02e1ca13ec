"""The `compare` command."""

import sys
import tempfile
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
    inputs = [arguments.file, arguments.losses, arguments.rewards]
    if arguments.csv and not prints_csv:
        check_destination("--csv", arguments.csv, inputs)
    if arguments.report:
        check_destination("--report", arguments.report, inputs)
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
        with tempfile.TemporaryDirectory() as folder:
            found.to_csv(path := Path(folder, "comparison.csv"))
            print(path.read_text(encoding="utf-8"), end="")
    elif arguments.json:
        print(found.to_json())
    else:
        print(f"Set      {summary(model)}\nSeeds    {len(found.seeds):,}\n\n{found}")
    if arguments.csv and not prints_csv:
        found.to_csv(arguments.csv)
    if arguments.report:
        from scribble_dsl.reports.page import write_comparison

        write_comparison(arguments.report, found)
    return 0
