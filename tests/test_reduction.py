import itertools

import numpy as np
import pytest

import scribble_dsl as sd
from tests import sets


def table_for(model, rounds):
    rng = np.random.default_rng(0)
    return (rng.normal(size=len(model.names)) + rng.normal(size=(rounds, len(model.names)))) / 20


def scrible(model, eta, seed=0):
    parts = sd.FTRL(model, eta), sd.DikinSampler(model, seed), sd.DikinGuesser(model)
    return sd.BanditReduction(*parts)


class Descent:
    """Online gradient descent in a ball about zero."""

    def __init__(self, radius, eta):
        self.x, self.radius, self.eta = np.zeros(2), radius, eta

    def predict(self):
        return self.x

    def update(self, vector):
        x = self.x - self.eta * vector
        self.x = x / max(1, np.linalg.norm(x) / self.radius)


def on_sphere(delta):
    rng = np.random.default_rng(0)

    def sampler(x):
        u = rng.normal(size=2)
        return x + delta * u / np.linalg.norm(u)

    return sampler, lambda loss, x, y: 2 * loss * (y - x) / delta**2


@pytest.mark.parametrize("name", sets.TEXTS)
def test_the_ready_parts_give_papers_plays(name):
    model, rounds = sets.model(name), 300
    table = table_for(model, rounds)
    eta = np.sqrt(model.theta * np.log(rounds) / (2 * model.dimension**2 * rounds))
    paper = sd.run(model, table, "paper", seed=3, loss_bound=1.0, keep_points=True)
    ours = sd.run(model, table, scrible(model, eta, seed=3), keep_points=True)
    assert ours.points == pytest.approx(paper.points, abs=1e-9)
    assert ours.regret == pytest.approx(paper.regret)
    assert ours.recommended == pytest.approx(paper.recommended)


@pytest.mark.parametrize("name", ["cone", "shadow"])
def test_the_dikin_parts_are_unbiased_at_any_point(name):
    model = sets.model(name)
    f, sampler, guesser = table_for(model, 1)[0], sd.DikinSampler(model), sd.DikinGuesser(model)
    x = (model.center + model.minimize(f)) / 2
    ends = np.array(list({tuple(y.round(5)): y for y in map(sampler, [x] * 100)}.values()))
    assert ends.mean(axis=0) == pytest.approx(x, abs=1e-6)
    assert len(ends) == 2 * model.dimension
    guess = np.mean([guesser(f @ y, x, y) for y in ends], axis=0)
    assert (ends - x) @ guess == pytest.approx((ends - x) @ f, abs=1e-6)


def test_the_other_regularisers_have_their_closed_forms():
    box, simplex = sets.model("box"), sets.model("simplex")
    descent, weights = sd.FTRL(box, 0.5, "squared_norm"), sd.FTRL(simplex, 0.5, "entropy")
    table = table_for(simplex, 200)
    for f in table:
        descent.update(f[:4])
        weights.update(f)
    moved = -0.5 * table.sum(axis=0)
    assert descent.predict() == pytest.approx(np.clip(0.5 + moved[:4], -1, 2), abs=1e-6)
    assert weights.predict() == pytest.approx(np.exp(moved) / np.exp(moved).sum(), abs=1e-8)


def test_ones_own_parts_learn():
    model = sd.parse("var x[2]; norm(x) <= 1")
    bandit = sd.BanditReduction(Descent(0.75, 0.002), *on_sphere(0.25))
    result = sd.run(model, np.tile([0.6, 0.8], (3000, 1)), bandit)
    assert result.regret < 0.4 * result.center_regret
    assert result.recommended == pytest.approx([-0.45, -0.6], abs=0.15)


def test_lemma_5_1_over_every_sequence_of_draws():
    model = sd.parse("var x[2] >= 0; x[1] + 2 x[2] <= 1")
    table, u, bandit_regret, learner_regret = 10 * table_for(model, 3), np.array([1.0, 0]), [], []
    for draws in itertools.product(itertools.product([0, 1], [1, -1]), repeat=len(table)):
        axes = iter(draws)

        def sampler(x, axes=axes):
            (i, sign), (values, vectors) = next(axes), np.linalg.eigh(model.barrier.hessian(x))
            return x + sign * vectors[:, i] / np.sqrt(values[i])

        bandit = sd.BanditReduction(sd.FTRL(model, 0.5), sampler, sd.DikinGuesser(model))
        for f in table:
            x, y = bandit.recommend(), bandit.ask()
            bandit.tell(f @ y)
            bandit_regret.append(f @ (y - u))
            learner_regret.append(bandit.guesser(f @ y, x, y) @ (x - u))
    assert np.mean(bandit_regret) == pytest.approx(np.mean(learner_regret), abs=1e-8)
    assert not np.allclose(bandit_regret, learner_regret, atol=0.01)


@pytest.mark.parametrize("name", ["box", "simplex", "ball"])
def test_lemma_5_2(name):
    model, eta = sets.model(name), 0.3
    table, learner, barrier = table_for(model, 400), sd.FTRL(model, eta), model.barrier
    loss, squares = 0.0, []
    for f in table:
        x = learner.predict()
        loss += f @ x
        squares.append(f @ np.linalg.pinv(barrier.hessian(x), rtol=1e-10) @ f)
        learner.update(f)
    assert eta * np.sqrt(max(squares)) <= 1 / 4
    total = table.sum(axis=0)
    # The bound is tightest at the last argmin.
    for u in learner.predict(), model.center, 0.999 * model.minimize(total) + 0.001 * model.center:
        height = barrier.value(u) - barrier.value(model.center)
        assert loss - total @ u <= 2 * eta * sum(squares) + height / eta


def test_a_play_outside_the_set_stops_the_run():
    bandit = sd.BanditReduction(Descent(1, 0.1), *on_sphere(2))
    with pytest.raises(sd.ModelError, match="round 1 is outside the set"):
        sd.run(sd.parse("var x[2]; norm(x) <= 1"), lambda round, x: x[0], bandit, rounds=5)


def test_misuse_is_named():
    model = sets.model("box")
    bandit = scrible(model, 0.1)
    with pytest.raises(ValueError, match="call `ask` first"):
        bandit.tell(1.0)
    assert np.array_equal(bandit.ask(), bandit.ask())
    with pytest.raises(ValueError, match="NaN"):
        bandit.tell(np.nan)
    with pytest.raises(ValueError, match="strictly inside"):
        bandit.sampler(np.full(4, 2.0))
    with pytest.raises(ValueError, match="eta has to be"):
        sd.FTRL(model, 0)
    with pytest.raises(ValueError, match="choose from barrier"):
        sd.FTRL(model, 1, "l2")
