import os
import subprocess

import psutil
import pytest

from pcfgc.cli import idle_cores
from tests.kernels.test_jit import python

MISSED = """
import gc
from pcfgc.cli.warm_up import warm_up_jobs
from pcfgc.extension.registry import Plugins
from pcfgc.kernels import Kernel

plugins = Plugins()
plugins.models.classes.clear()
plugins.commands.classes.clear()
for job in warm_up_jobs(plugins):
    job()
print([k._function.__name__ for k in gc.get_objects() if type(k) is Kernel and not k._plain])
"""


def test_the_warm_up_jobs_run_every_kernel():
    # No query lists one item's ways in a float32 chart.
    assert python(MISSED, PCFGC_JIT="never").stdout == "['list_ways']\n"


def test_a_plugins_kernel_is_compiled_too(tmp_path):
    (tmp_path / "own.py").write_text(
        "from pcfgc.kernels import Kernel\nfrom pcfgc.plugin import Pass, hookimpl\n"
        "def square(x):\n    return x * x\n"
        "class Own(Pass):\n    warm_up = classmethod(lambda cls: Kernel(square)(1, 3))\n"
        "@hookimpl\ndef pcfgc_passes():\n    return [Own]\n"
    )
    code = (
        "from pcfgc.cli import main, warm_up; every = warm_up.warm_up_jobs\n"
        "warm_up.warm_up_jobs = lambda p: [j for j in every(p) if 'Own' in repr(j)]\n"
        f"main(['precompile', '-j', '1', '--plugin', {str(tmp_path / 'own.py')!r}])"
    )
    assert "all kernels are compiled" in python(code, NUMBA_CACHE_DIR=str(tmp_path)).stdout
    assert len(list(tmp_path.rglob("*square*.nbc"))) == 1


def test_it_fails_where_nothing_can_be_compiled(spawn):
    done = spawn("precompile", "-j", 1, env=os.environ | {"NUMBA_DISABLE_JIT": "1"})
    assert (done.returncode, done.stdout) == (2, "")
    assert "NUMBA_DISABLE_JIT" in done.stderr


@pytest.mark.parametrize(("busy", "helpers"), [([100, 90], 0), ([5, 0], 1), ([0] * 16, 3)])
def test_only_idle_cores_get_helpers(busy, helpers, monkeypatch):
    started = []
    monkeypatch.delenv("PCFGC_JIT", raising=False)
    monkeypatch.setattr(idle_cores, "all_cores", lambda: len(busy))
    monkeypatch.setattr(psutil, "cpu_percent", lambda *_, **__: busy)
    monkeypatch.setattr(subprocess, "Popen", lambda command, **_: started.append(command))
    monkeypatch.setattr(idle_cores.atexit, "register", lambda *_: None)
    idle_cores.use_idle_cores()
    assert len(started) == helpers
