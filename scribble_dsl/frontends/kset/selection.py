"""The syntax that names members: sets, subscripts, graphs and their links."""

from pathlib import Path

from scribble_dsl.errors import ModelError
from scribble_dsl.expressions.calls import snapped
from scribble_dsl.frontends import graphs, limits
from scribble_dsl.frontends.graphs.edge_lists import from_names
from scribble_dsl.frontends.kset import indexing, mistakes, tokens
from scribble_dsl.frontends.kset.links import LinkSet
from scribble_dsl.frontends.kset.source import Node, items, kind, parts
from scribble_dsl.frontends.kset.values import Array, Member, Members, Value
from scribble_dsl.frontends.kset.walker import Walker


def between(walker: Walker, node: Node) -> Value:
    first, _, last = parts(node)
    ends = (walker.integer(end, "the end of a range") for end in (first, last))
    return Members.between(*ends)


def members(walker: Walker, node: Node) -> Value:
    return Members(_listed(walker, node))


def _listed(walker: Walker, node: Node) -> list[Member]:
    """A bare word names itself, unless it is a loop's index or a param among numbers."""
    listed = items(parts(node)[1:-1])
    numeric = any(kind(item) not in ("NAME", "STRING", "link") for item in listed)
    members: list[Member] = []
    for item in listed:
        known = item in walker.scope.indices or (numeric and item in walker.scope.values)
        index = str(item) if kind(item) == "NAME" and not known else index_of(walker, item, None)
        if not isinstance(index, Member | Members):
            raise ModelError("a member must be a name or a constant", walker.source.span(item))
        members.extend(index.order if isinstance(index, Members) else [index])
        limits.MEMBERS.check(len(members))
    return members


def indexed(walker: Walker, node: Node) -> Value:
    base, subscript = parts(node)
    if kind(base) == "NAME" and not walker.scope.has_var and walker.scope.find(str(base)) is None:
        fix = f"Declare it above with its size, as in var {base}[3]."
        raise ModelError(f"unknown name {base}", walker.source.span(base), fix)
    array = walker.array(base)
    if kind(subscript) == "POSITION":
        indices: list[indexing.Index] = [tokens.position(subscript)]
    else:
        listed = items(parts(subscript)[1:-1])
        axes = array.axes + (None,) * len(listed)  # too many indices are refused below
        indices = [index_of(walker, item, axis) for item, axis in zip(listed, axes, strict=False)]
    if len(indices) == len(array.axes) == 1 and isinstance(indices[0], Member):
        place = indexing.place_of(indices[0], array.axes[0], array.expression.size)
        return Array(array.expression.entry(place), ())
    return indexing.select(walker.call(node), array, indices)


def index_of(walker: Walker, node: Node, axis: Members | None) -> indexing.Index:
    if kind(node) == "COLON":
        return None
    if kind(node) == "NAME":
        name = str(node)
        if name in walker.scope.indices:
            return walker.scope.indices[name]
        if axis and axis.named and (name in axis.places or name not in walker.scope.values):
            return name
    value = walker.data(node)
    if isinstance(value, str):
        return value
    if isinstance(value, Members) or value.axes:
        return walker.as_members(value, node)
    if value.expression.is_constant:
        return snapped(value.expression.offset.item())
    if walker.call(node).has_variables(value.expression):
        raise ModelError("an index cannot depend on a variable", walker.source.span(node))
    return value.expression


def graph(walker: Walker, node: Node) -> LinkSet:
    """From a file's name or a set of links. In braces, a link may stand twice."""
    if kind(node) == "STRING":
        name = str(walker.value(node))
        links = walker.read(graphs.read, name)
        for path in graphs.companions(walker.folder / name):
            walker.files_read[str(Path(name).with_name(path.name))] = path.read_bytes()
        return LinkSet(links)
    names = _listed(walker, node) if kind(node) == "members" else walker.data(node)
    if isinstance(names, Array | str):
        fix = 'Write "net.tntp", {s->a, a->t} or columns("delays.csv").'
        raise ModelError("a graph is needed here", walker.source.span(node), fix)
    return LinkSet(from_names(names.order if isinstance(names, Members) else names))


def node_name(walker: Walker, node: Node) -> str:
    """A bare word names itself, unless it is a loop's index, or a param and no graph's node."""
    word, known = str(node), walker.scope.graphs
    if kind(node) == "NUMBER":
        return word
    if kind(node) == "NAME" and word not in walker.scope.indices:
        is_node = not known or any(word in graph.node_names for graph in known)
        if is_node or word not in walker.scope.values:
            return word
    name = index_of(walker, node, None)
    if not isinstance(name, Member):
        raise ModelError("a node must be a name or a constant", walker.source.span(node))
    return str(name)


def link(walker: Walker, node: Node) -> Value:
    tail, _, head = parts(node)
    return f"{node_name(walker, tail)}->{node_name(walker, head)}"


def link_data(walker: Walker, node: Node) -> Value:
    name, dot, column = parts(node)
    graph = walker.scope.find(str(name))
    if isinstance(graph, LinkSet):
        return graph.data(str(column))
    span = walker.source.span(name)
    fix = f'Link data such as {name}.{column} follow a line graph {name} = "net.tntp".'
    raise mistakes.common(walker.source, dot) or ModelError(f"{name} is not a graph", span, fix)
