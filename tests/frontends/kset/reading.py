"""Evaluating a description at a point, by the plainest route."""

import numpy as np

from scribble_dsl.expressions.description import Relation
from scribble_dsl.expressions.graph import Variable
from scribble_dsl.frontends.kset import read


def value_at(graph, expression, point):
    """`point` holds all the variables, played or not, in order of declaration."""
    symbols, given = np.zeros(graph.size + 1), iter(point)

    def value(of):
        return (of.matrix(len(symbols)) @ symbols + of.offset).reshape(of.shape)

    for node in graph.nodes:
        if isinstance(node, Variable):
            outputs = [next(given) for _ in node.names]
        else:
            outputs = np.ravel(node.atom.evaluate(*map(value, node.arguments), *node.parameters))
        symbols[node.first : node.first + len(outputs)] = outputs
    return value(expression)


def contains(description, point):
    def holds(constraint):
        value = value_at(description.graph, constraint.expression, point)
        if constraint.relation is Relation.SEMIDEFINITE:
            value = np.linalg.eigvalsh(value)
        if constraint.relation is Relation.ZERO:
            value = -np.abs(value)
        return (value >= -1e-12).all()

    return all(map(holds, description.constraints))


def evaluate(text, point=(), **options):
    """The value of the expression that ends the text."""
    description = read(text + " == 0", **options)
    return value_at(description.graph, description.constraints[-1].expression, point)


def names(description):
    return description.graph.variables(played=True)[0]
