"""What counts as an id and as an outcome, wherever they are kept."""

import datetime
import math
import numbers
import re
from typing import Any

Id = int | str

SIGNS = {"loss": 1.0, "reward": -1.0}  # from an outcome of this kind to a loss
_PLURALS = {"loss": "losses", "reward": "rewards"}
_LONGEST_ID = 200
_WHOLE = re.compile("0|-?[1-9][0-9]*")


def identifier(given: Any) -> Id:
    """One spelling for each id. Leading zeros make an id text.

    >>> [identifier(id) for id in (7, " 7", 7.0, "007", datetime.date(2027, 1, 2))]
    [7, 7, 7, '007', '2027-01-02']
    """
    if isinstance(given, numbers.Real) and not isinstance(given, bool) and given % 1 == 0:
        given = str(math.floor(given))
    text = str(given).strip() if isinstance(given, str | datetime.date) else ""
    if not 0 < len(text) <= _LONGEST_ID or not text.isprintable():
        raise ValueError(
            f"an id is a whole number, a date or one line of 1 to {_LONGEST_ID} characters, "
            f"not {given!r:.60}"
        )
    return int(text) if _WHOLE.fullmatch(text) else text


def check_kind(kind: str, so_far: str | None, id: Id) -> None:
    if kind not in SIGNS:
        raise ValueError(f"an outcome is a loss or a reward, not {kind!r}")
    if so_far is not None and so_far != kind:
        raise ValueError(
            f"play {id} is given a {kind}, but the outcomes before it are {_PLURALS[so_far]}; "
            f"the two cannot be mixed, so give a {so_far}"
        )


def is_amendment(id: Id, kind: str, old: float, new: float, amend: bool) -> bool:
    """Whether a play's second outcome replaces its first, rather than repeats it."""
    if new != old and not amend:
        raise ValueError(
            f"play {id} was told already, with the {kind} {old!r}; "
            f"to replace that by {new!r}, use --amend (in Python, amend=True)"
        )
    return new != old


def unknown(id: Id) -> ValueError:
    return ValueError(f"no play has the id {id!r}")
