import os

import pytest

import pcfgc
from pcfgc.lm import Sampler


def test_it_prints_what_the_api_gives(run):
    expected = Sampler(pcfgc.load("telescope")).sentences(10, seed=3)
    assert run("sample", "telescope", "--seed", 3).stdout.splitlines() == [*map(" ".join, expected)]


@pytest.mark.parametrize("options", [[], ["--max-length", 12]])
def test_compiled_kernels_give_the_same_samples(spawn, options):
    arguments = ["sample", "cycles", "-n", 300, "--seed", 1, "--trees", *options]
    plain, compiled = (
        spawn(*arguments, env=os.environ | {"PCFGC_JIT": mode}) for mode in ("never", "always")
    )
    assert plain.stdout == compiled.stdout
    assert plain.stdout.count("\n") == 300


def test_shortest_with_a_length_lists_them_all(run):
    lines = run("sample", "brackets", "--shortest", "--max-length", 6).stdout.splitlines()
    assert len(lines) == len(set(lines)) == 1 + 2 + 2 * 4 + 5 * 8


@pytest.mark.parametrize(
    ("arguments", "mention"),
    [
        (["brackets", "--length", 3], "no sentence of 3 tokens; it has some of 2 and of 4"),
        (["telescope", "--max-length", 2], "no sentence of at most 2 tokens; it has some of 3"),
        (["telescope", "--length", 10**15], "limit"),
        (["telescope", "-n", -1], "-n"),
    ],
)
def test_errors(run, arguments, mention):
    done = run("sample", *arguments)
    assert (done.exit_code, done.stdout) == (2, "")
    assert mention in done.stderr
