"""Two short cuts through numba, which halve a first run and take a quarter off each later start.

Both override its internals, which is why `pyproject.toml` names the versions that were tested.
"""

from typing import Any

import llvmlite.binding
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.runtime import rtsys

_MOST_INLINED_ARGUMENTS = 40


class LinkedOnly(Compiler):
    """The pipeline for kernels that only other kernels call.

    numba optimises each function together with all that it calls and turns the whole into machine
    code, so a kernel six calls deep is compiled six times. Here that is left to the entry alone.
    """

    def __init__(self, typing: Any, target: Any, library: Any, *others: Any) -> None:
        super().__init__(typing, target, library or _Library(target.codegen(), "kernel"), *others)


class _Library(JITCodeLibrary):
    _final_module: Any

    def add_ir_module(self, module: Any) -> None:
        # A state is passed as hundreds of scalars. LLVM would inline every call to save passing
        # them, and the code would grow exponentially with the depth of the calls.
        for function in module.functions:
            is_free = not function.is_declaration and "alwaysinline" not in function.attributes
            if is_free and len(function.args) > _MOST_INLINED_ARGUMENTS:
                function.attributes.add("noinline")
        super().add_ir_module(module)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        # numba writes to each function's environment slot, so those alone have to be loaded.
        whole = self._final_module
        slots = [str(slot) for slot in whole.global_variables if "NumbaEnv" in slot.name]
        self._final_module = llvmlite.binding.parse_assembly("\n".join(slots))
        self._final_module.data_layout, self._final_module.triple = whole.data_layout, whole.triple
        super()._finalize_final_module()
        self._final_module = whole


class QuickCache(FunctionCache):
    """Loads finished machine code without first importing all that numba can compile."""

    def load_overload(self, signature: Any, target: Any) -> Any:
        rtsys.initialize(target)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, target)
