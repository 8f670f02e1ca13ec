"""The ways to make a `Model`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from scribble_dsl.frontends import kset
from scribble_dsl.frontends.files import read_model_file
from scribble_dsl.model import Model


def parse(text: str, params: Mapping[str, Any] | None = None, *, box: float | None = None) -> Model:
    """The model that a `.kset` text describes. `box=B` adds |x_i| <= B."""
    return Model(kset.read(text, params=params), box)


def load(
    path: str | Path,
    params: Mapping[str, Any] | None = None,
    *,
    box: float | None = None,
    relax: bool = False,
) -> Model:
    """The model in a `.kset`, `.mps`, `.lp` or `.ine` file.

    `params` override a `.kset` file's own. `relax` lets integer variables take any value.
    """
    return Model(read_model_file(path, params, relax), box)


def from_cvxpy(
    constraints: Any, variables: Any = None, *, box: float | None = None, relax: bool = False
) -> Model:
    """The set that cvxpy constraints, or a Problem's, describe.

    `variables` are played, in order, and any others are auxiliary.
    """
    from scribble_dsl.frontends import cvxpy_models

    return Model(cvxpy_models.read(constraints, variables, relax=relax), box)


def paths(graph: Any, source: Any, target: Any, *, max_links: int | None = None) -> Model:
    """The routes between two nodes of a networkx graph, or of the graph in a file.

    With `max_links`, the set holds every route of up to so many links.
    """
    from scribble_dsl.frontends import graphs, routes

    links = graphs.read(graph) if isinstance(graph, str | Path) else graphs.from_networkx(graph)
    first, last = (routes.find_node(links, end) for end in (source, target))
    return Model(routes.describe(links, first, last, max_links))
