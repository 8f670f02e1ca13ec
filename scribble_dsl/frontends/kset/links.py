"""A graph as a value: the set of its links, each of which has several spellings."""

import functools
from contextlib import suppress
from pathlib import Path

from scribble_dsl.errors import ModelError
from scribble_dsl.expressions.expression import Expression
from scribble_dsl.expressions.network import Links
from scribble_dsl.frontends import graphs
from scribble_dsl.frontends.graphs.edge_lists import from_names, split_link
from scribble_dsl.frontends.kset import selection
from scribble_dsl.frontends.kset.source import Node, kind
from scribble_dsl.frontends.kset.values import Array, Member, Members
from scribble_dsl.frontends.kset.walker import Walker
from scribble_dsl.frontends.routes import find_node, link_names
from scribble_dsl.wording import listing, suggest


class LinkSet(Members):
    """The members are `3->4`, by the nodes' ids, and `3->4#2` for a parallel link."""

    def __init__(self, links: Links) -> None:
        super().__init__(name[1:-1] for name in link_names(links, ""))
        self.links = links
        self.node_names = {*map(str, links.nodes), *(links.labels or ())}
        self._id = functools.cache(lambda name: links.nodes[find_node(links, name)])

    def spelled(self, member: Member) -> Member:
        with suppress(ModelError):
            return self._by_ids(member)
        return member

    def resolved(self, member: Member) -> Member:
        link = self._by_ids(member)
        if link in self.places or not (ends := split_link(str(link))):
            return link
        tail, head, _ = ends
        leaving = [name for name in map(str, self.order) if name.startswith(f"{tail}->")]
        fix = f"The links from {tail} are {listing(leaving)}." if leaving else None
        if f"{head}->{tail}" in self.places:
            fix = f"Links have a direction: did you mean {head}->{tail}?"
        raise ModelError(f"the graph has no link {member}", fix=fix)

    def data(self, name: str) -> Array:
        known = self.links.data
        if name not in known:
            fix = suggest(name, known) or f"Its link data are: {listing(known) or 'none'}."
            raise ModelError(f"the graph has no {name} for all its links", fix=fix)
        return Array(Expression.constant(known[name]), (self,))

    def _by_ids(self, member: Member) -> Member:
        if member in self.places or not (ends := split_link(str(member))):
            return member
        tail, head, copy = ends
        return f"{self._id(tail)}->{self._id(head)}{copy}"


def graph(walker: Walker, node: Node) -> LinkSet:
    """From a file's name or a set of links. In braces, a link may stand twice."""
    if kind(node) == "STRING":
        name = str(walker.value(node))
        links = walker.read(graphs.read, name)
        for path in graphs.companions(walker.folder / name):
            walker.files_read[str(Path(name).with_name(path.name))] = path.read_bytes()
        return LinkSet(links)
    names = selection.listed(walker, node) if kind(node) == "members" else walker.data(node)
    if isinstance(names, Array | str):
        fix = 'Write "net.tntp", {s->a, a->t} or columns("delays.csv").'
        raise ModelError("a graph is needed here", walker.source.span(node), fix)
    return LinkSet(from_names(names.order if isinstance(names, Members) else names))
