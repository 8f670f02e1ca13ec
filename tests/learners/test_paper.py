import numpy as np
import pytest
from scipy.linalg import null_space

import scribble_dsl as sd
from benchmarks import textbook, workloads
from tests import sets


def test_it_is_algorithm_1_step_for_step():
    """A slow twin follows the same plays, and checks each against steps 4 to 9."""
    K, rounds = workloads.budget(), 40
    model, basis = sd.parse(K.kset), null_space(K.E)
    n, table = model.dimension, workloads.revenue(rounds) / 40_000
    eta = np.sqrt(model.theta * np.log(rounds) / (2 * n**2 * rounds))
    plays = sd.run(model, table, method="paper", loss_bound=1.0, keep_points=True).points
    x, total = model.center, np.zeros(12)
    for f, y in zip(table, plays, strict=True):
        values, vectors = np.linalg.eigh(basis.T @ model.barrier.hessian(x) @ basis)
        scaled = np.sqrt(values) * (vectors.T @ basis.T @ (y - x))
        # Eigenvalues repeat at x1, so the step may mix the axes of one of them.
        axes = np.isclose(values, values[np.abs(scaled).argmax()], rtol=1e-4)
        assert np.linalg.norm(scaled[axes]) == pytest.approx(1, abs=1e-5)
        assert np.linalg.norm(scaled[~axes]) < 1e-3
        scaled = scaled * axes / np.linalg.norm(scaled[axes])
        total += n * (f @ y) * basis @ vectors @ (np.sqrt(values) * scaled)
        for _ in range(30):
            gradient = basis.T @ (eta * total + model.barrier.gradient(x))
            newton = np.linalg.solve(basis.T @ model.barrier.hessian(x) @ basis, gradient)
            x = x - basis @ newton / (1 + np.sqrt(gradient @ newton))


def test_mean_regret_is_under_the_theorem():
    K = workloads.box(2)
    model, table = sd.parse(K.kset), workloads.losses(K, "quiet", 40_000)
    results = [sd.run(model, table, method="paper", seed=seed) for seed in range(5)]
    expected = 2 * results[0].loss_bound * (np.sqrt(16 * 40_000 * np.log(40_000)) + 1)
    assert results[0].bound == pytest.approx(expected)
    assert np.mean([result.regret for result in results]) < expected < results[0].center_regret


def test_newton_has_the_textbooks_regret():
    K = workloads.simplex(3)
    model, table = sd.parse(K.kset), workloads.losses(K, "quiet", 4000)
    ours = [sd.run(model, table, "newton", seed, loss_bound=1.0).regret for seed in range(40)]
    theirs = [workloads.regret(K, table, textbook.newton(K, table, seed=s)) for s in range(10)]
    assert np.mean(ours) == pytest.approx(np.mean(theirs), rel=0.2)


def test_the_loss_bound_is_worked_out():
    K = workloads.grid(3)
    table = workloads.losses(K, "seasonal", 150)
    exact = max(-K.minimum(sign * f) for f in table for sign in (1, -1))
    assert sd.run(sd.parse(K.kset), table, "paper").loss_bound == pytest.approx(exact, rel=0.05)


def test_a_learner_needs_the_horizon_and_the_bound():
    with pytest.raises(ValueError, match="rounds= and loss_bound="):
        sd.Learner(sets.model("box"), method="paper")
