"""Draws a model's network, with each link as wide as its use."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from scribble_dsl.arrays import Flags, Floats
from scribble_dsl.expressions.network import Links, Network
from scribble_dsl.frontends.routes import node_title
from scribble_dsl.model import Model
from scribble_dsl.reports.style import BLUE, GREEN, ORANGE, PLAIN, new_axes, run_title, shortened
from scribble_dsl.result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_USED, _SOURCE, _TARGET = BLUE, GREEN, ORANGE
_NOT_KEPT: dict[str, Any] = {"color": "#c4c4c4", "linewidth": 0.7, "linestyle": ":"}
_MOST_NAMED = 60  # nodes; in a larger graph only the ends are named
_MOST_RELAXED = 200  # nodes; Kamada and Kawai's layout takes quadratic time a step
_PIVOTS = 50


def draw(model: Model, result: Result | None = None, axes: Axes | None = None) -> Axes:
    """Links are weighted by their use in `result`, or else by x1. Without `axes` the picture gets
    a figure of its own, which `draw(model).figure.savefig("routes.png")` saves."""
    network = model.network
    if network is None:
        raise ValueError("only a model with a `path` can be drawn, and this one has none")
    if result is None:
        use, title = model.center, "Use of each link at x1"
    elif result.usage is None or result.model.names != model.names:
        raise ValueError("the result comes from a model with other links")
    else:
        use = result.usage / max(result.rounds, 1)
        title = f"Use of each link in {run_title(result)}"

    axes = axes or new_axes(9, 7)
    places = _places(network)
    _draw_links(axes, network, places, use)
    _draw_nodes(axes, network, places)
    axes.set_title(title)
    axes.set_aspect("equal", adjustable="datalim")
    axes.margins(0.07)
    axes.set_axis_off()
    return axes


def _draw_links(axes: Axes, network: Network, places: Floats, use: Floats) -> None:
    from matplotlib.collections import LineCollection
    from matplotlib.lines import Line2D

    kept = np.isin(np.arange(len(use)), network.arc_links)
    curves = _curves(network.links, kept, places)
    axes.add_collection(LineCollection(list(curves[~kept]), **_NOT_KEPT))
    axes.add_collection(
        LineCollection(
            list(curves[kept]), colors=_USED, linewidths=_width(use[kept]), capstyle="round"
        )
    )
    if len(places) <= _MOST_NAMED:
        middle = curves.shape[1] // 2
        for curve, share in zip(curves[kept], use[kept], strict=True):
            head = {"arrowstyle": "-|>", "color": _USED, "mutation_scale": 9 + 3 * _width(share)}
            axes.annotate("", curve[middle + 1], curve[middle], arrowprops=head | {"lw": 0})

    key = [
        Line2D([], [], color=_USED, linewidth=_width(share).item(), label=f"{share:.0%} of plays")
        for share in (1.0, 0.25, 0.0)
    ]
    if not kept.all():
        key.append(Line2D([], [], label="not kept", **_NOT_KEPT))
    axes.legend(handles=key, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=4, frameon=False)


def _width(use: Floats | float) -> Floats:
    """In points."""
    return np.asarray(0.4 + 7 * use)


def _curves(links: Links, kept: Flags, places: Floats) -> Floats:
    """Points along each link. Of the kept links between two nodes the first is straight and the
    rest bend ever further. Links that were not kept are straight, and may hide behind."""
    tails, heads = links.tails, links.heads
    pairs = np.minimum(tails, heads) * len(places) + np.maximum(tails, heads)
    chosen = np.flatnonzero(kept)[pairs[kept].argsort(kind="stable")]
    bends = np.zeros(len(tails))
    bends[chosen] = np.arange(len(chosen)) - pairs[chosen].searchsorted(pairs[chosen])
    along = np.linspace(0, 1, 13)[:, None]
    starts, steps = places[tails, None], (places[heads] - places[tails])[:, None]
    aside = steps[..., ::-1] * [1, -1] * np.log1p(bends)[:, None, None]
    return starts + along * steps + 0.6 * along * (1 - along) * aside


def _draw_nodes(axes: Axes, network: Network, places: Floats) -> None:
    links, names = network.links, {}
    if len(places) <= _MOST_NAMED:
        axes.scatter(places[:, 0], places[:, 1], s=28, c="white", edgecolors="#555555", zorder=4)
        labels = links.labels or links.nodes
        names = {node: str(label or links.nodes[node]) for node, label in enumerate(labels)}
    for node, word, colour, marker in [
        (network.source, "from", _SOURCE, "o"),
        (network.target, "to", _TARGET, "s"),
    ]:
        east, north = places[node]
        axes.scatter(east, north, s=150, c=colour, marker=marker, edgecolors="white", zorder=5)
        names[node] = f"{word} {node_title(links, node)}"
    for node, name in names.items():
        axes.annotate(
            shortened(name),
            places[node],
            xytext=(7, 7),
            textcoords="offset points",
            fontsize=9,
            fontweight="bold" if node in (network.source, network.target) else "normal",
            bbox={"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 0.5},
            zorder=6,
            **PLAIN,
        )


def _places(network: Network) -> Floats:
    """The graph's own, or a layout with the source to the left of the target."""
    given = network.links.places
    if given is not None and np.isfinite(given).all() and np.ptp(given, axis=0).any():
        return given
    points = _layout(network.links) @ [1, 1j]  # as complex numbers, which a product turns
    points *= np.exp(-1j * np.angle(points[network.target] - points[network.source]))
    return np.column_stack([points.real, points.imag])


def _layout(links: Links) -> Floats:
    """Distances on paper follow those in hops: Brandes and Pich's pivot MDS, which takes linear
    time, and then, in a small graph, Kamada and Kawai's springs."""
    import networkx
    from scipy.sparse.csgraph import dijkstra

    count, rng = len(links.nodes), np.random.default_rng(0)
    matrix = sparse.csr_array(
        (np.ones(len(links.tails)), (links.tails, links.heads)), shape=(count, count)
    )
    is_large = count > _MOST_RELAXED
    pivots = rng.choice(count, _PIVOTS, replace=False) if is_large else np.arange(count)
    hops = dijkstra(matrix, directed=False, indices=pivots, unweighted=True)
    hops = hops.clip(max=hops[np.isfinite(hops)].max() + 1)  # what is cut off stays in view
    squares = hops**2 - (hops**2).mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    _, sizes, directions = np.linalg.svd(squares, full_matrices=False)
    points = directions[:2].T * np.sqrt(sizes[:2])
    if is_large:
        return points
    points += rng.normal(0, 0.01 * np.ptp(points), points.shape)  # springs cannot part twins
    relaxed = networkx.kamada_kawai_layout(
        networkx.empty_graph(count),
        dist={node: dict(enumerate(row)) for node, row in enumerate(hops)},
        pos=dict(enumerate(points)),
    )
    return np.array([relaxed[node] for node in range(count)])
