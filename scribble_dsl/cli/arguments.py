"""The commands and their options. Nothing heavy is imported, so that `--help` is instant."""

import argparse
import math
from collections.abc import Sequence
from typing import Any


def parser() -> argparse.ArgumentParser:
    main = argparse.ArgumentParser(
        prog="scribble",
        description="Decide round after round inside hard constraints, from one number a round.",
    )
    commands = main.add_subparsers(title="commands", metavar="COMMAND", required=True)

    check = _command(commands, "check", "describe:check", "describe the set, or say what is wrong")
    check.add_argument("--all", action="store_true", help="every range, even in a large set")

    barrier = _command(commands, "barrier", "barrier:barrier", "print the barrier")
    barrier.add_argument("--latex", action="store_true", help="as LaTeX")
    barrier.add_argument("--derivatives", action="store_true", help="with gradient and Hessian")

    verify = _command(commands, "verify", "verify:verify", "check the barrier's inequalities")
    validate = _command(
        commands, "validate", "describe:validate", "check x1 and argmins with cvxpy"
    )
    for test in (verify, validate):
        test.add_argument("--seed", type=whole_number, default=0, metavar="S")

    run = _command(commands, "run", "play:run", "play against a table or the file's environment")
    _add_tables(run)
    _add_learner_options(run)
    run.add_argument("--validate", action="store_true", help="check it with cvxpy along the way")
    run.add_argument("--plays", metavar="CSV", help="write every play and its outcome here")

    _add_compare(commands)
    run.add_argument("--report", metavar="HTML", help="write a self-contained page here")

    plot = _command(commands, "plot", "plot:plot", "draw the set, its barrier and a run")
    plot.add_argument("--dpi", type=whole_number, default=150, metavar="N", help="of a PNG (150)")
    plot.add_argument("--variables", metavar="A,B", help="the one or two to show")
    plot.add_argument("-o", "--output", required=True, metavar="IMAGE", help=".png, .svg or .pdf")
    _add_tables(plot)
    _add_learner_options(plot)
    _add_live_commands(commands)
    return main


def _add_compare(commands: Any) -> None:
    compare = _command(commands, "compare", "compare:compare", "play several methods side by side")
    _add_tables(compare)
    add = compare.add_argument
    add("--methods", nargs="+", type=listed, metavar="A,B", help="(scribble,pgd,center)")
    add("--horizons", "--rounds", nargs="+", type=horizons, metavar="T", help="such as 1e3,1e4")
    add("--seeds", type=whole_number, default=10, metavar="N", help="runs of each (10)")
    add("--jobs", type=int, metavar="N", help="processes (all cores, unless the work is short)")
    add("--scheduler", metavar="ADDRESS", help="of a Dask cluster to run on")
    add("--csv", nargs="?", const="-", metavar="CSV", help="write the table here, or print it")
    add("--report", metavar="HTML", help="write a page with the curves here")
    _add_tuning(compare)


def _add_live_commands(commands: Any) -> None:
    ask = _command(commands, "ask", "live:ask", "the next live decision")
    tell = _bare_command(commands, "tell", "live:tell", "report the outcome of a decision")
    status = _bare_command(commands, "status", "status:status", "show the progress so far")
    migrate = _command(commands, "migrate", "live:migrate", "move a state to a changed set")
    for command in (ask, tell, status, migrate):
        command.add_argument("--state", required=True, metavar="DB", help="the file that remembers")

    ask.add_argument("--id", help="such as the date; an id already used gives the same play")
    ask.add_argument("--round-to", type=float, metavar="STEP", help="such as 0.01, for cents")
    _add_learner_options(ask)

    tell.add_argument("--id", help="of the play")
    outcome = tell.add_mutually_exclusive_group(required=True)
    outcome.add_argument("--loss", type=finite_number, metavar="V", help="less is better")
    outcome.add_argument("--reward", type=finite_number, metavar="V", help="more is better")
    outcome.add_argument(
        "--from", dest="table", metavar="CSV", help="many: columns id, and loss or reward"
    )
    tell.add_argument("--amend", action="store_true", help="replace a value told before")

    status.add_argument("--export", metavar="CSV", help="write every play and its outcome here")
    migrate.add_argument("--dry-run", action="store_true", help="only say what would change")
    _add_learner_options(migrate)


def _add_tables(command: argparse.ArgumentParser) -> None:
    table = command.add_mutually_exclusive_group()
    table.add_argument("--losses", metavar="CSV", help="one row a round, one column a variable")
    table.add_argument("--rewards", metavar="CSV", help="the same, where more is better")


def _add_learner_options(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--rounds", type=whole_number, metavar="T", help="how many rounds there will be")
    add("--method", metavar="M", help="scribble (the default), hybrid, paper, pgd, ftrl, ...")
    add("--seed", type=whole_number, metavar="S", help="of all random draws (0)")
    _add_tuning(command)


def _add_tuning(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--loss-bound", type=float, metavar="L", help="of Theorem 5.3, for paper and newton")
    add("--exploration", type=float, metavar="E", help="in (0, 1]: below 1, steps are shorter")
    add("--forget", type=float, metavar="ROUNDS", help="the half-life of what has been learned")


def with_outcomes_attached(words: Sequence[str]) -> list[str]:
    """`--loss -1e3` as `--loss=-1e3`, since argparse would take `-1e3` for an option."""
    attached: list[str] = []
    for word in words:
        if attached and attached[-1] in ("--loss", "--reward") and not word.startswith("--"):
            attached[-1] += f"={word}"
        else:
            attached.append(word)
    return attached


def finite_number(text: str) -> float:
    try:
        if math.isfinite(number := float(text.replace("−", "-"))):
            return number
    except ValueError:
        pass
    fault = f"{text!r} is not" if text.strip() else "the value is empty; it has to be"
    raise argparse.ArgumentTypeError(f"{fault} a finite number such as 1234.56")


def whole_number(text: str) -> int:
    """Also as `1e6` or `10_000`."""
    try:
        number = int(text) if text.isdigit() else float(text)
    except ValueError:
        number = -1
    if not number >= 0 or number % 1 != 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number such as 5000")
    return int(number)


def listed(text: str) -> list[str]:
    return text.replace(",", " ").split()


def horizons(text: str) -> list[int]:
    if any(word.startswith("0") and len(word) == 3 for word in listed(text)):
        fix = "commas separate horizons, so write ten thousand as 10000 or 1e4"
        raise argparse.ArgumentTypeError(f"{text!r} has two readings: {fix}")
    return [whole_number(word) for word in listed(text)]


def _bare_command(commands: Any, name: str, handler: str, summary: str) -> argparse.ArgumentParser:
    """`handler` is `module:function` in this package."""
    command: argparse.ArgumentParser = commands.add_parser(name, help=summary, description=summary)
    command.set_defaults(handler=handler)
    command.add_argument("--json", action="store_true", help="print JSON, for programs")
    return command


def _command(commands: Any, name: str, handler: str, summary: str) -> argparse.ArgumentParser:
    """A command that reads a model."""
    command = _bare_command(commands, name, handler, summary)
    command.add_argument("file", metavar="FILE", help="a .kset, .mps, .lp or .ine file")
    command.add_argument(
        "--param", action="append", default=[], metavar="NAME=VALUE", help="override a param"
    )
    command.add_argument("--box", type=float, metavar="B", help="add |x| <= B for every variable")
    command.add_argument("--relax", action="store_true", help="let integers take any value")
    return command
