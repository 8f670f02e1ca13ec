"""How the commands speak of routes."""

import math
from collections.abc import Sequence
from typing import Any


def written(route: Sequence[Any]) -> str:
    return " -> ".join(map(str, route))


def how_many(count: int) -> str:
    """In full, or as a power of ten: there may be more routes than a float can hold."""
    if count < 10**12:
        return f"{count:,}"
    return f"over 10^{math.ceil(math.log10(count)) - 1}"
