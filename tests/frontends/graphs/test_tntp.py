"""TNTP networks, whole and damaged."""

import json

import networkx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scribble_dsl.errors import ModelError
from scribble_dsl.frontends import graphs

NET = """<NUMBER OF NODES> 3
<FIRST THRU NODE> 2
<NUMBER OF LINKS> 3
<END OF METADATA>

~ init_node term_node capacity length free_flow_time ;
\t1\t2\t900\t4\t6.5\t;
\t2\t3\t800\t5\t1.25\t;
\t2\t3\t700\t6\t12;
"""
FLOW = "From To Volume Cost\n2 3 10 1.5\n1 2 30 7\n2 3 20 13\n"


def read(folder, text, **beside):
    for part, content in {"net": text, **beside}.items():
        (folder / f"Town_{part}.tntp").write_bytes(content.encode())
    return graphs.read(folder / "Town_net.tntp")


@pytest.mark.parametrize("text", [NET, "\ufeff" + NET.replace("\n", "\r\n"), NET.replace(";", "")])
def test_a_network_with_its_flows_and_places(tmp_path, text):
    links = read(tmp_path, text, flow=FLOW, node="Node X Y ;\n3 5 6 ;\n1 1 2 ;\n2 3 4 ;")
    assert links.nodes == [1, 2, 3]
    assert (links.tails.tolist(), links.heads.tolist()) == ([0, 1, 1], [1, 2, 2])
    assert links.passable.tolist() == [False, True, True]
    assert links.data[links.cost].tolist() == [6.5, 1.25, 12]
    assert links.data["equilibrium_cost"].tolist() == [7, 1.5, 13]
    assert links.places.tolist() == [[1, 2], [3, 4], [5, 6]]


def test_a_file_cut_anywhere_is_refused_with_a_line(tmp_path):
    for length in range(len(NET) - 1):
        with pytest.raises(ModelError) as caught:
            read(tmp_path, NET[:length])
        assert caught.value.line


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("1.25", "1,25", 8),
        ("1.25", "nan", 8),
        ("\t800", "", 8),
        ("\t1\t2", "\t1.5\t2", 7),
        ("\t1\t2", "\t1\t9", 1),
        ("LINKS> 3", "LINKS> 2", 9),
        ("NODE> 2", "NODE>", 2),
    ],
)
def test_damage_is_placed(tmp_path, old, new, line):
    with pytest.raises(ModelError) as caught:
        read(tmp_path, NET.replace(old, new))
    assert caught.value.line == line


def test_a_flow_file_must_cover_every_link(tmp_path):
    with pytest.raises(ModelError, match="no row for the link 1->2"):
        read(tmp_path, NET, flow=FLOW.replace("1 2 30 7\n", ""))


@settings(derandomize=True, deadline=None)
@given(st.integers(0, len(NET)), st.integers(0, 5), st.text("0123456789.-e;~<> \nx", max_size=5))
def test_an_edited_file_is_read_whole_or_refused(tmp_path_factory, start, length, inserted):
    try:
        links = read(tmp_path_factory.mktemp("net"), NET[:start] + inserted + NET[start + length :])
    except ModelError as error:
        assert error.line
    else:
        assert len(links.tails) == len(links.data["free_flow_time"]) == 3


def test_shortest_costs_agree_with_the_reference(shared):
    reference = json.loads((shared / "data" / "reference.json").read_text())
    cases = {name: case for name, case in reference.items() if "shortest_cost" in case}
    assert cases
    for name, case in cases.items():
        links = graphs.read(shared / "data" / name)
        source, target = (links.nodes.index(case[end]) for end in ("source", "sink"))
        graph = networkx.MultiDiGraph()
        for link, (tail, head) in enumerate(zip(links.tails, links.heads, strict=True)):
            if links.passable is None or links.passable[tail] or tail == source:
                graph.add_edge(tail, head, **{key: links.data[key][link] for key in links.data})
        costs = {"shortest_cost": links.cost, "equilibrium_shortest_cost": "equilibrium_cost"}
        for key in costs.keys() & case.keys():
            found = networkx.shortest_path_length(graph, source, target, costs[key])
            assert found == pytest.approx(case[key], rel=1e-5), name
