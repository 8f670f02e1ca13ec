"""Draws K with its barrier's level sets, Dikin ellipsoids and a run's trajectory."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from scribble_dsl.arrays import Floats
from scribble_dsl.model import Model
from scribble_dsl.reports import network, views
from scribble_dsl.reports.shadow import Shadow
from scribble_dsl.reports.style import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PLAIN,
    new_axes,
    run_title,
    shortened,
)
from scribble_dsl.reports.trajectory import trajectory
from scribble_dsl.result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_FILL, _DIKIN = "#f1f5f9", "#7a4fb5"
_LEVELS = np.array([0.125, 0.5, 1.0, 2.0, 4.0])  # above R(x1), in a set of two dimensions
_SHARES = (0.75, 0.95)  # of the way to the boundary, where Dikin ellipsoids are drawn
_MOST_DETAILED = 100  # columns; a larger set gets a coarser outline, and no level sets


def plot(
    model: Model,
    result: Result | None = None,
    axes: Axes | None = None,
    variables: str | Sequence[str] | None = None,
) -> Axes:
    """Draws K, or its shadow on one or two `variables`; for routes, the network.

    Without `axes` the picture gets a figure of its own: `plot(model).figure.savefig("k.png")`.
    """
    view = view_of(model, variables)
    if view is None:
        return network.draw(model, result, axes)
    if result is not None and result.model.names != model.names:
        raise ValueError("the result comes from a model with other variables")
    shadow, axes = Shadow(model, view.matrix), axes or new_axes(6.8, 6.2)
    if len(view.matrix) == 1:
        graph = _draw_segment(axes, shadow)
        _draw_points(axes, model, result, lambda x: graph(x @ view.matrix[0]))
    else:
        _draw_region(axes, model, shadow)
        _draw_points(axes, model, result, lambda x: x @ view.matrix.T)
    _label(axes, model, result, view)
    return axes


def view_of(model: Model, variables: str | Sequence[str] | None) -> views.View | None:
    """None for routes. Raises if there can be no such picture."""
    if model.network:
        if variables is not None:
            raise ValueError("routes are drawn as their network, so there are no variables to pick")
        return None
    model.body.require_bounded()
    if not model.dimension:
        raise ValueError("K is a single point, so there is nothing to draw")
    return views.choose(model, variables)


def _draw_region(axes: Axes, model: Model, shadow: Shadow) -> None:
    detailed = model.body.program.columns <= _MOST_DETAILED
    outline = shadow.outline(shadow.furthest, 160 if detailed else 24)
    name = "K" if detailed else "K, roughly"
    axes.fill(*outline.T, facecolor=_FILL, edgecolor=INK, linewidth=1.5, label=name, gid="set")
    # Levels rise with the root of the dimension, to the nearest power of 2.
    levels = _LEVELS * 2 ** np.round(np.log2(model.dimension / 2) / 2)
    label = f"R − R(x1) = {', '.join(f'{level:g}' for level in levels)}"
    for level in levels if detailed else ():
        ring = shadow.outline(partial(shadow.at_level, level=level), 64)
        named = label if level == levels[0] else None
        axes.fill(*ring.T, fill=False, edgecolor="#b4c0cb", linewidth=0.7, label=named, gid="level")

    _draw_ellipse(axes, shadow.center, shadow.central_shape, "Dikin ellipsoids")
    for normal in _side_normals(outline, shadow.central_shape):
        for share in _SHARES:
            _draw_ellipse(axes, shadow.part_way(normal, share), shadow.shape(), None)
    width, height = np.ptp(outline, axis=0)
    if 1 / 3 < width / height < 3:
        axes.set_aspect("equal")


def _side_normals(outline: Floats, shape: Floats) -> list[Floats]:
    """Of up to three long sides that face well apart, as the Dikin ellipsoid at x1 measures."""
    normals = (np.roll(outline, -1, axis=0) - outline)[:, ::-1] * [1, -1]
    lengths = np.sqrt(((normals @ shape) * normals).sum(axis=1))
    chosen: list[Floats] = []
    for side in np.argsort(-lengths)[: np.count_nonzero(lengths)]:
        normal = normals[side] / lengths[side]
        if all(normal @ shape @ other < 0.1 for other in chosen):
            chosen.append(normal)
    return chosen[:3]


def _draw_ellipse(axes: Axes, center: Floats, shape: Floats, label: str | None) -> None:
    angles = np.linspace(0, 2 * np.pi, 90)
    rim = center + np.column_stack([np.cos(angles), np.sin(angles)]) @ np.linalg.cholesky(shape).T
    axes.fill(
        *rim.T, facecolor=(_DIKIN, 0.04), edgecolor=_DIKIN, linewidth=0.9, label=label, gid="dikin"
    )
    axes.plot(*center, ".", color=_DIKIN, markersize=3)


def _draw_segment(axes: Axes, shadow: Shadow) -> Callable[[Floats], Floats]:
    """K along the bottom, under the barrier's graph. Returns what puts values on that graph."""
    directions = np.array([[-1.0], [1.0]])
    ends = [shadow.furthest(direction)[0] for direction in directions]
    graph, bars = [(shadow.center[0], 0.0)], [(shadow.center[0], 0.0, shadow.central_shape.item())]
    for direction in directions:
        for share in 0.995 * np.sin(np.linspace(0.04, np.pi / 2, 30)):
            graph.append((shadow.part_way(direction, share)[0], shadow.rise()))
        for share in _SHARES:
            bars.append(
                (shadow.part_way(direction, share)[0], shadow.rise(), shadow.shape().item())
            )
    places, rises = np.transpose(sorted(graph))
    middles, heights, squares = np.transpose(bars)
    axes.axvspan(ends[0], ends[1], facecolor=_FILL, edgecolor=INK, label="K", gid="set")
    axes.plot(places, rises, color=GREY, label="barrier", gid="barrier")
    axes.errorbar(
        middles,
        heights,
        xerr=np.sqrt(squares),
        fmt=".",
        color=_DIKIN,
        capsize=3,
        label="Dikin intervals",
    )
    return lambda values: np.stack([values, np.interp(values, places, rises)], axis=-1)


def _draw_points(
    axes: Axes, model: Model, result: Result | None, place: Callable[[Floats], Floats]
) -> None:
    if result is not None and (path := trajectory(result)):
        shown = len(path.rounds)
        label = f"{shown:,} of the plays" if shown < result.rounds else "plays"
        plays, means = place(path.plays), place(path.means)
        axes.plot(*plays.T, ".", color=BLUE, alpha=0.45, mew=0, ms=7, label=label, gid="plays")
        axes.plot(*means.T, color=BLUE, linewidth=1.4, label="running mean", gid="mean")
    marks = [("x1", model.center, "o", INK, 7)]
    if result is not None:
        if result.best is not None:
            marks.append(("best in hindsight", result.best, "*", ORANGE, 17))
        marks.append(("recommended", result.recommended, "D", GREEN, 6))
    for label, point, marker, colour, size in marks:
        axes.plot(*place(point), marker, color=colour, ms=size, mec="white", mew=0.7, label=label)


def _label(axes: Axes, model: Model, result: Result | None, view: views.View) -> None:
    names = list(map(shortened, view.names))
    if len(names) == 3:
        axes.fill(*views.CORNERS.T, fill=False, edgecolor=GREY, linestyle=":", zorder=0)
        for name, corner, lift in zip(names, views.CORNERS, (-16, -16, 9), strict=True):
            axes.annotate(name, corner, (0, lift), textcoords="offset points", ha="center", **PLAIN)
        axes.set_aspect("equal")
        axes.margins(0.08)
        axes.set_axis_off()
    else:
        axes.set_xlabel(names[0], **PLAIN)
        axes.set_ylabel(names[1] if len(names) == 2 else "R − R(x1)", **PLAIN)

    title = f"K and {'your' if model.own else 'its'} barrier"
    if result is not None:
        title += f", with {run_title(result)}"
    if model.dimension > len(view.matrix):
        title += f"\nSeen as shadows from {model.dimension:,} dimensions: projections, not slices"
    axes.set_title(title, fontsize=11, **PLAIN)
    drop = 0.5 if len(names) == 3 else 4.2  # in font sizes, to clear the axis's label
    axes.legend(
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        borderaxespad=drop,
        ncols=3,
        frameon=False,
        fontsize=9,
    )
