"""Graphs in networkx, and the GraphML and GML files that it reads."""

import dataclasses
import math
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from scribble_dsl.arrays import Floats
from scribble_dsl.errors import ModelError
from scribble_dsl.expressions.network import Links
from scribble_dsl.frontends.graphs.edge_lists import data_name, from_pairs, nominal_cost
from scribble_dsl.frontends.text import read_text

_AXES = (("Longitude", "Latitude"), ("longitude", "latitude"), ("lon", "lat"), ("x", "y"))
_GML_START = re.compile(r"^[^#\"\n]*?\bgraph\s*\[", re.MULTILINE)


def from_networkx(graph: Any) -> Links:
    """The links in the order of `graph.edges`. An undirected edge is followed by its reverse."""
    import networkx

    if not isinstance(graph, networkx.Graph):
        raise ModelError(f"a networkx graph is needed, not {type(graph).__name__}")
    defaults = graph.graph.get("edge_default", {})  # where networkx leaves those of GraphML
    pairs, attributes = [], []
    for tail, head, own in graph.edges(data=True):
        one_way = graph.is_directed() or tail == head
        for pair in [(tail, head)] if one_way else [(tail, head), (head, tail)]:
            pairs.append(pair)
            attributes.append(defaults | own)
    links = from_pairs(pairs, _data(pairs, attributes), graph.nodes)
    nodes = [own for _, own in graph.nodes(data=True)]
    labels = None
    if any("label" in own for own in nodes):
        labels = [str(own.get("label", node)) for node, own in graph.nodes(data=True)]
    return dataclasses.replace(links, labels=labels, places=_places(nodes))


def read_graphml(path: Path) -> Links:
    import networkx

    return _read(path, "GraphML", lambda text: networkx.parse_graphml(text, force_multigraph=True))


def read_gml(path: Path) -> Links:
    import networkx

    def parse(text: str) -> Any:
        # networkx refuses a repeated edge unless the file declares a multigraph, as few do.
        return networkx.parse_gml(_GML_START.sub(r"\g<0> multigraph 1 ", text, 1), label=None)

    return _read(path, "GML", parse)


def _read(path: Path, format_name: str, parse: Callable[[str], Any]) -> Links:
    text = read_text(path)
    try:
        with warnings.catch_warnings(action="ignore"):
            graph = parse(text)
    except Exception as error:  # on a damaged file, networkx raises errors of many kinds
        cause = f"{path} is cut off, damaged or not {format_name}: {str(error)[:200]}"
        raise ModelError(cause) from None
    return from_networkx(graph)


def _data(
    pairs: Sequence[tuple[Any, Any]], attributes: Sequence[Mapping[Any, Any]]
) -> dict[str, Floats]:
    """The attributes that are numbers on every link. That of the nominal cost has to be."""
    keys = {data_name(str(key)): key for own in attributes for key in own}
    cost = nominal_cost(keys)
    data = {}
    for name, key in keys.items():
        default = 1 if key == "weight" else None  # as in networkx's own algorithms
        numbers = np.array([_number(own.get(key, default)) for own in attributes])
        faults = np.flatnonzero(~np.isfinite(numbers))
        if not faults.size:
            data[name] = numbers
        elif name == cost:
            tail, head = pairs[faults[0]]
            cause = f"the {key} of the link {tail}->{head} is missing or not a finite number"
            raise ModelError(cause, fix=f"Give every link a {key}, or none.")
    return data


def _places(nodes: Sequence[Mapping[Any, Any]]) -> Floats | None:
    """Coordinates, if every node has them."""
    for axes in _AXES:
        places = np.array([[_number(own.get(axis)) for axis in axes] for own in nodes])
        if np.isfinite(places).all():
            return places
    return None


def _number(value: Any) -> float:
    """NaN for what is no number. Text may be one: OSMnx saves every attribute as text."""
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan
