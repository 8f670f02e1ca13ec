"""A digest of a set, blind to labels, layout, and the order of constraints and of their terms."""

import hashlib
import itertools
from typing import Any

import numpy as np

from scribble_dsl.arrays import Integers
from scribble_dsl.expressions.dependencies import applications
from scribble_dsl.expressions.description import Relation
from scribble_dsl.expressions.expression import Expression
from scribble_dsl.learners.choice import Playable


def fingerprint(model: Playable) -> str:
    graph, constraints = model.description.graph, model.description.constraints
    # Symbols are numbered as they come, so each gets a tag that says only what it stands for.
    tags = np.zeros(graph.size, dtype=np.int64)
    for played in (True, False):
        symbols = graph.variables(played)[1].symbols
        tags[symbols] = [_tag(played, place) for place in range(len(symbols))]
    for node in applications(graph, [constraint.expression for constraint in constraints]):
        arguments = [(each.shape, _entries(each, tags)) for each in node.arguments]
        whole = _tag(node.atom.name, arguments, [np.asarray(p).tolist() for p in node.parameters])
        tags[node.first : node.first + node.size] = [_tag(whole, i) for i in range(node.size)]

    conditions: set[tuple[str, int]] = set()
    for constraint in constraints:
        relation, entries = constraint.relation, _entries(constraint.expression, tags)
        if relation is Relation.SEMIDEFINITE:
            entries = [_tag(entries)]
        elif relation is Relation.ZERO:  # its sides may be swapped
            entries = list(map(min, entries, _entries(-constraint.expression, tags)))
        conditions.update((relation.value, entry) for entry in entries)
    own = model.own and (str(model.own.expression), model.own.theta)
    return hashlib.sha256(ascii((model.names, sorted(conditions), own)).encode()).hexdigest()


def _entries(expression: Expression, tags: Integers) -> list[int]:
    """A tag for each entry."""
    starts, symbols = expression.starts, tags[expression.symbols]
    order = np.lexsort((symbols, np.repeat(np.arange(expression.size), np.diff(starts))))
    terms = np.rec.fromarrays([symbols[order], expression.coefficients[order]], formats="<i8,<f8")
    content, ends = terms.tobytes(), (starts * terms.itemsize).tolist()
    offsets = (expression.offset + 0.0).tolist()  # -0.0 becomes 0.0
    return [
        _digest(content[start:end] + offset.hex().encode())
        for (start, end), offset in zip(itertools.pairwise(ends), offsets, strict=True)
    ]


def _tag(*parts: Any) -> int:
    return _digest(ascii(parts).encode())


def _digest(content: bytes) -> int:
    return int.from_bytes(hashlib.sha256(content).digest()[:8], "little", signed=True)
