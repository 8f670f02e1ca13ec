"""The set of routes, held against networkx's enumeration of them."""

import json
from collections import Counter
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.optimize import linprog

import scribble_dsl as sd
from scribble_dsl.errors import Span
from scribble_dsl.expressions.description import Description, Origin, Relation
from scribble_dsl.expressions.graph import Graph
from scribble_dsl.expressions.network import Links
from scribble_dsl.frontends.routes import add_routes, describe, find_node, link_names

SOURCE, TARGET = 0, 5
node = st.integers(SOURCE, TARGET)
any_links = st.lists(
    st.tuples(node, node, st.sampled_from([0, 0, 1, 2, 5])), min_size=8, max_size=20
)
DIAMOND = [(0, 1, 1), (0, 2, 1), (1, 2, 1), (2, 1, 1), (1, 5, 1), (2, 5, 1)]


def links_of(triples, **others):
    tails, heads, costs = np.array(triples).T
    ends = tails.astype(int), heads.astype(int)
    return Links(list(range(TARGET + 1)), *ends, {"time": costs.astype(float)}, "time", **others)


def routes_along(tails, heads, links, target):
    graph = nx.MultiDiGraph()
    graph.add_nodes_from([0, target])
    graph.add_edges_from((*arc, {}) for arc in zip(tails, heads, links, strict=True))
    return {tuple(key for *_, key in path) for path in nx.all_simple_edge_paths(graph, 0, target)}


def all_routes(links):
    return routes_along(links.tails, links.heads, range(len(links.tails)), TARGET)


def kept_routes(description):
    network = description.network
    assert (network.arc_tails < network.arc_heads).all()
    assert (np.diff(network.arc_tails) >= 0).all()
    arcs = network.arc_tails, network.arc_heads
    along = routes_along(*arcs, range(len(network.arc_links)), network.arc_heads.max())
    assert {arc for route in along for arc in route} == set(range(len(network.arc_links)))
    return {tuple(network.arc_links[list(route)]) for route in along}


def with_closed(links, positions, origin=None):
    description, size = Description(Graph(), []), len(links.tails)
    x = description.graph.variable(link_names(links), (size,))
    closed = np.isin(np.arange(size), positions)
    add_routes(description, x, links, SOURCE, TARGET, closed, None, origin or Origin())
    return description


@given(any_links)
def test_default_set_holds_only_routes_and_a_shortest_one(triples):
    links = links_of(triples)
    assume(every := all_routes(links))
    kept, costs = kept_routes(describe(links, SOURCE, TARGET)), links.data["time"]
    assert kept <= every
    assert len(kept) > 1 or len(every) == 1
    assert min(costs[list(r)].sum() for r in kept) == min(costs[list(r)].sum() for r in every)


@given(any_links, st.permutations([1, 2, 3, 4]))
def test_acyclic_graph_keeps_every_route_whatever_its_costs(triples, middle):
    order = [SOURCE, *middle, TARGET]
    links = links_of([(order[min(a, b)], order[max(a, b)], -cost) for a, b, cost in triples])
    assume(every := all_routes(links))
    assert kept_routes(describe(links, SOURCE, TARGET)) == every


@given(any_links, st.integers(1, 6))
def test_max_links_holds_every_short_route_and_only_short_walks(triples, most):
    links = links_of(triples)
    assume(short := {route for route in all_routes(links) if len(route) <= most})
    walks = kept_routes(describe(links, SOURCE, TARGET, most))
    assert short <= walks
    for walk in map(list, walks):
        assert len(walk) <= most
        assert [*links.tails[walk], TARGET] == [SOURCE, *links.heads[walk]]


@given(any_links, st.sampled_from([None, 5]))
def test_constraints_describe_the_hull_of_the_kept_routes(triples, most):
    links = links_of(triples)
    assume(all_routes(links))
    description = describe(links, SOURCE, TARGET, most)
    size, costs = description.graph.size, np.random.default_rng(0).normal(size=len(triples))

    def rows(relation):
        parts = [c.expression for c in description.constraints if c.relation is relation]
        matrix = np.vstack([part.matrix(size).toarray() for part in parts])
        return -matrix, np.concatenate([part.offset for part in parts])

    padded = np.pad(costs, (0, size - len(costs)))
    least = linprog(padded, *rows(Relation.NONNEGATIVE), *rows(Relation.ZERO), (None, None)).fun
    assert least == pytest.approx(min(costs[list(r)].sum() for r in kept_routes(description)))


def test_links_that_no_route_can_take_are_unusable():
    extra = [(1, 1, 0), (1, 0, 0), (5, 2, 0), (0, 3, 0), (3, 5, 0), (2, 4, 0)]
    links = links_of(DIAMOND + extra, passable=np.isin(range(6), [1, 2, 4]))
    assert describe(links, SOURCE, TARGET).network.usable.tolist() == [True] * 6 + [False] * 6


def test_one_way_detour_that_sets_out_the_wrong_way_is_kept():
    links = links_of([(0, 1, 5), (1, 2, 1), (2, 5, 1), (1, 3, 1), (3, 2, 9), (2, 1, 1)])
    assert kept_routes(describe(links, SOURCE, TARGET)) == {(0, 1, 2), (0, 3, 4, 2)}


def test_closing_a_link_reopens_the_choice_of_routes():
    assert kept_routes(with_closed(links_of(DIAMOND), [0])) == {(1, 5), (1, 3, 4)}


def test_closing_every_route_is_reported_at_the_statement():
    with pytest.raises(sd.ModelError, match="a link that is closed") as caught:
        with_closed(links_of(DIAMOND), [0, 1], Origin(span=Span("town.kset", 2)))
    assert caught.value.line == 2


def test_single_route_has_dimension_zero():
    assert sd.paths(nx.path_graph(4), 0, 3).dimension == 0


def test_parallel_links_are_numbered():
    names = link_names(links_of([(3, 4, 1), (4, 3, 1), (3, 4, 2)]), "y")
    assert names == ["y[3->4]", "y[4->3]", "y[3->4#2]"]


CITIES = Links(
    [7, "8", "a", "A", 9],
    np.array([0]),
    np.array([1]),
    labels=["Seattle", "7", "Springfield", "Springfield", "Zürich"],
)


@pytest.mark.parametrize(
    ("name", "position"),
    [(7, 0), ("7", 0), (7.0, 0), (np.int64(8), 1), ("a", 2), ("A", 3), ("ZÜRICH", 4)],
)
def test_nodes_go_by_id_or_label(name, position):
    assert find_node(CITIES, name) == position


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("Seatle", "no node 'Seatle'\nDid you mean 'Seattle'"),
        ("Springfield", "any of 2 nodes\nGive its id, such as one of 'a', 'A'"),
        (1234, "nodes include 'Seattle'"),
    ],
)
def test_unknown_or_ambiguous_node(name, message):
    with pytest.raises(sd.ModelError, match=message):
        find_node(CITIES, name)


@pytest.mark.parametrize(
    ("source", "target", "most", "message"),
    [
        (1, 1, None, "same node, 1"),
        (0, 3, None, "no route from 0 to 3"),
        (5, 0, None, "there is a route from 0 to 5"),
        (0, 5, 1, "at least 2 links"),
        (0, 5, -1, "too small"),
        (0, 5, 2.5, "whole number"),
        (0, 5, 10**30, "the limit is 10,000"),
    ],
)
def test_impossible_requests(source, target, most, message):
    with pytest.raises(sd.ModelError, match=message):
        describe(links_of(DIAMOND), source, target, most)


def test_too_many_hop_copies_are_refused():
    with pytest.raises(sd.ModelError, match="too many copies"):
        sd.paths(nx.complete_graph(100), 0, 1, max_links=90)


@pytest.mark.parametrize("cost", [-1, np.nan, np.inf])
def test_costs_that_cannot_order_a_cycle_are_refused(cost):
    with pytest.raises(sd.ModelError, match="link 0->5 has time"):
        describe(links_of([*DIAMOND, (0, 5, cost)]), SOURCE, TARGET)


def public(shared, file):
    facts = json.loads((shared / "data/reference.json").read_text(encoding="utf-8"))[file]
    return sd.paths(shared / "data" / file, facts["source"], facts["sink"]), facts


@pytest.mark.parametrize(
    ("file", "least_routes"),
    [
        ("tntp/Braess_net.tntp", 3),
        ("tntp/ChicagoSketch_net.tntp", 10**6),
        ("tntp/SiouxFalls_net.tntp", 24),
        ("tntp/Winnipeg_net.tntp", 10**6),
        ("tntp/friedrichshain-center_net.tntp", 24),
        ("graphs/Abilene.gml", 7),
        ("graphs/Abilene.graphml", 7),
        ("graphs/AttMpls.gml", 24),
        ("graphs/Geant2012.graphml", 24),
    ],
)
def test_public_graphs(shared, file, least_routes):
    model, facts = public(shared, file)
    links = model.network.links
    costs = links.data[links.cost] if links.cost else np.ones(len(model.names))
    assert model.route_count >= least_routes
    assert costs @ model.minimize(costs) == pytest.approx(facts["shortest_cost"], rel=1e-9)
    if whole := facts.get("equilibrium_shortest_cost"):
        congested = links.data["equilibrium_cost"]
        assert congested @ model.minimize(congested) <= 1.005 * whole

    for x in sd.run(model, np.tile(costs, (30, 1)), keep_points=True).points:
        route = model.route(x)
        taken = [(links.nodes[links.tails[i]], links.nodes[links.heads[i]]) for i in x.nonzero()[0]]
        assert [str(route[0]), str(route[-1])] == [str(facts["source"]), str(facts["sink"])]
        assert len(set(route)) == len(route) == x.sum() + 1
        assert Counter(taken) == Counter(pairwise(route))


def test_learns_sioux_falls(shared):
    model, facts = public(shared, "tntp/SiouxFalls_net.tntp")
    costs = model.network.links.data["equilibrium_cost"]
    result = sd.run(model, np.random.default_rng(0).normal(costs, 0.2 * costs, (50_000, 76)))
    assert result.regret <= 0.2 * result.center_regret
    assert costs @ result.recommended <= 1.05 * facts["equilibrium_shortest_cost"]
