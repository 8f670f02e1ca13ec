"""How long a command takes on a small file, against the import of cvxpy."""

import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks import workloads
from benchmarks.table import Row, Table, Target
from benchmarks.timing import Job, python, seconds

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
IMPORT = python("-c", "import cvxpy")


def measure(quick: bool) -> Iterator[Table]:
    with tempfile.TemporaryDirectory() as folder:
        box = Path(folder, "box.kset")
        box.write_text(f"{workloads.box(5).kset}minimize normal(1, 1) * sum(x)\nrounds 5000")
        files = [box, EXAMPLES / "budget.kset"]
        if not quick:
            files += [EXAMPLES / f"{name}.kset" for name in ("density_matrix", "routing")]

        rows = [_compare("--help", _scribble("--help"), 0.25)]
        for command in ("check", "run"):
            rows += [_compare(f"{command} {f.name}", _scribble(command, f), 1.5) for f in files]
        unsaved = ", but PYTHONDONTWRITEBYTECODE set" * sys.dont_write_bytecode
        title = f"Milliseconds, with the kernels compiled{unsaved}"
        yield Table(title, "scribble", "import cvxpy", rows)

        rows = [_compare(f"run {file.name}", _first_run(file), 15, repeats=2) for file in files]
        yield Table("Milliseconds, compiling included", "scribble", "import cvxpy", rows)


def _scribble(*words: str | Path, env: dict[str, str] | None = None) -> Job:
    return python("-m", "scribble_dsl", *words, env=env)


def _first_run(file: Path) -> Job:
    def job() -> None:
        with tempfile.TemporaryDirectory() as empty:
            _scribble("run", file, env={**os.environ, "NUMBA_CACHE_DIR": empty})()

    return job


def _compare(case: str, job: Job, most: float, repeats: int = 7) -> Row:
    times = seconds(job, IMPORT, repeats=repeats)
    return Row(case, *(1000 * each for each in times), Target(most=most))
