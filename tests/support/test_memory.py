from types import SimpleNamespace

import psutil
import pytest

import pcfgc
from pcfgc.support import memory

GIB = 2**30


@pytest.fixture
def machine(monkeypatch, tmp_path):
    def have(total, container="max"):
        (tmp_path / "own").write_text("0::/jobs/7\n")
        (tmp_path / "jobs" / "7").mkdir(parents=True, exist_ok=True)
        (tmp_path / "jobs" / "memory.max").write_text(f"{container}\n")
        monkeypatch.setattr(memory, "_CGROUPS", tmp_path)
        monkeypatch.setattr(memory, "_OWN_CGROUPS", tmp_path / "own")
        monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=total))
        memory.memory_present.cache_clear()

    yield have
    memory.memory_present.cache_clear()


@pytest.mark.parametrize(
    ("total", "container", "jobs", "limit"),
    [
        (100 * GIB, "max", 1, "8,192"),
        (5 * GIB, "max", 1, "2,048"),
        (100 * GIB, 5 * GIB, 1, "2,048"),
        (5 * GIB, "max", 4, "512"),
    ],
)
def test_the_default_limit_follows_the_memory_and_the_threads(
    machine, total, container, jobs, limit
):
    machine(total, container)
    parser = pcfgc.Parser(pcfgc.loads('S -> S S | "x"'), "cyk")
    (result,) = parser.parse_many([["x"] * 100_000], jobs)
    assert f"memory limit of {limit} MiB" in result.error
