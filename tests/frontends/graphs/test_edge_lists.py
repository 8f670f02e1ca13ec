"""CSV files with one link a row."""

import gzip

import pytest

from scribble_dsl.errors import ModelError
from scribble_dsl.frontends import graphs


def read(folder, text):
    (folder / "links.csv").write_bytes(text.encode())
    return graphs.read(folder / "links.csv")


@pytest.mark.parametrize(
    "text",
    [
        "from,to,cost\n1,2,1.5\n2,007,3\n",
        "1,2,1.5\n2,007,3",
        "1.0,2.0,1.5\n2.0,007,3",
        "a,b,Travel time (min)\n1,2,1.5\n2,007,3",
        "\ufeffRoad;Target;Source;Weight\r\nA1;2;1;1,5\r\n\r\n66;007;2;3\r\n",
        ",from_node,to_node,length,time\n0,1,2,9,1.5\n1,2,007,9,3",
    ],
)
def test_one_graph_however_it_is_saved(tmp_path, text):
    links = read(tmp_path, text)
    assert links.nodes == [1, 2, "007"]
    assert (links.tails.tolist(), links.heads.tolist()) == ([0, 1], [1, 2])
    assert links.data[links.cost].tolist() == [1.5, 3]


@pytest.mark.parametrize("text", ["s,a\na,t", "u,v,1\nv,t,2", "u,v\nv,t", "u,v\ns,a\na,t"])
def test_a_first_row_of_nodes_is_no_header(tmp_path, text):
    assert len(read(tmp_path, text).tails) == 2


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("from,to,cost\na,b,1\nb,c,\n", 3, "cost is missing"),
        ("from,to,cost\na,b,1\nb,c,5 min\n", 3, "5 min"),
        ("from,to\na,b\nb,\n", 3, "end of the link"),
        ("to,cost\na,1\nb,2\n", 1, "ends are missing"),
        ("a,b,1,2\nb,c,3,4\n", 1, "nothing says"),
        ("from,to,cost,cost\na,b,1,2\n", 1, "two columns"),
    ],
)
def test_faults_are_placed(tmp_path, text, line, message):
    with pytest.raises(ModelError, match=message) as caught:
        read(tmp_path, text)
    assert caught.value.line == line


def test_a_gzipped_list(tmp_path):
    path = tmp_path / "links.csv.gz"
    path.write_bytes(gzip.compress(b"from,to,cost\ra,b,2\r"))
    links = graphs.read(path)
    assert (links.nodes, links.data["cost"].tolist()) == (["a", "b"], [2])
