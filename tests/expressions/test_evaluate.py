import numpy as np
import pytest

from scribble_dsl.errors import ModelError
from scribble_dsl.expressions import signals
from scribble_dsl.expressions.calls import Call
from scribble_dsl.expressions.expression import Expression
from scribble_dsl.expressions.functions import sum_squares
from scribble_dsl.expressions.graph import Graph
from tests.evaluation import evaluate


@pytest.mark.parametrize("batch", [1, 4])
def test_a_batch_of_points_and_rounds(batch):
    call = Call(Graph())
    x, table = call.graph.variable(["a", "b"], (2,)), np.arange(8.0).reshape(4, 2)
    signals.normal(call, x, Expression.constant(1))  # not needed, so it gets no generator
    row = signals.lookup(call, Expression.constant(table), signals.current_round(call))
    distance = sum_squares(call, x - row)
    points = np.random.default_rng(0).normal(size=(batch, 2))
    values = evaluate(call.graph, distance, points, np.arange(1, batch + 1))
    assert values == pytest.approx(np.square(points - table[:batch]).sum(axis=1))


def test_a_negative_deviation_is_refused_at_once():
    with pytest.raises(ModelError, match="negative"):
        signals.normal(Call(Graph()), Expression.constant(0), Expression.constant(-1))
