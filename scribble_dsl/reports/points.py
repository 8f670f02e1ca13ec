"""Points as a table for people."""

import math
from collections.abc import Iterable

from scribble_dsl.arrays import Floats
from scribble_dsl.model import Model


def point_rows(model: Model, points: Iterable[Floats], most: int) -> list[list[str]]:
    """Each of the first variables' name and values, in as many digits as its range calls for."""
    rows = []
    for name, scale, *values in zip(model.names[:most], model.body.scales, *points, strict=False):
        places = 4 - math.floor(math.log10(scale))
        rows.append([name, *(f"{round(value, places) + 0.0:,.15g}" for value in values)])
    return rows
