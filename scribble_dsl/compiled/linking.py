"""A numba pipeline for kernels that only other kernels call, which more than halves a first run.

numba optimises each function together with all that it calls and turns the whole into machine
code, so a kernel six calls deep is compiled six times. Here that is left to the entry alone. If
numba stops calling the two methods below, compiling is slower again and nothing else changes.
"""

from typing import Any

import llvmlite.binding
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _LinkedOnly(JITCodeLibrary):
    _final_module: Any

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


class LinkedOnly(Compiler):
    def __init__(self, typing: Any, target: Any, library: Any, *others: Any) -> None:
        super().__init__(
            typing, target, library or _LinkedOnly(target.codegen(), "kernel"), *others
        )
