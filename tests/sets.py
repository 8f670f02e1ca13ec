"""Small models that several test files play in."""

import functools

import scribble_dsl as sd

TEXTS = {
    "box": "var x[4]; -1 <= x <= 2",
    "simplex": "var x[5] >= 0; sum(x) == 1",
    "ball": "var x[3]; norm(x - [1, 0, -2]) <= 2",
    "cone": "var x[2], t; norm(x) <= t; t + x[1] / 2 <= 1",
    "capped portfolio": "var w[4] >= 0; sum(w) == 1; w <= 0.5; norm(w - 0.25) <= 0.3",
    "sum of norms": "var x[3]; norm(x[1..2]) + norm(x[2..3] - 0.2) <= 1",
    "shadow": "var x[2]; aux u[3]; u >= 0; sum(u) == 1; x == [[1, 0, -1], [0, 2, 0]] @ u",
}


@functools.cache
def model(name):
    return sd.parse(TEXTS[name])
