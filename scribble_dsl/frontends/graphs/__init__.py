"""Graphs as people have them, in files or in networkx, read as `Links`."""

from pathlib import Path

from scribble_dsl.errors import ModelError
from scribble_dsl.expressions.network import Links
from scribble_dsl.frontends.graphs import edge_lists, networkx_graphs, tntp
from scribble_dsl.frontends.graphs.networkx_graphs import from_networkx
from scribble_dsl.frontends.text import format_of

__all__ = ["companions", "from_networkx", "read"]

_READERS = {
    ".tntp": tntp.read,
    ".graphml": networkx_graphs.read_graphml,
    ".gml": networkx_graphs.read_gml,
    ".csv": edge_lists.read,
    ".tsv": edge_lists.read,
}


def read(path: str | Path) -> Links:
    """The graph in a file, whose suffix gives its format."""
    path = Path(path)
    if format_of(path) not in _READERS:
        fix = f"A graph's file ends in one of {', '.join(_READERS)}."
        raise ModelError(f"the format of {path} is not known", fix=fix)
    return _READERS[format_of(path)](path)


def companions(path: Path) -> list[Path]:
    """The files beside this one that `read` also takes in."""
    return list(tntp.companions(path).values())
