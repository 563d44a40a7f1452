"""One source for each kernel, run uncompiled until Numba is worth its start-up time.

A kernel is a plain function that allocates nothing. It takes numbers, arrays and named tuples of
those, and may call other plain functions. It sees each array as a memoryview, compiled or not: it
can take the length, an element, or a slice of a flat array, and every whole number is signed.
"""

import math
import os
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from types import FunctionType
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias, TypeVar

import numpy as np

if TYPE_CHECKING:
    from pcfgc.kernels.compiler import Offer

Buffer: TypeAlias = Any
Function = Callable[..., Any]
Helper = TypeVar("Helper", bound=Function)

_SECONDS_PER_STEP = 3e-7
_LOADING_SECONDS = 0.12  # about what importing Numba and reading its cache costs
_PATIENCE_SECONDS = 0.4  # compiling costs much more, but only once
_FORCED: dict[str | None, float] = {"always": math.inf, "never": 0.0}


def primitive(function: Function) -> Function:
    """Mark a function whose compiled form is the intrinsic of the same name in `intrinsics`."""
    function.__dict__["primitive"] = True
    return function


def apart(function: Helper) -> Helper:
    """Mark a helper that is not inlined, so that its loops have the registers to themselves."""
    function.__dict__["apart"] = True
    return function


class Kernel:
    """A kernel, with the global names in `bindings` replaced in it and in all that it calls.

    Bindings specialise one source for several semirings or charts. Unlike a closure or a
    function argument, they leave Numba's cache working. A `brief` kernel keeps Python's global
    lock, as getting it back from another thread would take longer than the kernel does. One
    that never has a negative index is faster with `wraps=False`.
    """

    on_first_compile: ClassVar[list[Callable[[], None]]] = []
    """Called when this process first has to compile."""
    waits: ClassVar[bool] = True
    """For a kernel that another process is compiling. If False, it runs uncompiled meanwhile."""
    _uncompiled_seconds: ClassVar[float] = 0.0
    _lock: ClassVar[threading.Lock] = threading.Lock()

    def __init__(
        self, function: Function, brief: bool = False, wraps: bool = True, **bindings: object
    ) -> None:
        self._options = brief, wraps
        self._function = function
        self._bindings = bindings
        self._plain: Function | None = None
        self._offer: Offer | None = None
        self._compiled: Function | None = None

    def __call__(self, steps: float, *arguments: Any) -> Any:
        """Run the kernel. `steps` is a rough count of the work ahead."""
        if self._compiled is not None:
            return self._compiled(*arguments)
        if offer := self._worthwhile_offer(steps):
            with offer.turn(Kernel.waits) as has_turn:
                if has_turn:
                    result = offer.compiled(*arguments)
                    self._compiled = offer.compiled
                    return result
        return self._run_plain(arguments)

    def _worthwhile_offer(self, steps: float) -> "Offer | None":
        """Machine code, if it is worth loading, or where it is not cached, compiling."""
        seconds = _FORCED.get(os.environ.get("PCFGC_JIT"))
        if seconds is None:
            seconds = Kernel._uncompiled_seconds + steps * _SECONDS_PER_STEP
        if seconds < _LOADING_SECONDS:
            return None
        from pcfgc.kernels.compiler import offer_for

        with self._lock:
            self._offer = self._offer or offer_for(self._function, self._bindings, *self._options)
            if self._offer is None:
                return None
            must_compile = not self._offer.is_cached and seconds >= _PATIENCE_SECONDS
            # What one kernel has paid for, the rest need not wait for.
            paid = _PATIENCE_SECONDS if must_compile else _LOADING_SECONDS
            Kernel._uncompiled_seconds = max(Kernel._uncompiled_seconds, paid)
        return self._offer if self._offer.is_cached or must_compile else None

    def _run_plain(self, arguments: tuple[Any, ...]) -> Any:
        if self._plain is None:
            self._plain = specialise(self._function, self._bindings, lambda helper: helper, {})
        started = time.thread_time()
        result = self._plain(*_as_views(arguments))
        Kernel._uncompiled_seconds += time.thread_time() - started
        return result


def _as_views(values: tuple[Any, ...]) -> list[Any]:
    return [
        value.data
        if isinstance(value, np.ndarray)
        else tuple.__new__(type(value), _as_views(value))
        if isinstance(value, tuple)
        else value.item()
        if isinstance(value, np.generic)
        else value
        for value in values
    ]


def globals_used(function: Function, bindings: Mapping[str, object]) -> Iterator[tuple[str, Any]]:
    for name in function.__code__.co_names:
        if name in function.__globals__:
            yield name, bindings.get(name, function.__globals__[name])


def specialise(
    function: Function,
    bindings: Mapping[str, object],
    wrap: Callable[[Function], Function],
    helpers: dict[Function, Function],
) -> Function:
    """A copy of `function` that sees `bindings`, and a wrapped copy of each helper it calls."""
    scope = dict(function.__globals__)
    for name, value in globals_used(function, bindings):
        if isinstance(value, FunctionType):
            if value not in helpers:
                is_leaf = hasattr(value, "primitive")
                own = value if is_leaf else specialise(value, bindings, wrap, helpers)
                helpers[value] = wrap(own)
            value = helpers[value]
        scope[name] = value
    copy = FunctionType(function.__code__, scope, function.__name__)
    copy.__dict__.update(function.__dict__)
    return copy
