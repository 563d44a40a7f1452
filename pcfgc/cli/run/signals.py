"""Ctrl-C, SIGTERM and a closed terminal all unwind the command, so that it saves and cleans up."""

import signal
import sys
import threading
from typing import Any


class Terminated(KeyboardInterrupt):
    """The argument is the signal's number."""


def unwind_on_signals() -> None:
    def terminate(number: int, frame: object) -> None:
        raise Terminated(number)

    for name in ("SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) == signal.SIG_DFL:  # nohup's choice stands
            signal.signal(number, terminate)
    sys.unraisablehook = _raise_again


def _raise_again(unraisable: Any) -> None:
    """Python drops an exception in a finalizer or a callback, as when Numba is compiling."""
    if isinstance(stop := unraisable.exc_value, KeyboardInterrupt):
        timer = threading.Timer(0.01, signal.raise_signal, [_signal_of(stop)])
        timer.daemon = True
        timer.start()
    else:
        sys.__unraisablehook__(unraisable)


def _signal_of(stop: KeyboardInterrupt) -> int:
    return int(stop.args[0] if isinstance(stop, Terminated) else signal.SIGINT)


def stop_status(error: BaseException | None) -> int | None:
    """The exit status, if a signal lies behind this error: an import may turn it into another."""
    while error is not None and not isinstance(error, KeyboardInterrupt):
        error = error.__context__
    return None if error is None else 128 + _signal_of(error)
