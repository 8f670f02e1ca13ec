"""From a parsed model to x1, against cvxpy building and solving for the same centre."""

import json
from collections.abc import Iterator
from pathlib import Path

import cvxpy as cp
import numpy as np

import scribble_dsl as sd
from benchmarks import workloads
from benchmarks.routes import DATA
from benchmarks.table import Row, Table, Target, geometric_mean
from benchmarks.timing import seconds
from scribble_dsl.expressions.description import Description
from scribble_dsl.frontends import kset
from scribble_dsl.frontends.files import read_model_file
from scribble_dsl.geometry.program import Program

TITLE = "Milliseconds from a parsed model to x1"


def measure(quick: bool) -> Iterator[Table]:
    repeats = 2 if quick else 7
    stated = {K.name: kset.read(K.kset) for K in workloads.six_polytopes()}
    stated |= {path.stem: read_model_file(path) for path in _bounded_netlib_files()}
    sets = workloads.box(40), workloads.budget(), workloads.grid(5), workloads.dense(8, 30, seed=4)
    for descriptions in (stated, {K.name: kset.read(K.kset) for K in sets}):
        rows = [_compare(name, each, repeats) for name, each in descriptions.items()]
        yield Table(TITLE, "cvxpy", "ours", [*rows, geometric_mean(rows, Target(least=2))])


def _bounded_netlib_files() -> list[Path]:
    if not DATA.is_dir():
        return []
    facts = json.loads((DATA / "reference.json").read_text(encoding="utf-8"))
    files = [file for file in facts if file.startswith("mps/")]
    return [DATA / file for file in files if facts[file]["status"] == "bounded"]


def _compare(name: str, description: Description, repeats: int) -> Row:
    """cvxpy starts from the presolved rows: with hidden equalities left in, there is no centre."""
    body = sd.Model(description).body
    error = (_centre(body.program) - body.center) / body.scales
    assert np.abs(error).max() < 0.05, f"cvxpy finds another centre for {name}"
    jobs = lambda: _centre(body.program), lambda: sd.Model(description).center
    return Row(name, *(1000 * each for each in seconds(*jobs, repeats=repeats)))


def _centre(program: Program) -> np.ndarray:
    x = cp.Variable(program.columns)
    barrier = -cp.sum(cp.log(program.matrix @ x + program.offset))
    E, e = program.equalities, program.equality_offset
    cp.Problem(cp.Minimize(barrier), [E @ x + e == 0] if len(e) else []).solve(cp.CLARABEL)
    return x.value
