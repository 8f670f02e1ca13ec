"""The table of learners, by the names that users give."""

import difflib
import functools
from collections.abc import Callable
from dataclasses import dataclass

from scribble_dsl.geometry.body import Body
from scribble_dsl.learners import center, hedge, hybrid, leaders, paper, pgd, scribble, thompson
from scribble_dsl.learners.protocol import Options, State

DEFAULT = "scribble"


@dataclass(frozen=True)
class Method:
    create: Callable[[Body, Options], State]
    needs_loss_bound: bool = False
    is_tunable: bool = False  # by `exploration` and `forget`
    is_full_information: bool = False  # it is shown each loss vector


METHODS = {
    "scribble": Method(scribble.create, is_tunable=True),
    "hybrid": Method(hybrid.create, is_tunable=True),
    "thompson": Method(thompson.create, is_tunable=True),
    "paper": Method(paper.create, needs_loss_bound=True),
    "newton": Method(functools.partial(paper.create, exact=False), needs_loss_bound=True),
    "pgd": Method(pgd.create, needs_loss_bound=True),
    "ftrl": Method(leaders.ftrl, is_full_information=True),
    "ogd": Method(leaders.ogd, is_full_information=True),
    "eg": Method(leaders.eg, is_full_information=True),
    "ftl": Method(leaders.ftl, is_full_information=True),
    "hedge": Method(hedge.create, needs_loss_bound=True),
    "center": Method(center.create),
}


def find(name: str) -> Method:
    if name not in METHODS:
        near = difflib.get_close_matches(str(name).lower(), METHODS, n=1)
        hint = f" Did you mean {near[0]}?" if near else ""
        raise ValueError(f"unknown method {name!r}: choose from {', '.join(METHODS)}.{hint}")
    return METHODS[name]
