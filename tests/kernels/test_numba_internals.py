"""Each test fails if Numba changes a private part that `numba_internals` relies on."""

import re

import numpy as np
import pytest
from numba import njit

from pcfgc.kernels.numba_internals import OPTIONS, _Rolled, _Unoptimised, register_helper
from tests.kernels.test_jit import python


def test_a_kernel_counts_no_references_and_its_helpers_get_no_machine_code(monkeypatch):
    skipped = []
    monkeypatch.setattr(_Unoptimised, "_optimize_final_module", lambda own: skipped.append(own))

    first = register_helper(lambda numbers: numbers[0], is_apart=False)
    kernel = njit(**OPTIONS)(lambda numbers: first(numbers) + 1)
    assert kernel(np.array([4])) == 5
    assert [library._compiled for library in skipped if hasattr(library, "_compiled")] == []
    assert len(skipped) == 1
    assert "NRT_incref" not in kernel.inspect_llvm(kernel.signatures[0])


@pytest.mark.parametrize("is_apart", [False, True])
def test_only_a_helper_that_stands_apart_is_called(is_apart):
    def cube(number):
        return number * number * number

    helper = register_helper(cube, is_apart)
    kernel = njit(**OPTIONS)(lambda number: helper(number) + 1)
    assert kernel(3) == 28
    assert bool(re.search(r"call .*cube", kernel.inspect_llvm(kernel.signatures[0]))) == is_apart


def test_loops_are_not_unrolled():
    @njit(**OPTIONS)
    def follow(links, steps):
        place = 0
        for _ in range(steps):
            place = links[place] * 3 % 7
        return place

    assert follow(np.arange(1, 8), 2) == 5
    assert isinstance(follow.overloads[follow.signatures[0]].library, _Rolled)
    assert follow.inspect_llvm(follow.signatures[0]).count("srem") <= 2  # one is in the wrapper


def test_a_cache_hit_does_not_import_what_compiling_needs(tmp_path):
    (tmp_path / "kernel.py").write_text("def run(x):\n    return x + 1\n")
    code = (
        "import kernel, sys; from pcfgc.kernels import Kernel\n"
        "print(Kernel(kernel.run)(1e9, 1), 'numba.np.linalg' in sys.modules)"
    )
    runs = [python(code, PYTHONPATH=str(tmp_path), PCFGC_JIT="").stdout for _ in range(2)]
    assert runs == ["2 True\n", "2 False\n"]
