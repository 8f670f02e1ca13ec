"""Draws what changes with the rounds: regret, the plays, and a comparison of methods."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from scribble_dsl.reports.style import BLUE, GREY, INK, PLAIN, new_axes, shortened
from scribble_dsl.reports.trajectory import Trajectory
from scribble_dsl.result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from scribble_dsl.comparison import Comparison

MOST_LINES = 10
_STRETCHES = 60
_BOUND_IN_VIEW = 5  # times the largest regret; a bound further up would flatten the curves
_MOST_TICKS = 6  # horizons that are each named on their axis
_MARKERS = "osD^vPX"


def draw_regret(result: Result, axes: Axes | None = None) -> Axes:
    """The regret so far, that of staying at x1, and Theorem 5.3's bound where it applies."""
    axes = axes or new_axes(8.5, 3.6)
    rounds, regret, center_regret = (np.append(0, curve) for curve in result.regret_curve(400))
    axes.plot(rounds, regret, color=BLUE, linewidth=2, label=result.method)
    axes.plot(rounds, center_regret, color=GREY, linestyle="--", label="staying at x1")
    if result.bound is not None:
        in_view = result.bound <= _BOUND_IN_VIEW * max(regret.max(), center_regret.max())
        label = f"Theorem 5.3 bound:\n{result.bound:.3g}{'' if in_view else ', off the scale'}"
        axes.plot(result.rounds, result.bound if in_view else np.nan, "v", color=INK, label=label)
    _finish(axes, "round", "regret so far")
    return axes


def draw_plays(result: Result, path: Trajectory, axes: Axes | None = None) -> Axes:
    """Each variable's mean over stretches of the run; of many, those that end furthest from x1."""
    axes, model = axes or new_axes(8.5, 3.8), result.model
    ends, means = path.stretches(_STRETCHES)
    moved = np.abs(path.means[-1] - model.center) / model.body.scales[: len(model.names)]
    shown = np.sort(np.argsort(-moved, kind="stable")[:MOST_LINES])
    lines = axes.plot(ends, means[:, shown], marker="." if len(ends) == 1 else "", linewidth=1.5)
    names = [shortened(model.names[column]) for column in shown]
    _finish(axes, "round", "mean play", dict(zip(lines, names, strict=True)))
    return axes


def draw_comparison(comparison: Comparison, axes: Axes | None = None) -> Axes:
    """Mean regret against the horizon with its 95% band; bars, if there is only one horizon."""
    axes = axes or new_axes(8.5, 4.4)
    if len(comparison.horizons) == 1:
        _draw_bars(comparison, axes)
        return axes
    horizons = comparison.horizons
    for number, (method, exponent) in enumerate(comparison.exponents.items()):
        rows = comparison.rows_of(method)
        regret, low, high = np.transpose([(row.regret, row.low, row.high) for row in rows])
        label = method if exponent is None else f"{method}, exponent {exponent:.2f}"
        (line,) = axes.plot(horizons, regret, marker=_MARKERS[number % len(_MARKERS)], label=label)
        axes.fill_between(horizons, low, high, color=line.get_color(), alpha=0.18, linewidth=0)
    if bounds := comparison.bounds:
        axes.plot(list(bounds), list(bounds.values()), ":v", color=INK, label="Theorem 5.3 bound")
    axes.set_xscale("log")
    if len(horizons) <= _MOST_TICKS:
        axes.set_xticks(horizons, [f"{horizon:,}" for horizon in horizons])
        axes.set_xticks([], minor=True)
    if all(row.regret > 0 for row in comparison.rows):
        axes.set_yscale("log")
    _finish(axes, "rounds", "mean regret")
    return axes


def _draw_bars(comparison: Comparison, axes: Axes) -> None:
    rows = comparison.rows
    axes.barh(
        [row.method for row in rows],
        [row.regret for row in rows],
        xerr=np.nan_to_num([row.high - row.regret for row in rows]),
        height=0.55,
        color=BLUE,
        ecolor=INK,
        capsize=4,
    )
    axes.invert_yaxis()
    axes.set_xlabel(f"mean regret after {comparison.horizons[0]:,} rounds")


def _finish(axes: Axes, across: str, up: str, key: dict | None = None) -> None:
    """Labels, a grid and a legend. A `key`, from lines to names, shows even names such as `_x`."""
    axes.set(xlabel=across, ylabel=up)
    axes.grid(color="#e6ebf0")
    handles, labels = (list(key), list(key.values())) if key else axes.get_legend_handles_labels()
    legend = axes.legend(handles, labels, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    for text in legend.get_texts():
        text.set(**PLAIN)
