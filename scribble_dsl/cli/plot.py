"""The `plot` command."""

from argparse import Namespace
from pathlib import Path

import scribble_dsl as sd
from scribble_dsl.cli.common import read_model
from scribble_dsl.cli.output import check_destination, emit
from scribble_dsl.reports import network

_FORMATS = (".png", ".svg", ".pdf")


def plot(arguments: Namespace) -> int:
    image = arguments.output
    if Path(image).suffix.lower() not in _FORMATS:
        raise ValueError(f"cannot write {image}: its name has to end in {' or '.join(_FORMATS)}")
    check_destination("-o", image, [arguments.file, arguments.losses, arguments.rewards])
    model = read_model(arguments)
    result = _play(model, arguments) if model.network else None
    axes = network.draw(model, result)
    figure = axes.get_figure(root=True)
    assert figure is not None
    figure.savefig(image, dpi=150, bbox_inches="tight")
    facts = {"image": image, "rounds": result.rounds if result else 0}
    emit(arguments, facts, [f"Wrote {image}: {axes.get_title()}"])
    return 0


def _play(model: sd.Model, arguments: Namespace) -> sd.Result | None:
    """None if there is nothing to play against, and no option asks for a run."""
    asked = arguments.losses or arguments.rewards or arguments.rounds is not None
    if not (asked or arguments.method or model.description.objective):
        return None
    return sd.run(
        model,
        arguments.losses,
        arguments.method,
        arguments.seed,
        rewards=arguments.rewards,
        rounds=arguments.rounds,
        loss_bound=arguments.loss_bound,
        exploration=arguments.exploration,
        forget=arguments.forget,
    )
