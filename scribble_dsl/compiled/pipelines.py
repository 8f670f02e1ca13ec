"""Short cuts through numba, which save most of a first run and a part of each later start.

numba optimises each function together with all that it calls, and turns the whole into machine
code, so a kernel six calls deep would be compiled six times. Here each kernel is optimised once,
and only an entry becomes machine code. This overrides numba's internals, which is why
`pyproject.toml` names the version that was tested.
"""

from types import SimpleNamespace
from typing import Any

import llvmlite.binding as llvm
from numba.core import typed_passes, untyped_passes
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import CompilerBase
from numba.core.compiler_machinery import PassManager

# numba's other passes look for what kernels lack: closures, array expressions, reference counts.
_PASSES = (
    untyped_passes.TranslateByteCode,
    untyped_passes.FixupArgs,
    untyped_passes.IRProcessing,
    untyped_passes.GenericRewrites,
    typed_passes.NopythonTypeInference,
    typed_passes.AnnotateTypes,
    typed_passes.NativeLowering,
    typed_passes.NoPythonBackend,
)


class _InlineLibrary(JITCodeLibrary):
    """Stays as numba wrote it, to be optimised within each caller."""

    codegen: Any = SimpleNamespace(set_env=lambda name, environment: None)  # nothing is loaded

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def finalize(self) -> None:
        self._mark_functions("alwaysinline")
        self._finalized = True

    def _mark_functions(self, attribute: str) -> None:
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.add_function_attribute(attribute)


class _KernelLibrary(_InlineLibrary):
    """Is optimised, with all that it calls but the other kernels."""

    def finalize(self) -> None:
        for callee in _callees(self, through=(_InlineLibrary,)):
            if not isinstance(callee, _KernelLibrary):
                self._final_module.link_in(callee._get_module_for_linking(), preserve=True)
        settings = llvm.create_pipeline_tuning_options(speed_level=2)
        # These make more code, which takes longer to compile and was no faster.
        settings.loop_unrolling = settings.loop_interleaving = settings.slp_vectorization = False
        builder = llvm.create_pass_builder(self._codegen._tm, settings)
        builder.getModulePassManager().run(self._final_module, builder)
        self._finalized = True


class _EntryLibrary(_KernelLibrary):
    """Becomes machine code, with all the kernels below it."""

    codegen = JITCodeLibrary.codegen

    def finalize(self) -> None:
        self._mark_functions("noinline")  # it must not read a state before that is laid out
        super().finalize()
        # The cache keeps this as bitcode and reads it at each start, so the kernels stay out of it.
        self._shared_module = self._final_module.clone()
        for callee in _callees(self, through=(_InlineLibrary, _KernelLibrary)):
            if isinstance(callee, _KernelLibrary):
                self._final_module.link_in(callee._get_module_for_linking(), preserve=True)
        self._finalize_final_module()


def _callees(library: JITCodeLibrary, through: tuple[type, ...]) -> list[JITCodeLibrary]:
    """Each comes after one that calls it, since LLVM links only what is called already."""
    found = []
    for callee in dict.fromkeys(library._linking_libraries):
        found += [callee, *(_callees(callee, through) if type(callee) in through else [])]
    return list(dict.fromkeys(found))


class Inline(CompilerBase):
    library_class = _InlineLibrary

    def define_pipelines(self) -> list[PassManager]:
        state, manager = self.state, PassManager("kernel")
        state.library = self.library_class(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        for step in _PASSES:
            manager.add_pass(step)
        manager.finalize()
        return [manager]


class Kernel(Inline):
    library_class = _KernelLibrary


class Entry(Inline):
    library_class = _EntryLibrary


class QuickCache(FunctionCache):
    """Loads finished machine code without first importing all that numba can compile."""

    def load_overload(self, signature: Any, target: Any) -> Any:
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, target)
