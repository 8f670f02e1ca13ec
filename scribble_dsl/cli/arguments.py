"""The commands and their options. Nothing heavy is imported, so that `--help` is instant."""

import argparse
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
    table = run.add_mutually_exclusive_group()
    table.add_argument("--losses", metavar="CSV", help="one row a round, one column a variable")
    table.add_argument("--rewards", metavar="CSV", help="the same, where more is better")
    run.add_argument("--rounds", type=whole_number, metavar="T", help="how many rounds to play")
    run.add_argument(
        "--method", metavar="M", help="scribble (the default), paper, newton or center"
    )
    run.add_argument("--seed", type=whole_number, metavar="S", help="of all random draws (0)")
    run.add_argument("--loss-bound", type=float, metavar="L", help="of Theorem 5.3 (worked out)")
    run.add_argument("--validate", action="store_true", help="check it with cvxpy along the way")
    run.add_argument("--plays", metavar="CSV", help="write every play and its outcome here")
    return main


def whole_number(text: str) -> int:
    """Also as `1e6` or `10_000`."""
    try:
        number = int(text) if text.isdigit() else float(text)
    except ValueError:
        number = -1
    if not number >= 0 or number % 1 != 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number such as 5000")
    return int(number)


def _command(commands: Any, name: str, handler: str, summary: str) -> argparse.ArgumentParser:
    """A command that reads a model. `handler` is `module:function` in this package."""
    command: argparse.ArgumentParser = commands.add_parser(name, help=summary, description=summary)
    command.set_defaults(handler=handler)
    command.add_argument("file", metavar="FILE", help="a .kset, .mps, .lp or .ine file")
    command.add_argument(
        "--param", action="append", default=[], metavar="NAME=VALUE", help="override a param"
    )
    command.add_argument("--box", type=float, metavar="B", help="add |x| <= B for every variable")
    command.add_argument("--relax", action="store_true", help="let integers take any value")
    command.add_argument("--json", action="store_true", help="print JSON, for programs")
    return command
