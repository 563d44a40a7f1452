"""The `pcfgc` program."""

import os
import signal
import sys


def start() -> None:
    # During the imports there is nothing to save, and Ctrl-C would only print a traceback.
    usual = signal.getsignal(signal.SIGINT)
    if usual is signal.default_int_handler:
        signal.signal(signal.SIGINT, lambda number, frame: os._exit(128 + number))
    # The linear algebra here is small: BLAS threads would only spin beside the parser's own.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    import numpy  # noqa: F401 (interrupted, its import raises an error of its own)

    from pcfgc.cli.program import main

    signal.signal(signal.SIGINT, usual)
    main()


if __name__ == "__main__":
    if not sys.flags.safe_path:
        del sys.path[0]  # the working folder, from which the `pcfgc` program imports nothing
    start()
