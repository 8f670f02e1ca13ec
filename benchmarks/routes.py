"""Routes on public networks: how good the kept ones are, and how well and fast they are learned."""

import json
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import scribble_dsl as sd
from benchmarks import workloads
from benchmarks.speed.rounds import on_polytope, our_round
from benchmarks.table import Row, Table, Target

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
SIOUX_FALLS, CHICAGO = "tntp/SiouxFalls_net.tntp", "tntp/ChicagoSketch_net.tntp"
LEAST_ROUTES = {SIOUX_FALLS: 24, "graphs/Abilene.gml": 7, "graphs/Abilene.graphml": 7}
NOISE = 0.2


def measure(quick: bool) -> Iterator[Table | str]:
    if not DATA.is_dir():
        yield "Routes are skipped: the public networks in ../shared/data are absent."
        return
    graphs = networks()
    yield from _kept(graphs)
    yield from _learning(graphs[SIOUX_FALLS], seeds=2 if quick else 10)
    yield from _timing(graphs[CHICAGO], rounds=1000 if quick else 5000)


def networks() -> dict[str, dict]:
    """What is known of each public network, by its file."""
    references = json.loads((DATA / "reference.json").read_text(encoding="utf-8"))
    return {file: facts for file, facts in references.items() if "sink" in facts}


def load(file: str, facts: dict) -> sd.Model:
    return sd.paths(DATA / file, facts["source"], facts["sink"])


def _kept(graphs: dict[str, dict]) -> Iterator[Table]:
    nominal, congested, counts = [], [], []
    for file, facts in graphs.items():
        model, name = load(file, facts), Path(file).name
        links = model.network.links
        costs = links.data[links.cost] if links.cost else np.ones(len(model.names))
        best = costs @ model.minimize(costs)
        nominal.append(Row(name, best, facts["shortest_cost"], Target(1 - 1e-9, 1 + 1e-9)))
        if whole := facts.get("equilibrium_shortest_cost"):
            costs = links.data["equilibrium_cost"]
            congested.append(Row(name, costs @ model.minimize(costs), whole, Target(most=1.005)))
        if file in LEAST_ROUTES:
            counts.append(Row(name, model.route_count, LEAST_ROUTES[file], Target(least=1)))
    yield Table("The best route at nominal costs", "kept", "whole graph", nominal)
    yield Table("The best route at equilibrium costs", "kept", "whole graph", congested)
    yield Table("Routes in the default set", "kept", "wanted", counts)


def noisy(model: sd.Model, rounds: int, seed: int) -> np.ndarray:
    costs = model.network.links.data["equilibrium_cost"]
    return np.random.default_rng(seed).normal(costs, NOISE * costs, (rounds, len(costs)))


def _learning(facts: dict, seeds: int, rounds: int = 50_000) -> Iterator[Table]:
    model = load(SIOUX_FALLS, facts)
    results = [sd.run(model, noisy(model, rounds, seed), seed=seed) for seed in range(seeds)]
    regrets = np.array([(result.regret, result.center_regret) for result in results])
    worst = regrets[np.argmax(regrets[:, 0] / regrets[:, 1])]
    rows = [
        Row(f"mean of {seeds} seeds", *regrets.mean(axis=0), Target(most=0.2)),
        Row("worst seed", *worst, Target(most=0.2)),
    ]
    title = f"Regret on Sioux Falls after {rounds:,} rounds, with {NOISE:.0%} noise on each link"
    yield Table(title, "scribble", "staying at x1", rows)

    costs = model.network.links.data["equilibrium_cost"]
    dearest = max(costs @ result.recommended for result in results)
    row = Row("worst seed", dearest, facts["equilibrium_shortest_cost"], Target(most=1.05))
    yield Table("The cost of the recommended route", "recommended", "best", [row])


def _timing(facts: dict, rounds: int) -> Iterator[Table]:
    sd.Learner(load(CHICAGO, facts)).ask()  # compiles
    began = time.perf_counter()
    model = load(CHICAGO, facts)
    sd.Learner(model).ask()
    row = Row("Chicago", time.perf_counter() - began, 10.0, Target(most=1))
    yield Table("Seconds from the file to the first play", "taken", "allowed", [row])

    table, target = noisy(model, rounds, seed=0), Target(least=100)
    ours, grid = our_round(model, table), on_polytope(workloads.grid(20), rounds, target)
    row = Row(f"Chicago, against the textbook on {grid.case}", grid.numerator, ours, target)
    yield Table("Microseconds a round", "textbook", "scribble", [row])
