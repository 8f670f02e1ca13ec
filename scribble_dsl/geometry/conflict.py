"""Why a set is empty: a group of constraints that conflict, and of which none can be spared."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from scribble_dsl.errors import EmptySet, ModelError
from scribble_dsl.geometry.conic import ConicSet
from scribble_dsl.geometry.interior import find_interior
from scribble_dsl.geometry.presolve import Infeasible

Group = list[int]  # of origins

# Beyond this many passes of loops, a conflict is named by its statements alone.
_MOST_SINGLED_OUT = 40


def explain_empty(conic: ConicSet) -> EmptySet:
    statements: dict[object, Group] = {}
    for index, origin in enumerate(conic.origins):
        statements.setdefault((origin.span, origin.text) if origin.span else index, []).append(
            index
        )

    def conflicts(groups: list[Group]) -> bool:
        return _is_empty(conic, [origin for group in groups for origin in group])

    groups = _irreducible(conflicts, [], list(statements.values()))
    if len(groups) < sum(map(len, groups)) <= _MOST_SINGLED_OUT:
        groups = _irreducible(conflicts, [], [[origin] for group in groups for origin in group])

    lines = [
        f"    {conic.origins[first]}" + (f", and {len(rest)} more like it" if rest else "")
        for first, *rest in sorted(groups)
    ]
    cause = "these constraints cannot all hold" if len(lines) > 1 else "this constraint cannot hold"
    advice = "Loosen any one of them." if len(lines) > 1 else "Loosen it."
    span = conic.origins[max(groups)[0]].span
    return EmptySet(f"the set is empty: {cause}", span, "\n".join(["In conflict:", *lines, advice]))


def _irreducible(
    conflicts: Callable[[list[Group]], bool], given: list[Group], candidates: list[Group]
) -> list[Group]:
    """Junker's QuickXplain: the candidates that are needed, beside `given`, for a conflict."""
    if len(candidates) == 1:
        return candidates
    first, second = candidates[: len(candidates) // 2], candidates[len(candidates) // 2 :]
    for half in (first, second):
        if conflicts(given + half):
            return _irreducible(conflicts, given, half)
    second = _irreducible(conflicts, given + first, second)
    return _irreducible(conflicts, given + second, first) + second


def _is_empty(conic: ConicSet, origins: list[int]) -> bool:
    rows, equalities = (
        part.take(np.isin(part.origins, origins).nonzero()[0])
        for part in (conic.rows, conic.equalities)
    )
    wanted = set(origins)
    blocks = [block for block in conic.blocks if block.origin in wanted]
    try:
        find_interior(replace(conic, rows=rows, equalities=equalities, blocks=blocks), Counter())
    except Infeasible:
        return True
    except ModelError:  # too thin to tell, so not known to be empty
        pass
    return False
