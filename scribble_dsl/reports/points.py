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
        shown = (round(value, places) + 0.0 for value in values)  # -0.0 becomes 0.0
        rows.append([name, *(f"{value:,.15g}" for value in shown)])
    return rows
