"""Damage to the generated derivatives has to be noticed.

Compiled code cannot be patched, so this file runs itself with numba switched off.
"""

import json
import os
import pickle
import subprocess
import sys
from dataclasses import replace
from itertools import product
from unittest.mock import patch

import numpy as np

import scribble_dsl as sd
from scribble_dsl.checks import derived, lines
from scribble_dsl.checks.verifier import verify
from scribble_dsl.cones import families, generated, layout, semidefinite
from scribble_dsl.geometry.program import Program

SETS = {
    "linear": "var x[2] >= 0; sum(x) <= 1",
    "quadratic": "var x[2], t; norm(x) <= t; t <= 1 + 0.3 * x[1]",
    "entropy": "var x[3] in [0, 2]; rel_entr(x[1], x[2]) <= x[3] - 1",
    "geometric mean": "var x[3] in [0, 2]; geo_mean(x, [1, 2, 3]) >= 0.5",
    "power": "var x[3] in [-2, 2]; 2 abs(x[3]) <= geo_mean(x[1..2], [1, 3])",
    "semidefinite": "var X[2, 2] symmetric; X >> 0; trace(X) <= 1",
}
CODES = {family.name: family.code for family in families.FAMILIES}
OUTPUTS = {"head_term": 3, "tail_term": 5, "gap": 6}
# This makes a pivot that is exactly zero negative. The kernel sets it to zero again.
HARMLESS = "quadratic: gap[4] * 0.99"


def damaged(function, output, factor):
    def wrong(*arguments):
        results = list(function(*arguments))
        results[output] *= factor
        return tuple(results)

    return wrong


def damaged_in_place(function, factor):
    def wrong(*arguments):
        function(*arguments)
        arguments[-1][:] *= factor

    return wrong


def damages(name, factor):
    """Each result of each function that the family runs, unless that result is always zero."""
    if name == "linear":
        for output in range(3):
            yield generated, "row", output, damaged(generated.row, output, factor)
    elif name == "semidefinite":
        for part in ("_gradient", "_root"):
            yield semidefinite, part, 0, damaged_in_place(getattr(semidefinite, part), factor)
    else:
        for part, count in OUTPUTS.items():
            function = getattr(generated, part)
            usual = function(CODES[name], *[0.3, 0.7, 0.2][: 3 if part == "gap" else 2])
            for output in range(count):
                if usual[output]:
                    yield generated, part, output, damaged(function, output, factor)


def laid_out_again(body):
    """Families are told apart by identity, which a pickle loses."""
    blocks = [replace(b, family=families.FAMILIES[b.family.code]) for b in body.conic.blocks]
    conic = replace(body.conic, blocks=blocks)
    return replace(body, conic=conic, chart=replace(body.chart, program=Program.of(conic)))


def verdicts(bodies):
    """Whether each body passes, sound and damaged, in one chain of the full verification."""
    found = {}
    with patch.object(derived, "_FULL", replace(derived._FULL, chains=1, paths=0)):
        for (name, body), factor in product(bodies.items(), (0.99, 1.01)):
            found[name] = verify(body).ok
            for module, part, output, wrong in damages(name, factor):
                with patch.object(module, part, wrong):
                    found[f"{name}: {part}[{output}] * {factor}"] = verify(body).ok
    return found


def test_one_percent_of_damage_to_any_derivative_is_noticed():
    bodies = {name: sd.parse(text).body for name, text in SETS.items()}
    for name, body in bodies.items():
        assert {block.family.name for block in body.conic.blocks} == {name} - {"linear"}
    assert set(CODES) < set(SETS)
    done = subprocess.run(
        [sys.executable, __file__],
        input=pickle.dumps(bodies),
        env=os.environ | {"NUMBA_DISABLE_JIT": "1"},
        capture_output=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr.decode()
    found = json.loads(done.stdout)
    assert len(found) > 80
    assert {name for name, passes in found.items() if passes} == {*SETS, HARMLESS}


if __name__ == "__main__":
    layout.BLOCK = np.dtype((np.record, layout.BLOCK))  # fields as attributes, as in numba
    lines.Site.steepest = lambda site: site.point  # a witness's direction takes compiled LAPACK
    given = pickle.load(sys.stdin.buffer)
    print(json.dumps(verdicts({name: laid_out_again(body) for name, body in given.items()})))
