import subprocess
import sys
import threading
import weakref

import pytest

from pcfgc.kernels.per_thread import PerThread


def test_each_thread_has_its_own_values_until_it_ends():
    class Value:
        pass

    values, seen = PerThread(), []
    values.own["room"] = "main"

    def work():
        seen.append(dict(values.own))
        seen.append(weakref.ref(values.own.setdefault("room", Value())))

    thread = threading.Thread(target=work)
    thread.start()
    thread.join()
    assert (seen[0], seen[1](), values.own) == ({}, None, {"room": "main"})


@pytest.mark.parametrize("backend", ["cyk", "earley"])
def test_a_dropped_parser_may_be_collected_while_a_profiler_takes_a_sample(backend):
    code = f"""
import gc, sys, pcfgc

def sample():
    gc.enable()
    return sys._current_frames()

gc.disable()
cycle = [pcfgc.Parser(pcfgc.load("telescope"), "{backend}")]
cycle += [cycle, cycle[0].parse("I saw a man").best, [{{}} for _ in range(100)]]
del cycle[-1], cycle  # with dicts to reuse, the sample's first allocation is a frame
sample()
"""
    subprocess.run([sys.executable, "-c", code], check=True, timeout=30)
