import json
import os
import subprocess
import sys
from pathlib import Path

import pcfgc_example
import pytest
from pcfgc_example import LeftFactor, TextbookCyk

import pcfgc
from pcfgc.testing import check_backend, check_pass


@pytest.mark.parametrize("step", [LeftFactor(), LeftFactor(least=1)])
def test_the_pass_conforms(step):
    check_pass(step, range(15))


def test_the_backend_conforms():
    check_backend(TextbookCyk, range(20))


def test_installed_it_works_through_the_command_line(tmp_path, spawn):
    package = Path(__file__).parents[2] / "plugins" / "example"
    install = ["install", "--quiet", "--no-deps", "--no-index", "--no-build-isolation"]
    subprocess.run(
        [sys.executable, "-m", "pip", *install, "--target", tmp_path, package], check=True
    )
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    listed = [line.split()[:2] for line in spawn("plugins", env=environment).stdout.splitlines()]
    assert ["left-factor", "pcfgc-example"] in listed
    call = ["parse", "arithmetic", "1 + - 2", "--format", "jsonl", "--count"]
    own = spawn(
        *call, "--backend", "textbook-cyk", "--passes", "left-factor(least=1)", env=environment
    )
    record = json.loads(own.stdout)
    assert record["count"] == 1
    assert record["parses"][0]["tree"] == (
        "(Sum (Sum (Product (Factor (Number 1)))) + (Product (Factor - (Factor (Number 2)))))"
    )


def test_the_command_and_the_output_format(run, tmp_path):
    plugin = ("--plugin", pcfgc_example.__file__)
    assert run("words", "brackets", *plugin).stdout.split() == sorted(
        pcfgc.load("brackets").names(pcfgc.plugin.Kind.WORD)
    )
    run("parse", "telescope", "I saw I", "-o", file := tmp_path / "tree.outline", *plugin)
    assert file.read_text() == "S\n  NP\n    I\n  VP\n    V\n      saw\n    NP\n      I\n\n"
