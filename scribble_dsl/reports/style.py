"""What the pictures have in common."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from scribble_dsl.wording import counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from scribble_dsl.result import Result

INK, GREY, BLUE, GREEN, ORANGE = "#22303c", "#7d8b97", "#1f5fa8", "#1b9e77", "#d95f02"
PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}  # for text with a user's names
_LONGEST_NAME = 30


def new_axes(width: float, height: float) -> Axes:
    """On a figure of their own, of which pyplot knows nothing."""
    from matplotlib.figure import Figure

    axes = Figure(figsize=(width, height), layout="constrained").add_subplot()
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def figure_of(axes: Axes) -> Figure:
    figure = axes.get_figure(root=True)
    assert figure is not None
    return figure


def run_title(result: Result) -> str:
    return f"{counted(result.rounds, 'round')} of {result.method}"


def shortened(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 3] + "..."
