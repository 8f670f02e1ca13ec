"""The linear algebra that Newton's method and the learners ask of a set, dense or sparse.

A frame gives coordinates z on the set's affine hull. The *image* of z is the slack vector followed
by the columns: `frame.origin` plus a linear map of z. H is the barrier's Hessian in z.
"""

from typing import Any, NamedTuple

from scribble_dsl.arrays import Floats
from scribble_dsl.compiled.jit import generic
from scribble_dsl.compiled.random import Stream
from scribble_dsl.cones import product
from scribble_dsl.cones.layout import Cones


class Directions(NamedTuple):
    """A batch of random directions v, one a row."""

    signs: Floats  # g, one for each row of R
    steps: Floats  # v = H^-1 A'R' g, whose covariance is H^-1
    duals: Floats  # H v, whose product with v' has the identity on the played space for its mean
    images: Floats  # the change of the image along v


@generic
def add_image(frame: Any, step: Floats, out: Floats) -> None:
    """Adds to `out` the change of the image along `step`."""


@generic
def value(frame: Any, cones: Cones, image: Floats) -> Any:
    """The barrier, at a point inside."""
    return product.value(cones, image)


@generic
def add_gradient(frame: Any, image: Floats, by_slack: Floats, out: Floats) -> None:
    """Adds to `out` the barrier's gradient in z. `by_slack` is the cones' gradient at `image`."""


@generic
def factorize(frame: Any, cones: Cones, image: Floats, root: Floats) -> None:
    """Factors H, or a nearby definite matrix where rounding has left H singular."""


@generic
def local_norm(frame: Any, cones: Cones, root: Floats, step: Floats, change: Floats) -> Any:
    """Of a step and its image's change, where the factor was made."""
    return product.local_norm(cones, root, change)


@generic
def solve(frame: Any, z: Floats, gradient: Floats, step: Floats) -> Any:
    """step = -H^-1 gradient, from z; `gradient` may be overwritten.

    False, with a step of zero, if rounding defeats it.
    """


@generic
def sample(frame: Any, stream: Stream, count: int, out: Directions) -> None:
    """Draws directions with covariance H^-1, for the marginal barrier of the played variables."""
