import io
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

import scribble_dsl as sd
from scribble_dsl.frontends import graphs, routes
from scribble_dsl.reports.network import draw


def test_widths_follow_x1_and_then_the_plays():
    model = sd.paths(nx.cycle_graph(5), 0, 2)
    kept = np.unique(model.network.arc_links)
    result = sd.run(model, np.ones((300, 10)))
    for shown, use in [(None, model.center), (result, result.usage / 300)]:
        faint, used = draw(model, shown).collections[:2]
        assert len(faint.get_segments()) == 5
        np.testing.assert_allclose(used.get_linewidths(), 0.4 + 7 * use[kept])


def test_given_places_are_used_and_parallel_links_stay_apart():
    links = graphs.from_networkx(nx.MultiDiGraph([(0, 1), (0, 1)]))
    places = np.array([[3.0, 4.0], [5.0, 9.0]])
    model = sd.Model(routes.describe(replace(links, places=places), 0, 1))
    first, second = draw(model).collections[1].get_segments()
    np.testing.assert_allclose([first[[0, -1]], second[[0, -1]]], [places, places])
    assert np.abs(first - second).max() > 0.1


@pytest.mark.parametrize("side", [3, 15])
def test_layout_runs_from_left_to_right_despite_a_stray_node(side):
    graph = nx.convert_node_labels_to_integers(nx.grid_2d_graph(side, side))
    graph.add_node("stray")
    axes = draw(sd.paths(graph, 0, side**2 - 1))
    source, target = (marks.get_offsets()[0] for marks in axes.collections[-2:])
    assert source[0] < target[0]
    assert source[1] == pytest.approx(target[1])


def test_names_stay_text():
    name = r"$\nonsense{$"
    axes = draw(sd.paths(nx.DiGraph([("s", name), (name, "t"), ("s", "t")]), "s", "t"))
    axes.figure.savefig(io.BytesIO(), format="png")
    assert {"from s", name, "to t"} <= {text.get_text() for text in axes.texts}


def test_result_of_another_model_is_refused():
    result = sd.run(sd.paths(nx.cycle_graph(4), 0, 2), np.ones((5, 8)))
    with pytest.raises(ValueError, match="other links"):
        draw(sd.paths(nx.cycle_graph(5), 0, 2), result)
