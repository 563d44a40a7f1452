"""Commands that a test talks to, or stops, while they run."""

import contextlib
import signal
import subprocess
import sys
import threading
import time

PATIENCE_SECONDS = 90


@contextlib.contextmanager
def running(*arguments, **options):
    """With pipes for all three streams. One that hangs is killed, which fails the test."""
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(
        [sys.executable, "-m", "pcfgc", *map(str, arguments)],
        bufsize=0,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **pipes | options,
    ) as process:
        watchdog = threading.Timer(PATIENCE_SECONDS, process.kill)
        watchdog.start()
        try:
            yield process
        finally:
            watchdog.cancel()
            process.kill()


def wait_until(condition):
    for _ in range(100 * PATIENCE_SECONDS):
        if condition():
            return
        time.sleep(0.01)
    raise AssertionError("it never happened")
