import numpy as np
import pytest

from scribble_dsl.compiled.jit import entry
from scribble_dsl.geometry import oracles
from tests import sets


@entry
def find_lowest(oracle, cost, out):
    oracles.lowest(oracle, cost, 1e-7, out)


@pytest.mark.parametrize("name", ["capped portfolio", "sum of norms", "shadow"])
def test_the_oracle_agrees_with_the_models_own_minimiser(name):
    model, rng = sets.model(name), np.random.default_rng(0)
    size, out = len(model.names), np.zeros(len(model.body.center))
    oracle = oracles.create(model.body)
    for f in rng.normal(size=(10, size)):
        find_lowest(oracle, f, out)
        assert f @ out[:size] == pytest.approx(f @ model.minimize(f), abs=1e-5)
        assert f @ oracle.best(f, len(out))[:size] == pytest.approx(f @ out[:size], abs=1e-5)
