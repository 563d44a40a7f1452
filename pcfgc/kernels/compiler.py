"""Hands kernels to Numba. Importing this module imports Numba."""

import contextlib
import hashlib
import logging
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import FunctionType
from typing import Any, NamedTuple

from numba import config, njit
from numba.core import event

from pcfgc.kernels import intrinsics
from pcfgc.kernels.jit import Function, Kernel, globals_used, specialise
from pcfgc.kernels.numba_internals import OPTIONS, enable_cache, obstacles, register_helper
from pcfgc.kernels.views import as_unwrapped_views, as_views

_KEPT = "they are kept; `pcfgc precompile` compiles those for every kind"
_LONGEST_WAIT_SECONDS = 30  # the other process may have been suspended
_HELPERS: dict[tuple[object, ...], Function] = {}
_body: Any = None  # bound for each kernel


def _enter(*arguments: Any) -> Any:
    return _body(*as_views(arguments))


class Offer(NamedTuple):
    compiled: Function
    """Is compiled, or loaded, when it is first called."""
    is_cached: bool
    lock_file: Path | None = None

    @contextlib.contextmanager
    def turn(self, waits: bool) -> Iterator[bool]:
        """Of the processes that share a cache, one compiles a kernel and the rest then load it."""
        with contextlib.ExitStack() as stack:
            has_turn = True
            if self.lock_file and not self.is_cached:
                from filelock import FileLock

                try:
                    stack.enter_context(FileLock(self.lock_file, _LONGEST_WAIT_SECONDS * waits))
                except TimeoutError:
                    has_turn = waits
                except (OSError, NotImplementedError):  # the lock only saves time
                    pass
            yield has_turn


def offer_for(
    function: Function, bindings: Mapping[str, object], brief: bool, wraps: bool
) -> Offer | None:
    if config.DISABLE_JIT:
        obstacles.append("NUMBA_DISABLE_JIT has switched Numba off")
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
        return Offer(compiled, False)
    folder, name = Path(compiled.stats.cache_path), entry.__qualname__
    return Offer(compiled, any(folder.glob(f"*{name}*.nbc")), folder / f"{name}.lock")


def _as_helper(helper: Function) -> Any:
    if hasattr(helper, "primitive"):
        return getattr(intrinsics, helper.__name__)
    # Kernels share a helper that sees the same values, so that it is compiled once.
    key = (helper.__code__, *(id(value) for _, value in globals_used(helper, {})))
    if key not in _HELPERS:
        _HELPERS[key] = register_helper(helper, is_apart=hasattr(helper, "apart"))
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

    def on_start(self, compiling: Any) -> None:
        if not self.said and hasattr(compiling.data["dispatcher"].py_func, "announce"):
            self.said = True
            later = f"every run will, as {obstacles[0]}" if obstacles else _KEPT
            logging.getLogger("pcfgc").warning("compiling kernels for this kind of job (%s)", later)
            for listener in () if obstacles else Kernel.on_first_compile:
                listener()

    def on_end(self, compiling: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
