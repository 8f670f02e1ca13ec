"""The syntax that names members: sets, subscripts, nodes and links."""

from scribble_dsl.errors import ModelError
from scribble_dsl.expressions.calls import snapped
from scribble_dsl.frontends import limits
from scribble_dsl.frontends.kset import indexing, mistakes, tokens
from scribble_dsl.frontends.kset.source import Node, items, kind, parts
from scribble_dsl.frontends.kset.values import Array, Member, Members, Value
from scribble_dsl.frontends.kset.walker import Walker


def between(walker: Walker, node: Node) -> Value:
    first, _, last = parts(node)
    ends = (walker.integer(end, "the end of a range") for end in (first, last))
    return Members.between(*ends)


def members(walker: Walker, node: Node) -> Value:
    return Members(listed(walker, node))


def listed(walker: Walker, node: Node) -> list[Member]:
    """A bare word names itself, unless it is a loop's index or a param among numbers."""
    written = items(parts(node)[1:-1])
    numeric = any(kind(item) not in ("NAME", "STRING", "link") for item in written)
    members: list[Member] = []
    for item in written:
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
        given = items(parts(subscript)[1:-1])
        axes = array.axes + (None,) * len(given)  # too many indices are refused below
        indices = [index_of(walker, item, axis) for item, axis in zip(given, axes, strict=False)]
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
    if graph := walker.scope.find_graph(str(name)):
        return graph.data(str(column))
    span = walker.source.span(name)
    fix = f'Link data such as {name}.{column} follow a line graph {name} = "net.tntp".'
    raise mistakes.common(walker.source, dot) or ModelError(f"{name} is not a graph", span, fix)
