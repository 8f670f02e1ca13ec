"""Atoms and cone families are told apart by identity, so a model's copy refers to them by name."""

import copyreg
import pkgutil
from typing import Any

from scribble_dsl.cones import families
from scribble_dsl.expressions import atoms, signals
from scribble_dsl.expressions.graph import Atom


def _by_name(constant: object) -> tuple[Any, ...]:
    name = next(
        f"{module.__name__}:{name}"
        for module in (atoms, signals, families)
        for name, value in vars(module).items()
        if value is constant
    )
    return pkgutil.resolve_name, (name,)


def register_constants() -> None:
    for kind in (Atom, families.Family):
        copyreg.pickle(kind, _by_name)
