import os
import platform
import subprocess
import sys

import numpy as np
import pytest

from pcfgc.kernels import Kernel, simd
from pcfgc.kernels.simd import (
    add_shorts,
    count_bits,
    flag_bits,
    lanes_above,
    lanes_add,
    lanes_keep,
    lanes_log_add,
    lanes_max,
    lanes_multiply,
    lanes_sum,
    load,
    lowest_bit,
    splat,
    splat_shorts,
    store,
    write_run,
    write_set_bits,
)


def use_every_primitive(given, flags, vectors, numbers):
    a, b = load(given, 0), load(given, 1)
    store(vectors, 0, lanes_max(a, b))
    store(vectors, 1, lanes_log_add(a, b))
    store(vectors, 2, lanes_keep(lanes_add(a, b), lanes_above(a, b), lanes_multiply(b, splat(2.0))))
    write_set_bits(numbers, 1, 0b1000_0110, 40)
    write_run(numbers, 9, 5)
    bits = flag_bits(flags, 1)
    return lanes_sum(load(given, 2)), bits, count_bits(bits), lowest_bit(bits)


@pytest.mark.parametrize("mode", ["always", "never"])
def test_primitives_agree_with_numpy(mode, monkeypatch):
    monkeypatch.setenv("PCFGC_JIT", mode)
    given = np.random.default_rng(0).normal(size=(3, 8))
    given[0, :2] = given[1, 1:3] = -np.inf
    flags, vectors, numbers = (
        np.zeros(64, np.uint8),
        simd.empty_vectors(3),
        np.arange(26, dtype=np.uint32),
    )
    flags[[3, 34, 63]] = 1
    a, b, c = given
    found = Kernel(use_every_primitive)(1, given.ravel(), flags, vectors, numbers)
    assert found == (pytest.approx(c.sum()), 2**31 + 4, 2, 2)
    assert np.allclose(
        vectors.reshape(3, 8), [np.maximum(a, b), np.logaddexp(a, b), np.where(a > b, a + b, 2 * b)]
    )
    assert numbers.tolist() == [0, 41, 42, 47, 40, 43, 44, 45, 46, *range(5, 21), 25]
    assert vectors.ctypes.data % 64 == 0


def use_shorts(numbers):
    a = load(numbers, 0)
    store(numbers, 2, add_shorts(a, splat_shorts(-20_000)))
    store(numbers, 3, lanes_max(a, load(numbers, 1)))


@pytest.mark.parametrize("mode", ["always", "never"])
def test_sums_in_int16_stop_short_of_minus_infinity(mode, monkeypatch):
    monkeypatch.setenv("PCFGC_JIT", mode)
    numbers = np.full((4, 16), -12_767, np.int16)
    numbers[0, :5] = [0, -12_766, -12_768, -32_767, -32_768]
    Kernel(use_shorts)(1, numbers.ravel())
    assert numbers[2].tolist() == [-20_000, -32_766, -32_767, -32_767, -32_768] + [-32_767] * 11
    assert numbers[3].tolist() == [0, -12_766] + [-12_767] * 14


def use_every_subscript(flags, row, table):
    total = row[-1] + table[1, -1] + len(table) + row[flags[0]]
    for number in row[1:-1]:
        total += number
    rest = row[2:]
    rest[0], table[0, 1], flags[1] = 9, 7, True
    return total, len(row[5:]), row[0] - row[1]


@pytest.mark.parametrize("mode", ["always", "never"])
def test_arrays_are_subscripted_as_in_python(mode, monkeypatch):
    monkeypatch.setenv("PCFGC_JIT", mode)
    flags, row = np.array([True, False]), np.array([1, 20, 300, 4000], np.uint32)
    table = np.arange(6).reshape(2, 3)
    assert Kernel(use_every_subscript)(1, flags, row, table) == (4000 + 5 + 2 + 20 + 320, 0, -19)
    assert (row[2], table[0].tolist(), flags[1]) == (9, [0, 7, 2], True)


def python(code, **environment):
    done = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, env=os.environ | environment
    )
    assert done.returncode == 0, done.stderr
    return done


def test_a_toy_job_imports_neither_numba_nor_scipy():
    code = (
        "import pcfgc, sys; result = pcfgc.Parser(pcfgc.load('cycles')).parse('well yes');"
        "result.best, result.inside, result.count;"
        "pcfgc.Parser(pcfgc.load('telescope')).parse('I saw I' + ' with a dog' * 3).k_best(10000);"
        " print({'numba', 'scipy'} & set(sys.modules))"
    )
    assert python(code, PCFGC_JIT="").stdout == "set()\n"


def test_a_middling_job_loads_a_cached_kernel_but_compiles_none(tmp_path):
    (tmp_path / "kernel.py").write_text("def run(x):\n    return x * x\n")
    code = "import kernel; from pcfgc.kernels import Kernel; print(Kernel(kernel.run)({}, 2**32))"

    def is_compiled(steps):  # machine integers wrap round
        return python(code.format(steps), PYTHONPATH=str(tmp_path), PCFGC_JIT="").stdout == "0\n"

    assert list(map(is_compiled, [7e5, 1e9, 7e5, 1e3])) == [False, True, True, False]


def test_no_kernel_of_the_product_is_compiled_twice():
    code = (
        "import pcfgc; grammar = pcfgc.load('telescope')\n"
        "for backend in ('cyk', 'earley', 'pruned-cyk'):\n"
        "    result = pcfgc.Parser(grammar, backend).parse('I saw I with a dog')\n"
        "    result.best, result.k_best(2), result.inside, result.count, result.posteriors"
    )
    python(code, PCFGC_JIT="always")
    assert "compiling" not in python(code, PCFGC_JIT="always").stderr


def test_compiling_is_announced_once_and_again_after_a_helper_changes(tmp_path):
    (tmp_path / "helpers.py").write_text("def step(x):\n    return x + 1\n")
    (tmp_path / "kernel.py").write_text(
        "from helpers import step\ndef run(x):\n    return step(x)\n"
    )
    code = "import kernel; from pcfgc.kernels import Kernel; print(Kernel(kernel.run)(1e9, 1))"

    def run():
        done = python(code, PYTHONPATH=str(tmp_path), PCFGC_JIT="")
        return done.stdout, "compiling kernels" in done.stderr

    assert [run(), run()] == [("2\n", True), ("2\n", False)]
    (tmp_path / "helpers.py").write_text("def step(x):\n    return x + 10\n")
    assert run() == ("11\n", True)


def test_a_read_only_install_compiles_once_into_the_users_cache(tmp_path):
    (tmp_path / "kernel.py").write_text("def run(x):\n    return x + 1\n")
    (tmp_path / "__pycache__").touch()  # unlike a folder's mode, a file in its place stops root too
    code = "import kernel; from pcfgc.kernels import Kernel; print(Kernel(kernel.run)(1e9, 1))"
    home = dict.fromkeys(["HOME", "XDG_CACHE_HOME"], str(tmp_path / "home"))

    def run():
        done = python(code, PYTHONPATH=str(tmp_path), PCFGC_JIT="", NUMBA_CACHE_DIR="", **home)
        return done.stdout, "compiling kernels" in done.stderr

    assert [run(), run()] == [("2\n", True), ("2\n", False)]
    assert len(list((tmp_path / "home").rglob("*.nbc"))) == 1


@pytest.mark.skipif(platform.machine().lower() not in {"x86_64", "amd64"}, reason="reads x86 code")
def test_a_running_maximum_is_stored_whole_under_avx2():
    code = """
from numba import float32, njit
from pcfgc.kernels.intrinsics import lanes_max, load, store
from pcfgc.kernels.views import as_views

@njit((float32[::1], float32[::1]))
def raise_to(best, new):
    best, new = as_views((best, new))
    store(best, 0, lanes_max(load(best, 0), load(new, 0)))

code = raise_to.inspect_asm(raise_to.signatures[0])
assert "vmaxps" in code and "vmaskmov" not in code, code
"""
    python(code, NUMBA_CPU_NAME="haswell", NUMBA_CPU_FEATURES="")


def test_a_helper_leaves_a_kernel_to_the_process_that_is_compiling_it(tmp_path):
    (tmp_path / "kernel.py").write_text("def run(x):\n    return x * x\n")
    code = """
import kernel; from pcfgc.kernels import Kernel; from pcfgc.kernels.compiler import offer_for
Kernel.waits, square = False, Kernel(kernel.run)
with offer_for(kernel.run, {}, False, True).turn(True):
    print(square(1e9, 2**32) > 0)  # machine integers wrap round
print(square(1e9, 2**32) > 0)
"""
    assert python(code, PYTHONPATH=str(tmp_path), PCFGC_JIT="").stdout == "True\nFalse\n"
