"""Bandit linear optimisation inside hard convex constraints."""

import importlib
from typing import TYPE_CHECKING, Any

from scribble_dsl.errors import EmptySet, ModelError, RefutedBarrier, UnboundedSet

if TYPE_CHECKING:
    from scribble_dsl.assurance import validate, verify
    from scribble_dsl.comparison import Comparison, compare
    from scribble_dsl.environments.adversary import Adversary
    from scribble_dsl.learner import Learner, Play, migrate
    from scribble_dsl.loading import from_cvxpy, load, parse, paths
    from scribble_dsl.model import Model
    from scribble_dsl.reduction import FTRL, BanditReduction, DikinGuesser, DikinSampler
    from scribble_dsl.reports.pictures import plot
    from scribble_dsl.result import Result
    from scribble_dsl.runner import Interrupted, run

__all__ = [
    "FTRL",
    "Adversary",
    "BanditReduction",
    "Comparison",
    "DikinGuesser",
    "DikinSampler",
    "EmptySet",
    "Interrupted",
    "Learner",
    "Model",
    "ModelError",
    "Play",
    "RefutedBarrier",
    "Result",
    "UnboundedSet",
    "compare",
    "from_cvxpy",
    "load",
    "migrate",
    "parse",
    "paths",
    "plot",
    "run",
    "validate",
    "verify",
]

# Imported on first use, in this order, so that `scribble --help` does not wait for numba.
_MODULES = (
    "loading",
    "learner",
    "reduction",
    "result",
    "runner",
    "assurance",
    "comparison",
    "reports.pictures",
)


def __getattr__(name: str) -> Any:
    for module in _MODULES if name in __all__ else ():
        if found := getattr(importlib.import_module(f"{__name__}.{module}"), name, None):
            globals()[name] = found
            return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
