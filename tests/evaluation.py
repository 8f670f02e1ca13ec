"""An expression's value at a batch of points, in one call."""

import numpy as np

from scribble_dsl.expressions.evaluate import Evaluator


def evaluate(graph, expression, points, rounds=None):
    """Each row of `points` holds the played variables, then the auxiliary ones."""
    batch = np.asarray(points, dtype=float)
    numbers = None if rounds is None else np.asarray(rounds, dtype=float)
    evaluator = Evaluator(graph, [expression])
    entries = evaluator.map(expression)(evaluator.run(batch, numbers).values)
    return np.broadcast_to(entries.T, (len(batch), expression.size)).reshape(-1, *expression.shape)
