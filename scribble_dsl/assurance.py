"""The two checks of a model that users call."""

from scribble_dsl.checks import validation, verifier
from scribble_dsl.model import Model


def verify(model: Model, *, seed: int = 0, quick: bool = False) -> verifier.Verification:
    """Checks that the model's barrier is a self-concordant barrier with its stated theta."""
    return verifier.verify(model.body, model.own, seed=seed, quick=quick)


def validate(model: Model, *, seed: int = 0) -> validation.Validation:
    """Checks x1, and the argmins, plays and best point of a short run, against cvxpy."""
    return validation.validate(model.description, model.arena, model.minimize, seed=seed)
