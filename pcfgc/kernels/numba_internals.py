"""Every use of Numba's private parts. Each saves time that users feel, and has a test that fails
if Numba changes: see tests/kernels/test_numba_internals.py.
"""

import contextlib
import logging
from typing import Any

from llvmlite import binding as llvm
from numba.core import caching, codegen, compiler
from numba.extending import register_jitable

from pcfgc.support.bulk import collector_paused

obstacles: list[str] = []
"""Why compiled kernels cannot be kept."""
_APART = "_pcfgc_apart"
_ELSEWHERE = "NUMBA_CACHE_DIR names another folder"


class _Unoptimised(codegen.JITCodeLibrary):  # type: ignore[misc]
    """A helper goes into each kernel that calls it, so it needs no machine code of its own."""

    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            if _APART in function.name and not function.is_declaration:
                function.attributes.add("noinline")
        super().add_ir_module(module)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _Rolled(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Most loops in a parser are short. Unrolled, they mispredict more and compile slowly."""

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if _APART in function.name and not function.is_declaration:
                function.linkage = "internal"  # so that the arguments it does not use are dropped
        tuning = llvm.create_pipeline_tuning_options(speed_level=2)
        tuning.loop_unrolling = False
        builder = llvm.create_pass_builder(self._codegen._tm, tuning)
        builder.getModulePassManager().run(self._final_module, builder)


class _HelperCompiler(compiler.Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> Any:
        state = self.state
        state.library = _Unoptimised(state.targetctx.codegen(), state.func_id.func_qualname)
        # Numba wants a distinct built-in function to know the helper by, and never calls it.
        state.targetctx = state.targetctx.subtarget(get_executable=lambda *_: object().__sizeof__)
        return super().define_pipelines()


class _KernelCompiler(compiler.Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _Rolled(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        with collector_paused():
            return super().compile_extra(function)


# Kernels allocate nothing, so they can do without reference counts, which Numba calls the NRT.
_SHARED = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
OPTIONS = {**_SHARED, "pipeline_class": _KernelCompiler}


def register_helper(helper: Any, is_apart: bool) -> Any:
    if is_apart:
        helper.__qualname__ += _APART
    options = {**_SHARED, "pipeline_class": _HelperCompiler, "forceinline": not is_apart}
    return register_jitable(**options)(helper)


def enable_cache(kernel: Any) -> bool:
    """False if no folder is writable."""
    try:
        kernel._cache = _QuickCache(kernel.py_func)
    except (RuntimeError, OSError):
        obstacles.append(f"no cache folder is writable; {_ELSEWHERE}")
        return False
    return True


class _QuickCache(caching.FunctionCache):  # type: ignore[misc]
    """Numba's cache, but it never stops a job, and a hit does not import what compiling needs."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context.subtarget(refresh=lambda: None))
        except Exception:  # a damaged file can raise anything: compile afresh, and replace it
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)
        except Exception as error:  # the job needs the kernel, not its cache
            reason = getattr(error, "strerror", None) or "it is damaged"
            message = f"cannot keep compiled kernels in {self.cache_path}: {reason}; {_ELSEWHERE}"
            if message not in obstacles:
                obstacles.append(message)
                logging.getLogger("pcfgc").warning("%s", message)
