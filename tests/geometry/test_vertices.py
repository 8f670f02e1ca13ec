import itertools

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import scribble_dsl as sd
from benchmarks import workloads
from scribble_dsl.geometry.vertices import vertices


def as_set(points):
    return {tuple(point) for point in np.round(points, 5)}


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(1, 4), st.integers(1, 5), st.integers(0, 10**6))
def test_they_are_the_feasible_basic_solutions(n, cuts, seed):
    """Small whole coefficients make many of the vertices degenerate."""
    rng = np.random.default_rng(seed)
    G = np.vstack([np.eye(n), -np.eye(n), rng.integers(-1, 2, (cuts, n))])
    bases = [G[list(rows)] for rows in itertools.combinations(range(len(G)), n)]
    corners = [np.linalg.solve(B, np.ones(n)) for B in bases if abs(np.linalg.det(B)) > 0.5]
    expected = as_set([x for x in corners if (G @ x <= 1 + 1e-9).all()])
    found = vertices(sd.parse(f"var x[{n}]; {G.tolist()} @ x <= 1").body)
    assert (as_set(found), len(found)) == (expected, len(expected))
    assert (found @ G.T <= 1).all()


@pytest.mark.parametrize(
    ("text", "count"),
    [
        (workloads.box(10).kset, 1024),
        (workloads.simplex(20).kset, 20),
        (workloads.grid(5).kset, 70),
        ("var X[5, 5] >= 0; X @ [1, 1, 1, 1, 1] == 1; X' @ [1, 1, 1, 1, 1] == 1", 120),
        ("var x, y; 0 <= x <= 1e-6; 0 <= y <= 1e9", 4),
    ],
    ids=["box", "simplex", "grid", "Birkhoff", "thin"],
)
def test_known_counts(text, count):
    model = sd.parse(text)
    found = vertices(model.body)
    assert len(found) == count
    assert all(map(model.contains, found))


def test_routes_are_the_graphs_paths():
    graph = nx.DiGraph(itertools.combinations(range(6), 2))
    model = sd.paths(graph, 0, 5)
    assert sorted(map(model.route, vertices(model.body))) == sorted(
        nx.all_simple_paths(graph, 0, 5)
    )
    with pytest.raises(sd.ModelError, match="5,000 routes, and K has 8,192"):
        vertices(sd.paths(nx.DiGraph(itertools.combinations(range(15), 2)), 0, 14).body)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (workloads.box(13).kset, "K has 8,192"),
        (workloads.box(30).kset, "too many vertices"),
        (workloads.dense(50, 200).kset, "too many vertices"),
        (workloads.box(300).kset, "200 dimensions"),
        ("var x[2]; norm(x) <= 1", "curved"),
    ],
    ids=["box13", "box30", "dense", "box300", "disc"],
)
def test_refusals(text, cause):
    with pytest.raises(sd.ModelError, match=cause):
        vertices(sd.parse(text).body)
