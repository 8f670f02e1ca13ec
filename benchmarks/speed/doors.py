"""What each way of bringing losses to the engine costs: `Learner`, files, tables and routes."""

from collections.abc import Iterator
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from cmaes import CMA

import scribble_dsl as sd
from benchmarks import routes, workloads
from benchmarks.speed.rounds import ROUNDS
from benchmarks.table import Row, Table, Target
from benchmarks.timing import seconds
from scribble_dsl.environments.declared import DeclaredEnvironment
from scribble_dsl.learners import loop, protocol, scribble

WITHIN_TWICE = Target(most=2)


def measure(quick: bool) -> Iterator[Table]:
    rounds = ROUNDS // 10 if quick else ROUNDS
    rows = [_ask_and_tell(n, rounds // 10) for n in (10, 3, 100)]
    yield Table("Microseconds to ask and tell a point, from Python", "cmaes", "Learner", rows)

    rows = []
    for K in (workloads.box(5), workloads.budget(), workloads.grid(10), workloads.simplex(300)):
        rows += _declared(K, rounds) + _tables(K, rounds)
    rows += [_routes(*case, rounds) for case in _networks()]
    title = f"Microseconds a round, over {rounds:,} rounds"
    yield Table(title, "sd.run", "bare engine", rows)


def _ask_and_tell(n: int, points: int) -> Row:
    K = workloads.box(n)
    model, losses = sd.parse(K.kset), np.random.default_rng(0).normal(size=points).tolist()

    def ours() -> None:
        learner = sd.Learner(model)
        for loss in losses:
            learner.tell(learner.ask().id, loss)

    def theirs() -> None:
        """With no bounds, which would make it draw again and again."""
        optimizer, generation = CMA(np.zeros(n), 0.3, seed=0), []
        for loss in losses:
            generation.append((optimizer.ask(), loss))
            if len(generation) == optimizer.population_size:
                optimizer.tell(generation)
                generation = []

    return Row(K.name, *(1e6 * each / points for each in seconds(theirs, ours)), Target(least=3))


def _declared(K: workloads.Polytope, rounds: int) -> list[Row]:
    n, rows = K.G.shape[1], []
    mean = np.random.default_rng(0).uniform(-1, 1, n)
    losses = {
        "noise on each cost": "normal(mean, 0.5) @ x",
        "a season": "(mean * (1 + sin(round / 500))) @ x + normal(0, 0.1)",
    }
    for name, loss in losses.items():
        model = sd.parse(f"param mean\n{K.kset}\nminimize {loss}", {"mean": mean})
        blocks = DeclaredEnvironment(model.description, seed=0).blocks(rounds)
        vectors, constants = (np.concatenate(part) for part in zip(*blocks, strict=True))
        rows.append(_compare(f"{K.name}, declared: {name}", model, None, vectors, constants))
    return rows


def _tables(K: workloads.Polytope, rounds: int) -> list[Row]:
    model, table = sd.parse(K.kset), workloads.losses(K, "steady", rounds)
    forms = {"an array": table, "a DataFrame": pd.DataFrame(table, columns=model.names)}
    return [_compare(f"{K.name}, {name}", model, form, table) for name, form in forms.items()]


def _networks() -> Iterator[tuple[str, sd.Model]]:
    for side in (3, 12):
        town = nx.convert_node_labels_to_integers(nx.grid_2d_graph(side, side))
        yield f"a town of {side} by {side}", sd.paths(town, 0, side * side - 1)
    if routes.DATA.is_dir():
        for file in (routes.SIOUX_FALLS, routes.CHICAGO):
            yield (
                file.partition("/")[2].partition("_")[0],
                routes.load(file, routes.networks()[file]),
            )


def _routes(name: str, model: sd.Model, rounds: int) -> Row:
    """The bare engine plays flows in the same set, and draws no route."""
    rng, links = np.random.default_rng(0), len(model.names)
    table = rng.uniform(1, 2, links) + rng.uniform(0, 1, (min(rounds, 10**7 // links), links))
    return _compare(f"routes: {name}", model, table, table)


def _compare(
    case: str, model: sd.Model, losses: Any, vectors: np.ndarray, constants: Any = 0.0
) -> Row:
    """`sd.run`, against the compiled loop alone on vectors that are ready for it."""
    rounds, size = vectors.shape
    constants = np.full(rounds, constants)
    learners = [scribble.create(model.arena, protocol.Options()) for _ in range(5)]

    def bare() -> None:
        learner = learners.pop()
        record = np.empty((1, size)), np.empty(rounds), np.zeros(size + 1), np.zeros(1, np.int64)
        loop.play_rounds(learner, vectors, constants, learner.blank_ticket(), *record)

    times = seconds(lambda: sd.run(model, losses, rounds=rounds), bare, repeats=len(learners))
    return Row(case, *(1e6 * each / rounds for each in times), WITHIN_TWICE)
