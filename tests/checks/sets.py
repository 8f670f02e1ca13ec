"""Sets that the checks have to accept."""

from scribble_dsl.frontends import kset
from scribble_dsl.geometry import body, lowering

BOUNDED = {
    "box": "var x[5]; -1 <= x <= 1",
    "simplex": "var x[6] >= 0; sum(x) == 1",
    "ball": "var x[3]; norm(x) <= 1",
    "portfolio": "var w[30] >= 0; sum(w) == 1; w <= 10%; norm(w - 1/30) <= 0.15",
    "cut cone": "var x[2], t; norm(x) <= t; t <= 1 + 0.3 * x[1]",
    "lifted": "var x[2]; aux u[2]; x <= u; -x <= u; sum(u) <= 1; x[1] >= -0.2",
    "fixed variable": "var x[3] >= 0; x[1] == 5; sum(x) <= 7",
    "mixed units": "var x, y; 0 <= x <= 1e-9; 0 <= y <= 1e6; 1e9 * x + 1e-6 * y <= 1.2",
    "far away": "var x, y; norm([x - 1e6, y + 1e6]) <= 1; x + y >= 0.3",
    "thin": "var x, y, z; 0 <= x - y <= 1e-6; -1 <= x + y <= 1; x <= 0.3; x + y + z == 1",
    "small cap": "var x, y; x^2 + y^2 <= 1; x >= 0.999999; y >= -0.0003",
    "point": "var x[2]; x == 1",
}

UNBOUNDED = {
    "cone": "var x[2], t; norm(x) <= t",
    "half-plane": "var x, y; x >= 0",
    "parabola": "var x, y; x^2 <= y",
}


def read(text):
    description = kset.read(text)
    return description, body.build(lowering.lower(description))


def build(text):
    return read(text)[1]


def random_text(rng):
    """A box cut by a few half-spaces and a ball, each variable in a unit of its own."""
    units = 10.0 ** rng.integers(-6, 6, size=3)
    cuts = rng.normal(size=(4, 3))
    return (
        f"var x[3]; let y = x / {units.tolist()}; -1 <= y <= 2\n"
        f"{cuts.tolist()} @ y <= 1; norm(y - 0.1) <= {rng.uniform(0.5, 3)}"
    )
