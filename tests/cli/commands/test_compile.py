import json
import os

import pytest

import pcfgc
from pcfgc.parsing.parser import engine_of


def test_it_prints_cnf(run):
    done = run("compile", "cycles")
    assert done.stdout.startswith("%start Reply\n")
    assert pcfgc.loads(done.stdout).properties.cnf


def test_no_passes_converts_the_grammar_as_written(run, tmp_path):
    (tmp_path / "g.gr").write_text("3\tROOT\ta b c\n1\tROOT\td\n")
    assert run("compile", tmp_path / "g.gr", "--passes", "", "-o", tmp_path / "g.json").output == ""
    assert json.loads((tmp_path / "g.json").read_text()) == {"ROOT": {"a b c": 0.75, "d": 0.25}}


def test_to_overrides_the_extension(run, tmp_path):
    run("compile", "telescope", "--to", "jsgf", "-o", tmp_path / "g.json")
    assert (tmp_path / "g.json").read_text().startswith("#JSGF V1.0")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--passes", "trim,binarise"], "did you mean binarize"),
        (["--to", "jsn"], "did you mean json"),
        (["--to", "hash"], "hash cannot be written"),
        (["-o", "g.bnf"], "bnf cannot be written"),
    ],
)
def test_a_wrong_name_fails_before_the_grammar_is_read(options, message, run):
    done = run("compile", "no/such/file", *options)
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr


def test_a_failure_leaves_the_old_file(run, tmp_path):
    (tmp_path / "g.jsgf").write_text("old")
    assert run("compile", "arithmetic", "-o", tmp_path / "g.jsgf").exit_code == 2
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_passes_are_shown_before_the_grammar(run):
    shown = run("compile", "arithmetic", "--show-passes").stdout
    assert shown.endswith(run("compile", "arithmetic").stdout)
    assert "binarize" in shown
    assert "\x1b" not in shown


def test_a_stored_grammar_has_the_backends_shape_unless_told(run, tmp_path):
    path = tmp_path / "g.pcfgc"
    assert "binarize" in run("compile", "arithmetic", "-o", path, "--show-passes").stdout
    stored = pcfgc.load(path)
    assert engine_of(pcfgc.Parser(stored, "cyk")).compiled is stored
    assert not stored.properties.cnf
    assert run("parse", path, "1 + 2").stdout == run("parse", "arithmetic", "1 + 2").stdout
    run("compile", "arithmetic", "-o", path, "--passes", "")
    assert len(pcfgc.load(path).stages) == 1


def test_a_stored_grammar_has_the_same_bytes_on_every_run(spawn, tmp_path):
    for seed in "12":
        environment = os.environ | {"PYTHONHASHSEED": seed}
        spawn("compile", "cycles", "-o", tmp_path / f"{seed}.pcfgc", env=environment)
    assert (tmp_path / "1.pcfgc").read_bytes() == (tmp_path / "2.pcfgc").read_bytes()
