"""The `compare` command."""

from argparse import Namespace
from itertools import chain

from scribble_dsl import comparison
from scribble_dsl.cli.common import read_model, summary
from scribble_dsl.cli.output import check_destinations
from scribble_dsl.cli.progress import progress_bar


def compare(arguments: Namespace) -> int:
    prints_csv = arguments.csv == "-"
    if prints_csv and arguments.json:
        raise ValueError("--csv and --json cannot both be printed: give --csv a file")
    table_file = None if prints_csv else arguments.csv
    inputs = [arguments.file, arguments.losses, arguments.rewards]
    check_destinations({"--csv": table_file, "--report": arguments.report}, inputs)
    model = read_model(arguments)
    model.body.require_bounded()
    model.require_verified()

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
