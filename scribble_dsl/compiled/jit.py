"""The ways in which a function becomes machine code: `kernel`, `inline`, `generic` and `entry`."""

import contextlib
import functools
import hashlib
import sys
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar

import numba
from numba.core import event
from numba.extending import overload

from scribble_dsl.compiled import pipelines
from scribble_dsl.compiled.states import Outline, outline, type_of

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels allocate nothing, so they go without reference counts, which would cost more than a
# round does. Sums may be reordered, but NaN and infinity keep their meaning.
_OPTIONS = {
    "_nrt": False,
    "error_model": "numpy",
    "fastmath": {"contract", "reassoc", "nsz"},
    "no_cfunc_wrapper": True,
}
_INNER = {**_OPTIONS, "no_cpython_wrapper": True}
_LAYERS = ("compiled", "cones", "geometry", "learners")  # the packages with kernels, lowest first


def kernel(function: Function) -> Function:
    """A function that other compiled code calls."""
    return numba.njit(**_INNER, pipeline_class=pipelines.Kernel)(function)


def inline(function: Function) -> Function:
    """A kernel that is copied into its callers, since a call would take longer than it does."""
    return numba.njit(**_INNER, pipeline_class=pipelines.Inline)(function)


def generic(signature: Callable[..., Any]) -> Any:
    """A kernel with one version for each NamedTuple class of its first argument.

    Add a version with `@name.register(Class)`. The choice is made when compiling; unlike a
    function passed as an argument, it can be cached. A class without one, and None, get the
    function's own body.
    """
    versions = functools.singledispatch(signature)

    @overload(versions, strict=False, jit_options={**_INNER, "pipeline_class": pipelines.Inline})
    def choose(*arguments: Any) -> Any:
        return versions.dispatch(getattr(arguments[0], "instance_class", object))

    return versions


class entry:
    """A function that Python calls. Its machine code is kept on disk."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._versions: dict[Outline, Callable[..., Any]] = {}
        self._dispatchers: list[Any] = []

    def __call__(self, *arguments: Any) -> Any:
        return self.for_types_of(*arguments)(*arguments)

    def for_types_of(self, *examples: Any) -> Callable[..., Any]:
        """The machine code itself, which takes arguments like these and does not check them."""
        key = tuple(map(outline, examples))
        if (version := self._versions.get(key)) is None:
            version = self._versions[key] = self._compile(key)
        return version

    def _compile(self, outlines: Outline) -> Callable[..., Any]:
        if numba.config.DISABLE_JIT:
            return self._function
        signature, source = tuple(map(type_of, outlines)), self._function
        # numba names a cache after its function, and looks for changes in that one file alone.
        # With a name for each signature, processes that compile at once cannot mix their files up.
        key = f"{_DIGESTS[source.__module__.split('.')[1]]}{signature}"
        function = FunctionType(source.__code__, source.__globals__)
        function.__qualname__ += "_" + hashlib.sha256(key.encode()).hexdigest()[:16]
        dispatcher = numba.njit(**_OPTIONS, pipeline_class=pipelines.Entry)(function)
        with contextlib.suppress(RuntimeError):  # if no folder can be written to
            dispatcher._cache = pipelines.QuickCache(function)
        self._dispatchers.append(dispatcher)  # which owns the machine code
        return dispatcher.compile(signature)


def _source_digests() -> dict[str, str]:
    """For each package, of every file with kernels that an entry there could call."""
    digest, digests = hashlib.sha256(), {}
    for package in _LAYERS:
        for path in sorted((Path(__file__).parents[1] / package).glob("*.py")):
            source = path.read_bytes()
            if package in ("compiled", "cones") or b"compiled" in source:
                digest.update(source)
        digests[package] = digest.hexdigest()
    return digests


_DIGESTS = _source_digests()  # at once, so that an upgrade cannot lend its name to this code


class _CompileNotice(event.Listener):
    """Explains the wait, once, when one of our kernels is not in the cache."""

    said = False

    def on_start(self, compilation: event.Event) -> None:
        if not self.said and compilation.data["dispatcher"].__module__.startswith("scribble_dsl."):
            self.said = True
            print("Compiling kernels; later runs will reuse them.", file=sys.stderr, flush=True)

    def on_end(self, compilation: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())
