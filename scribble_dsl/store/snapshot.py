"""A learner's state as plain data: a JSON tree of class names and scalars, and a list of arrays."""

import io
import json
import sys
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from scribble_dsl.errors import ModelError
from scribble_dsl.geometry import own_frame, sparse  # noqa: F401 (see `_declared`)
from scribble_dsl.learners import methods, routed  # noqa: F401
from scribble_dsl.store.checksums import Damaged, seal, unseal

# Raise this when a field of a learner or of a ticket changes its meaning but not its name or type.
REVISION = 1

_ROOT = methods.__name__.partition(".")[0]
_PACKAGES = tuple(f"{_ROOT}.{name}." for name in ("compiled", "cones", "geometry", "learners"))


class Outdated(ModelError):
    """The stored learner is laid out differently from this version's."""

    def __init__(self) -> None:
        super().__init__(
            "the learner in this state was saved by another version of scribble_dsl",
            fix="Outcomes are still taken. The next `ask` rebuilds the learner from them.",
        )


def pack(arrays: Mapping[str, Any]) -> bytes:
    buffer = io.BytesIO()
    np.savez(buffer, **arrays)
    return seal(buffer.getvalue())


def unpack(sealed: bytes) -> dict[str, Any]:
    with np.load(io.BytesIO(unseal(sealed)), allow_pickle=False) as archive:
        return dict(archive)


def fields(state: Any) -> Iterator[tuple[str, Any]]:
    """The name and the value of every field, at any depth."""
    for name, value in zip(getattr(state, "_fields", [""] * len(state)), state, strict=True):
        yield name, value
        if isinstance(value, tuple):
            yield from fields(value)


def arrays_of(state: Any) -> dict[str, Any]:
    """Each array once, however many fields share it, under its number."""
    distinct = {id(value): value for _, value in fields(state) if isinstance(value, np.ndarray)}
    return {str(number): array for number, array in enumerate(distinct.values())}


def dump(state: Any) -> bytes:
    arrays = arrays_of(state)
    numbers = {id(array): number for number, array in arrays.items()}
    names = {id(value): name for name, value in _declared().items()}

    def tree(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return {"array": numbers[id(value)]}
        if isinstance(value, tuple):
            items = list(map(tree, value))
            return items if type(value) is tuple else {"class": names[id(type(value))], "of": items}
        return value.item() if isinstance(value, np.generic) else value

    return pack({"tree": np.frombuffer(json.dumps(tree(state)).encode(), np.uint8), **arrays})


def load(sealed: bytes) -> Any:
    """The state that was dumped. Its `layout` has to be current."""
    arrays, declared = unpack(sealed), _declared()

    def value(tree: Any) -> Any:
        if isinstance(tree, list):
            return tuple(map(value, tree))
        if not isinstance(tree, dict):
            return tree
        if "array" in tree:
            return arrays[tree["array"]]
        if tree["class"] not in declared:
            raise Damaged(f"{tree['class']} is no part of a learner")
        return declared[tree["class"]](*map(value, tree["of"]))

    return value(json.loads(arrays["tree"].tobytes()))


def layout(state: Any) -> dict[str, Any]:
    """The fields of every class and record type that the state is made of."""
    values = [state, *(value for _, value in fields(state))]
    used = {value.dtype if isinstance(value, np.ndarray) else type(value) for value in values}
    return {"revision": REVISION} | {
        name: _outline(kind) for name, kind in _declared().items() if kind in used
    }


def is_current(stored: Mapping[str, Any]) -> bool:
    now = {"revision": REVISION} | {name: _outline(kind) for name, kind in _declared().items()}
    return all(now.get(name) == outline for name, outline in stored.items())


def _outline(kind: Any) -> list[str]:
    if isinstance(kind, np.dtype):
        return [" ".join(map(str, field)) for field in kind.descr]
    return list(kind._fields)


def _declared() -> dict[str, Any]:
    """The NamedTuple classes and record types that a learner can be made of."""
    for method in methods.METHODS.values():
        method.module()
    return {
        f"{module.removeprefix(_ROOT + '.')}.{name}": value
        for module in list(sys.modules)
        if module.startswith(_PACKAGES)
        for name, value in vars(sys.modules[module]).items()
        if isinstance(value, np.dtype)
        or (isinstance(value, type) and hasattr(value, "_fields") and value.__module__ == module)
    }
