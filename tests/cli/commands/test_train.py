import math
from pathlib import Path

import numpy as np
import pytest

import pcfgc
from pcfgc.training import em as training

CORPUS = ["well yes", "no", "well well no", "yes no", "no"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").write_text("\n".join(CORPUS))


def test_relative_frequencies_from_standard_input(run):
    Path("g.pcfg").write_text('S -> "a" | "b" | "c"')
    done = run("train", "g.pcfg", "--iterations", 2, input="a\na\nd\nb\na\n")
    assert done.stdout == '%start S\nS -> "a" [0.75]\nS -> "b" [0.25]\nS -> "c" [0]\n'
    for number, weight in enumerate([3.0**-4, 0.75**3 * 0.25], 1):
        said = f"iteration {number}: log-likelihood {math.log(weight):.6f}; 1 of 5 sentences had no"
        assert said in done.stderr
    assert "sentence 3: unknown word" in done.stderr
    assert done.exit_code == 1


@pytest.mark.parametrize("finished", [0, 2])
def test_ctrl_c_keeps_the_last_finished_iteration(run, monkeypatch, finished):
    grammar, real = pcfgc.load("cycles"), training._Counter.__call__
    right = training.train(grammar, CORPUS, finished) if finished else grammar
    pcfgc.save(grammar, "g.pcfg")

    def count(self, block, weights):
        if weights.iteration > finished:
            raise KeyboardInterrupt
        return real(self, block, weights)

    monkeypatch.setattr(training._Counter, "__call__", count)
    assert run("train", "cycles", "-i", "in", "-o", "g.pcfg", "-j1").exit_code == 130
    assert np.sort(pcfgc.load("g.pcfg").weights) == pytest.approx(np.sort(right.weights))


@pytest.mark.parametrize("output", ["no/g.pcfg", ".", "in"])
def test_a_bad_output_is_refused_before_training(run, output):
    done = run("train", "cycles", "-i", "in", "-o", output)
    assert (done.exit_code, "iteration" in done.stderr) == (2, False)
    assert Path("in").read_text() == "\n".join(CORPUS)
