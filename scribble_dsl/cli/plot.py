"""The `plot` command."""

from argparse import Namespace
from pathlib import Path

from scribble_dsl.cli.common import read_model
from scribble_dsl.cli.output import check_destinations, emit
from scribble_dsl.cli.play import play_with_progress
from scribble_dsl.environments.declared import DeclaredEnvironment
from scribble_dsl.expressions.description import Description
from scribble_dsl.reports import pictures
from scribble_dsl.reports.style import figure_of

_FORMATS = (".png", ".svg", ".pdf")
_LEAST_DPI, _MOST_DPI = 20, 1200


def plot(arguments: Namespace) -> int:
    image = arguments.output
    if Path(image).suffix.lower() not in _FORMATS:
        raise ValueError(f"cannot write {image}: its name has to end in {' or '.join(_FORMATS)}")
    if not _LEAST_DPI <= arguments.dpi <= _MOST_DPI:
        raise ValueError(f"--dpi has to be from {_LEAST_DPI} to {_MOST_DPI}, not {arguments.dpi}")
    check_destinations({"-o": image}, [arguments.file, arguments.losses, arguments.rewards])
    model = read_model(arguments)
    pictures.view_of(model, arguments.variables)  # a misspelt name is refused before the run
    asked = arguments.losses or arguments.rewards or arguments.rounds is not None
    result, interrupted = None, False
    if asked or arguments.method or _has_own_run(model.description):
        result, interrupted = play_with_progress(model, arguments)
    axes = pictures.plot(model, result, variables=arguments.variables)
    figure_of(axes).savefig(image, dpi=arguments.dpi, bbox_inches="tight")
    facts = {"image": image, "rounds": result.rounds if result else 0}
    emit(arguments, facts, [f"Wrote {image}: {'. '.join(axes.get_title().splitlines())}"])
    return 130 if interrupted else 0


def _has_own_run(description: Description) -> bool:
    """Whether the file has an environment, and a `rounds` line or data that ends."""
    if description.objective is None:
        return False
    return bool(description.settings.rounds or DeclaredEnvironment(description, 0).limit)
