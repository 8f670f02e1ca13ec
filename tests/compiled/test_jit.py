"""Entries, the states that they are given, and their cache."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pytest

import scribble_dsl
from scribble_dsl.compiled.jit import entry, generic

COUNT = np.dtype([("calls", np.int64)])
NOTICE = "Compiling kernels"


class Shift(NamedTuple):
    amount: Any


class Nest(NamedTuple):
    flag: bool
    times: int
    inner: Any
    table: Any
    count: Any


@generic
def amount_of(inner):
    return 0.0


@amount_of.register(Shift)
def _amount(inner):
    return inner.amount


@entry
def total(nest):
    nest.count[0].calls += 1
    found = amount_of(nest.inner)
    for i in range(nest.table.shape[0]):
        for j in range(nest.table.shape[1]):
            found += (i + 1) * nest.table[i, j]
    return found * nest.times if nest.flag else found


TABLE = np.arange(12.0).reshape(3, 4)


@pytest.mark.parametrize("table", [TABLE, TABLE.T, TABLE[:, ::2], TABLE.astype(int), TABLE[:0]])
@pytest.mark.parametrize("inner", [None, Shift(0.5), Shift(np.float64(2))])
def test_a_kernel_reads_every_kind_of_field(table, inner):
    count = np.zeros(1, COUNT)
    expected = (inner.amount if inner else 0) + np.arange(1, len(table) + 1) @ table.sum(axis=1)
    assert total(Nest(False, 3, inner, table, count)) == expected
    assert total(Nest(True, 3, inner, table, count)) == 3 * expected
    assert count["calls"] == 2


def test_the_cache_is_used_until_a_callee_in_another_file_changes(tmp_path):
    package = tmp_path / "scribble_dsl"
    shutil.copytree(
        Path(scribble_dsl.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__")
    )
    script = (
        "import numpy as np; from scribble_dsl.learners.loop import linear_loss;"
        "print(linear_loss(np.ones(2), np.ones(2)))"
    )
    environment = {**os.environ, "PYTHONPATH": str(tmp_path), "NUMBA_CACHE_DIR": str(tmp_path)}

    def run():
        done = subprocess.run(
            [sys.executable, "-Bc", script], cwd=tmp_path, env=environment, capture_output=True
        )
        return float(done.stdout), NOTICE.encode() in done.stderr

    assert [run(), run()] == [(2.0, True), (2.0, False)]
    vectors = package / "compiled" / "vectors.py"
    vectors.write_text(vectors.read_text().replace("total = 0.0", "total = 5.0"))
    assert run() == (7.0, True)
