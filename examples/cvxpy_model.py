"""Share a load among four generators, with the limits written in cvxpy and the costs unknown."""

import cvxpy as cp
import numpy as np

import scribble_dsl as sd

ROUNDS = 5000

power = cp.Variable(4, name="power", nonneg=True)
capacity, soot = np.array([60, 50, 40, 30]), np.array([0.9, 0.5, 0.2, 0.0])
limits = [cp.sum(power) == 100, power <= capacity, soot @ power <= 55, cp.norm(power) <= 60]
model = sd.from_cvxpy(limits, variables=[power])

prices, random = np.array([20.0, 35.0, 50.0, 30.0]), np.random.default_rng(0)
learner = sd.Learner(model, seed=0)
for _ in range(ROUNDS):
    play = learner.ask()
    learner.tell(play.id, loss=random.normal(prices, 2.0) @ play.x)  # only the bill is seen

print(f"Cost at the start     {prices @ model.center:,.0f}")
print(f"Cost after learning   {prices @ learner.recommend():,.0f}")
print(f"Least possible cost   {cp.Problem(cp.Minimize(prices @ power), limits).solve():,.0f}")
