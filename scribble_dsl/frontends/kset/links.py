"""A graph as a value: the set of its links, each of which has several spellings."""

import functools
from contextlib import suppress

from scribble_dsl.errors import ModelError
from scribble_dsl.expressions.expression import Expression
from scribble_dsl.expressions.network import Links
from scribble_dsl.frontends.graphs.edge_lists import split_link
from scribble_dsl.frontends.kset.values import Array, Member, Members
from scribble_dsl.frontends.routes import find_node, link_names
from scribble_dsl.frontends.wording import listing, suggest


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
