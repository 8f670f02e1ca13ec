"""The table of learners, by the names that users give."""

import importlib
from dataclasses import dataclass
from types import ModuleType

from scribble_dsl.geometry.body import Body
from scribble_dsl.learners.protocol import Options, State
from scribble_dsl.wording import suggest

DEFAULT = "scribble"


@dataclass(frozen=True)
class Method:
    file: str  # in this package; it is imported when it is needed
    function: str = "create"
    needs_loss_bound: bool = False
    is_tunable: bool = False  # by `exploration` and `forget`
    is_full_information: bool = False  # it is shown each loss vector

    def module(self) -> ModuleType:
        return importlib.import_module(f"{__package__}.{self.file}")

    def create(self, body: Body, options: Options) -> State:
        return getattr(self.module(), self.function)(body, options)


METHODS = {
    "scribble": Method("scribble", is_tunable=True),
    "hybrid": Method("hybrid", is_tunable=True),
    "thompson": Method("thompson", is_tunable=True),
    "paper": Method("paper", needs_loss_bound=True),
    "newton": Method("paper", "with_one_step", needs_loss_bound=True),
    "pgd": Method("pgd", needs_loss_bound=True),
    "ftrl": Method("leaders", "ftrl", is_full_information=True),
    "ogd": Method("leaders", "ogd", is_full_information=True),
    "eg": Method("leaders", "eg", is_full_information=True),
    "ftl": Method("leaders", "ftl", is_full_information=True),
    "hedge": Method("hedge", needs_loss_bound=True),
    "center": Method("center"),
}


def find(name: str) -> Method:
    if name not in METHODS:
        cause = f"unknown method {name!r}: choose from {', '.join(METHODS)}."
        raise ValueError(f"{cause} {suggest(str(name), METHODS) or ''}".rstrip())
    return METHODS[name]
