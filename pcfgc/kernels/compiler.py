"""Hands kernels to Numba. Importing this module imports Numba."""

import contextlib
import hashlib
import logging
from collections.abc import Mapping
from pathlib import Path
from types import FunctionType
from typing import Any

from numba import config, njit
from numba.core import event
from numba.extending import register_jitable

from pcfgc.kernels import intrinsics
from pcfgc.kernels.jit import Function, globals_used, specialise
from pcfgc.kernels.numba_internals import HELPER_OPTIONS, OPTIONS, enable_cache
from pcfgc.kernels.views import as_unwrapped_views, as_views

_HELPERS: dict[tuple[object, ...], Function] = {}
_body: Any = None  # bound for each kernel


def _enter(*arguments: Any) -> Any:
    return _body(*as_views(arguments))


def compile_kernel(
    function: Function, bindings: Mapping[str, object], brief: bool, wraps: bool
) -> tuple[Function, bool] | None:
    """The kernel, which is compiled or loaded when first called, and whether it is cached.

    None where NUMBA_DISABLE_JIT has switched Numba off.
    """
    if config.DISABLE_JIT:
        return None
    helpers: dict[Function, Function] = {}
    body = _as_helper(specialise(function, bindings, _as_helper, helpers))
    # Numba keeps its cache beside the code's file, and names it after the function.
    code = _enter.__code__.replace(co_filename=function.__code__.co_filename)
    scope = {**globals(), "_body": body, "as_views": as_views if wraps else as_unwrapped_views}
    entry = FunctionType(code, scope, function.__name__)
    fingerprint = _fingerprint([function, *helpers], bindings)
    entry.__qualname__ = f"{function.__name__}_{fingerprint}{wraps:d}"
    entry.__dict__["announce"] = True
    compiled = njit(**OPTIONS, nogil=not brief)(entry)
    if not enable_cache(compiled):
        _Announcer.how_often = "on every run, unless NUMBA_CACHE_DIR names a writable folder"
        return compiled, False
    return compiled, any(Path(compiled.stats.cache_path).glob(f"*{entry.__qualname__}*.nbc"))


def _as_helper(helper: Function) -> Any:
    if hasattr(helper, "primitive"):
        return getattr(intrinsics, helper.__name__)
    # Kernels share a helper that sees the same values, so that it is compiled once.
    key = (helper.__code__, *(id(value) for _, value in globals_used(helper, {})))
    if key not in _HELPERS:
        _HELPERS[key] = register_jitable(**HELPER_OPTIONS)(helper)
    return _HELPERS[key]


def _fingerprint(functions: list[Function], bindings: Mapping[str, object]) -> str:
    """By itself, Numba would miss edits to helpers."""
    digest, files = hashlib.sha256(), {Path(f.__code__.co_filename) for f in functions}
    for file in sorted(files.union(Path(__file__).parent.glob("*.py"))):
        with contextlib.suppress(OSError):  # a function typed at a prompt has no file
            digest.update(file.read_bytes())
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
