import numpy as np
import pytest
from scipy.special import softmax

import scribble_dsl as sd
from scribble_dsl.geometry import projection
from tests import sets

DISC = "var x[2]; norm(x) <= 1; minimize [0.6, 0.8] @ x"


def table_for(model, rounds=300):
    rng = np.random.default_rng(2)
    return rng.normal(rng.normal(0, 0.3, len(model.names)), size=(rounds, len(model.names)))


def later_plays(model, table, method):
    """Row t is the play that follows the first t + 1 loss vectors."""
    return sd.run(model, table, method, keep_points=True).points[1:], table[:-1].cumsum(axis=0)


@pytest.mark.parametrize(
    ("text", "radius", "nearest"),
    [
        ("var x[4]; -1 <= x <= 1", 2, lambda x: x.clip(-1, 1)),
        (DISC, 1, lambda x: x / np.maximum(1, np.linalg.norm(x, axis=1, keepdims=True))),
    ],
)
def test_ogd_has_its_closed_form(text, radius, nearest):
    table = table_for(model := sd.parse(text))
    plays, totals = later_plays(model, table, "ogd")
    eta = radius / np.sqrt(2 * (table[:-1] ** 2).sum(axis=1).cumsum())
    np.testing.assert_allclose(plays, nearest(-eta[:, None] * totals), atol=1e-6)


def test_eg_has_its_closed_form():
    table = table_for(model := sets.model("simplex"))
    plays, totals = later_plays(model, table, "eg")
    eta = np.sqrt(4 * np.log(5) / (np.ptp(table[:-1], axis=1) ** 2).cumsum())
    np.testing.assert_allclose(plays, softmax(-eta[:, None] * totals, axis=1), atol=1e-8)
    with pytest.raises(sd.ModelError, match="simplex"):
        sd.run(sets.model("box"), np.ones((5, 4)), "eg")


def test_ftrl_plays_where_the_gradient_balances_the_losses():
    table = table_for(model := sets.model("ball"))
    plays, totals = later_plays(model, table, "ftrl")
    rates = -np.array(list(map(model.barrier.gradient, plays))) / totals
    np.testing.assert_allclose(rates, rates[:, [1, 2, 0]], rtol=1e-4)
    assert rates.min() > 0


def test_only_the_unregularised_leader_is_fooled_by_alternation():
    table = np.vstack([[0.5], np.tile([[-1.0], [1.0]], (1000, 1))])
    model = sd.parse("var x; -1 <= x <= 1")
    regrets = {method: sd.run(model, table, method).regret for method in ("ftl", "ftrl", "ogd")}
    assert regrets.pop("ftl") == pytest.approx(2000.5, abs=0.01)
    assert max(regrets.values()) < 100


@pytest.mark.parametrize("name", ["capped portfolio", "sum of norms", "shadow"])
def test_no_point_of_the_set_is_nearer_than_the_projection(name):
    model, rng = sets.model(name), np.random.default_rng(0)
    size, out = len(model.names), np.zeros(len(model.body.center))
    projector = projection.create(model.body)
    for f in rng.normal(size=(10, size)):
        target = model.center + 3 * (model.minimize(f) - model.minimize(rng.normal(size=size)))
        projection.find_nearest(projector, target, 1e-9, out)
        # No point of K lies beyond the plane through the nearest one.
        away = target - out[:size]
        assert model.contains(out[:size])
        assert away @ (model.minimize(-away) - out[:size]) < 1e-5


@pytest.mark.parametrize("name", ["simplex", "sum of norms"])
def test_pgd_stays_inside_and_learns(name):
    model = sets.model(name)
    table = np.tile(np.random.default_rng(0).normal(size=len(model.names)), (50_000, 1))
    result = sd.run(model, table, "pgd", keep_points=True)
    assert all(map(model.contains, result.points[::500]))
    assert result.regret < 0.7 * result.center_regret


def test_a_live_learner_cannot_see_vectors():
    with pytest.raises(ValueError, match="whole loss vectors"):
        sd.Learner(sets.model("box"), "ogd")
