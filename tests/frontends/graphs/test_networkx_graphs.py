"""Graphs from networkx, GraphML and GML."""

import networkx
import pytest

from scribble_dsl.errors import ModelError
from scribble_dsl.frontends import graphs

WRITERS = {"gml": networkx.write_gml, "graphml": networkx.write_graphml}


def triples(links):
    names = links.labels or links.nodes
    ends = zip(links.tails, links.heads, links.data[links.cost], strict=True)
    return [(names[tail], names[head], cost) for tail, head, cost in ends]


def test_an_undirected_edge_is_two_links_and_a_missing_weight_is_one():
    graph = networkx.Graph([((0, 0), (0, 1), {"weight": 2}), ((0, 1), "t")])
    assert triples(graphs.from_networkx(graph)) == [
        ((0, 0), (0, 1), 2),
        ((0, 1), (0, 0), 2),
        ((0, 1), "t", 1),
        ("t", (0, 1), 1),
    ]


@pytest.mark.parametrize("suffix", WRITERS)
def test_files_keep_direction_parallel_links_names_and_places(tmp_path, suffix):
    graph = networkx.MultiDiGraph()
    graph.add_nodes_from([("Köln", {"x": 7, "y": 51}), ("Bonn", {"x": 7.1, "y": 50.7})])
    graph.add_edges_from([("Köln", "Bonn", {"length": cost}) for cost in ("30.5", "28")])
    WRITERS[suffix](graph, tmp_path / f"net.{suffix}")
    links = graphs.read(tmp_path / f"net.{suffix}")
    assert triples(links) == [("Köln", "Bonn", 30.5), ("Köln", "Bonn", 28)]
    assert links.places.tolist() == [[7, 51], [7.1, 50.7]]


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_file_cut_anywhere_is_refused(tmp_path, suffix):
    path = tmp_path / f"net.{suffix}"
    WRITERS[suffix](networkx.path_graph(2), path)
    text = path.read_text().rstrip()
    for length in range(len(text)):
        path.write_text(text[:length])
        with pytest.raises(ModelError, match="cut off"):
            graphs.read(path)


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        ([(1, 2)], "networkx graph is needed"),
        (networkx.empty_graph(2), "no links"),
        (networkx.DiGraph([(1, 2, {"cost": 1}), (2, 3)]), "cost of the link 2->3"),
    ],
)
def test_refusals(graph, message):
    with pytest.raises(ModelError, match=message):
        graphs.from_networkx(graph)
