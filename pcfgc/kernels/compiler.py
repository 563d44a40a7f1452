"""Hands kernels to Numba. Importing this module imports Numba."""

import contextlib
import hashlib
import logging
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import caching, event

from pcfgc.kernels import intrinsics
from pcfgc.kernels.jit import Function, globals_used, specialise

# Kernels allocate nothing, so they can do without reference counts on every array they touch.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_HELPERS: dict[tuple[object, ...], Any] = {}


def compile_kernel(
    function: Function, bindings: Mapping[str, object], brief: bool
) -> tuple[Function, bool] | None:
    """The kernel, which is compiled or loaded when first called, and whether it is cached.

    None where NUMBA_DISABLE_JIT has switched Numba off.
    """
    if numba.config.DISABLE_JIT:
        return None
    helpers: dict[Function, Function] = {}
    copy = specialise(function, bindings, _compile_helper, helpers)
    # Numba names its cache files after this, and by itself misses edits to helpers.
    copy.__qualname__ = f"{function.__name__}_{_fingerprint([function, *helpers], bindings)}"
    copy.__dict__["announce"] = True
    compiled = numba.njit(**_OPTIONS, nogil=not brief)(copy)
    try:
        compiled._cache = _QuickCache(copy)
    except (RuntimeError, OSError):  # no folder is writable
        _Announcer.how_often = "on every run, unless NUMBA_CACHE_DIR names a writable folder"
        return compiled, False
    return compiled, any(Path(compiled.stats.cache_path).glob(f"*{copy.__qualname__}*.nbc"))


class _QuickCache(caching.FunctionCache):  # type: ignore[misc]
    """Numba's cache, but it never stops a job, and a hit does not import what compiling needs."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, _Unrefreshed(context))
        except Exception:  # a damaged file can raise anything: compile afresh, and replace it
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)
        except Exception as error:  # the job needs the kernel, not its cache
            _warn_unsaved(self.cache_path, getattr(error, "strerror", None) or "it is damaged")


@cache
def _warn_unsaved(folder: str, reason: str) -> None:
    message = "cannot keep compiled kernels in %s: %s; NUMBA_CACHE_DIR names another folder"
    logging.getLogger("pcfgc").warning(message, folder, reason)


class _Unrefreshed:
    def __init__(self, context: Any) -> None:
        self._context = context

    def refresh(self) -> None:
        pass

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)


def _compile_helper(helper: Function) -> Any:
    if hasattr(helper, "primitive"):
        return getattr(intrinsics, helper.__name__)
    # Kernels share a helper that sees the same values, so that it is compiled once.
    key = (helper.__code__, *(id(value) for _, value in globals_used(helper, {})))
    compile_helper = numba.njit(**_OPTIONS, no_cpython_wrapper=True, forceinline=True)
    return _HELPERS.setdefault(key, compile_helper(helper))


def _fingerprint(functions: list[Function], bindings: Mapping[str, object]) -> str:
    digest = hashlib.sha256()
    for file in sorted(
        {__file__, intrinsics.__file__, *(f.__code__.co_filename for f in functions)}
    ):
        with contextlib.suppress(OSError):  # a function typed at a prompt has no file
            digest.update(Path(file).read_bytes())
    for function in (f for f in functions if not hasattr(f, "primitive")):
        for name, value in globals_used(function, bindings):
            digest.update(f"{name}={getattr(value, '__name__', value)}".encode())
    return digest.hexdigest()[:16]


class _Announcer(event.Listener):  # type: ignore[misc]
    """Says, once, why the job pauses. Numba calls it only when its cache has missed."""

    said = False
    how_often = "once only"

    def on_start(self, compiling: Any) -> None:
        if not self.said and hasattr(compiling.data["dispatcher"].py_func, "announce"):
            self.said = True
            logging.getLogger("pcfgc").warning(
                "compiling kernels for this machine (%s)", self.how_often
            )

    def on_end(self, compiling: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
