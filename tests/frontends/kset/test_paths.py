"""The `graph` and `path` statements."""

import numpy as np
import pytest

import scribble_dsl as sd
from scribble_dsl.frontends import kset
from scribble_dsl.frontends.tables import match_columns, read_table

GRAPH = "graph G = {s->a, s->b, a->b, a->t, b->t}\n"
PATH = "path x in G from s to t\n"
CITIES = """graph [ node [ id 0 label "New York" ] node [ id 1 label "Boston" ]
node [ id 2 label "Albany" ] edge [ source 0 target 1 time 4 ] edge [ source 0 target 1 time 5 ]
edge [ source 0 target 2 time 2 ] edge [ source 2 target 1 time 3 ] ]"""


def kept(text, **options):
    description = kset.read(text, **options)
    names = description.graph.variables(played=True)[0]
    return {names[link] for link in description.network.arc_links}


def test_an_inline_graph_gives_the_hull_of_its_routes():
    model = sd.parse(GRAPH + PATH)
    assert list(model.names) == ["x[s->a]", "x[s->b]", "x[a->b]", "x[a->t]", "x[b->t]"]
    assert model.dimension == 2
    assert model.contains(np.array([1.0, 0, 1, 0, 1]))
    assert not model.contains(np.array([1.0, 0, 0, 0, 1]))


@pytest.mark.parametrize(
    "closing",
    [
        "x[a->b] == 0",
        "x[a → b] <= 0",
        '0 = 2x["a"->"b"]',
        'shut: x["a->b"] == 0',
        "x[a->j] == 0 for j in {b}",
        "x[l] == 0 for l in {a->b}",
        "sum(x[{a->b}]) == 0",
        "[0, 0, 3, 0, 0] * x == 0",
    ],
)
def test_a_link_is_closed_wherever_the_file_says_so(closing):
    for text in (GRAPH + PATH + closing, f"{GRAPH}{closing}\n{PATH}"):
        assert kept(text) == {"x[s->a]", "x[s->b]", "x[a->t]", "x[b->t]"}


def test_a_sum_closes_each_of_its_links():
    assert kept("x[a->b] + x[s->b] == 0\n" + GRAPH + PATH) == {"x[s->a]", "x[a->t]"}


@pytest.mark.parametrize("limit", ["", " max_links 3"])
@pytest.mark.parametrize("bound", ["x >= 0", "x <= 1", "x in [0, 1]", "sum(x) <= 5"])
def test_a_bound_that_every_route_meets_changes_nothing(bound, limit):
    assert kept(f"{GRAPH}{PATH.strip()}{limit}\n{bound}") == kept(GRAPH + PATH)


def test_one_bound_may_close_some_links_and_leave_the_rest():
    assert kept(GRAPH + PATH + "x <= [1, 1, 0, 1, 1]") == kept(GRAPH + PATH + "x[a->b] == 0")


def test_a_walk_may_repeat_a_link_so_one_is_not_its_bound():
    text = "graph G = {s->a, a->b, b->a, b->t}; x <= 1; path x in G from s to t"
    assert kept(text) == {"x[s->a]", "x[a->b]", "x[b->t]"}
    with pytest.raises(sd.ModelError, match="more than once"):
        kset.read(text + " max_links 5")


def test_max_links_leaves_out_longer_routes():
    assert "x[a->b]" not in kept(GRAPH + "PATH x IN G FROM s TO t max_links 2")


def test_nodes_may_be_params_or_computed_and_params_do_not_hide_nodes():
    text = "graph G = {1->2, 2->3, 1->3}; param n = 3; path x in G from 1 to n; x[n - 1->n] == 0"
    assert kept(text) == {"x[1->3]"}
    assert len(kept("param t = 1\n" + GRAPH + PATH)) == 5


def test_parallel_links_and_labels(tmp_path):
    (tmp_path / "cities.gml").write_text(CITIES)
    text = """graph G = "cities.gml"; path x in G from "New York" to boston
        x["New York"->Albany] == 0; x["0->1#2"] == 0  # the slower one
        minimize G.time @ x"""
    assert kept(text, folder=tmp_path) == {"x[0->1]"}
    description = kset.read(text, folder=tmp_path)
    assert description.objective.expression.coefficients.tolist() == [4, 4, 5, 5, 2, 2, 3, 3]
    assert description.files == {"cities.gml": CITIES.encode()}
    assert kept("graph G = {s->t, s->t}\n" + PATH) == {"x[s->t]", "x[s->t#2]"}


@pytest.mark.parametrize("header", ["b->t,s->t,s->b", "b -> t,S→T,x[s->b]"])
@pytest.mark.parametrize("graph", ["{s->b, b->t, s->t}", 'columns("d.csv")'])
def test_columns_are_matched_to_links_by_name(tmp_path, graph, header):
    header = header if graph.startswith("{") else header.lower()
    (tmp_path / "d.csv").write_text(f"{header}\n1,20,300\n", encoding="utf-8")
    text = f'graph G = {graph}\n{PATH}param D = csv("d.csv")\nminimize D[1] @ x'
    description = kset.read(text, folder=tmp_path)
    names = description.graph.variables(played=True)[0]
    costs = description.objective.expression.matrix(3).toarray()[0]
    assert dict(zip(names, costs, strict=True)) == {"x[b->t]": 1, "x[s->t]": 20, "x[s->b]": 300}


def test_a_loss_table_is_matched_to_links_by_name(tmp_path):
    (tmp_path / "losses.csv").write_text("1->3,2 -> 3,1->2#2,x[1->2]\n4,3,2,1\n")
    model = sd.parse("graph G = {1->2, 1->2, 2->3, 1->3}; path x in G from 1 to 3")
    losses = match_columns(read_table(tmp_path / "losses.csv"), model.names)
    assert losses.tolist() == [[1, 2, 3, 4]]


def test_measured_delays_replay_from_four_lines(shared):
    file = shared / "data" / "latency" / "seattle12_rtt.csv"
    model = sd.parse(
        f'graph G = columns("{file}")\npath x in G from n0 to n11\n'
        f'param D = csv("{file}")\nminimize D[round] @ x'
    )
    result = sd.run(model, rounds=20, keep_points=True)
    delays = np.loadtxt(file, delimiter=",", skiprows=1)[:20]
    assert result.losses == pytest.approx((delays * result.points).sum(axis=1))


def test_the_files_beside_a_road_network_are_recorded(shared):
    text = 'graph G = "tntp/SiouxFalls_net.tntp"; path x in G from 1 to 15'
    files = kset.read(text + "; minimize G.equilibrium_cost @ x", folder=shared / "data").files
    assert set(files) == {f"tntp/SiouxFalls_{part}.tntp" for part in ("net", "node", "flow")}


@pytest.mark.parametrize(
    ("rest", "line", "message"),
    [
        (PATH + "x[a->b] <= 0.5", 3, "only on average"),
        (PATH + "x[a->b] == 1", 3, "only on average"),
        (PATH + "x[a->b] == x[s->b]", 3, "only on average"),
        (PATH + "x[a->b] <= x[s->b]", 3, "only on average"),
        (PATH + "norm(x) <= 0", 3, "only on average"),
        (PATH + "var y", 3, "y cannot stand beside a path"),
        ("aux u\n" + PATH, 3, "u cannot stand beside a path"),
        (PATH + "path y in G from s to b", 3, "a second path"),
        (PATH + "barrier -sum(log(x))", 3, "barrier of its own"),
        (PATH + "x[a->b#2] == 0", 3, "Quote a parallel link"),
        (PATH + "x[b->a] == 0", 3, "did you mean a->b"),
        (PATH + "x[s->t] == 0", 3, "links from s are s->a, s->b"),
        (PATH + "x[s->q] == 0", 3, "no node 'q'"),
        (PATH + "minimize G.time @ x", 3, "no time"),
        (PATH + "minimize H.time @ x", 3, "H is not a graph"),
        (PATH + "x[s->a] + x[s->b] == 0", 2, "closed"),
        ("path x in G from s to tt", 2, "Did you mean 't'"),
        ("path x in G from t to s", 2, "unreachable"),
        ("path x in G from s to s", 2, "same node"),
        ("path x in G from New York to t", 2, '"New York"'),
        ("path x in G from s", 2, "from a to b"),
        ("path x in H from s to t", 2, "H is not a graph"),
        ("path x in G from s to t max_links 1.5", 2, "max_links"),
        ("graph H = {a, b}", 2, "not a link"),
        ("graph H = {}", 2, "no links"),
        ("graph H = 3", 2, "a graph is needed"),
        ('graph H = "absent.tntp"', 2, "cannot read"),
        ('graph H = "net.shp"', 2, "format"),
    ],
)
def test_refusals(rest, line, message):
    with pytest.raises(sd.ModelError, match=message) as caught:
        kset.read(GRAPH + rest)
    assert caught.value.line == line
