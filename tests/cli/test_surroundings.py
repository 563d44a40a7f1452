"""Terminals, spreadsheets, other systems and damaged caches."""

import csv
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import pcfgc

HOSTILE = "\x1b]0;x\x07\x9b31m"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "line",
    [
        *(f"surprisal g.pcfg -i in --format {style}" for style in ("text", "tsv", "jsonl")),
        *(f"{command} g.pcfg -i in" for command in ("train", "parse", "correct")),
        *(f"{command} g.pcfg" for command in ("compile", "sample", "stats", "check")),
        *("induce t.mrg", "explain g.pcfg S", "compile g.pcfg --show-passes"),
        *("compile g.pcfg -o /dev/stdout", "induce t.mrg -o /dev/stdout"),
    ],
)
def test_no_command_steers_a_terminal(line):
    pty = pytest.importorskip("pty")
    files = {
        "g.pcfg": f'S -> `N{HOSTILE}`\n`N{HOSTILE}` -> "w{HOSTILE}" `N{HOSTILE}` | ε',
        "in": f"w{HOSTILE}",
        "t.mrg": f"(S (N w{HOSTILE}))",
    }
    for name, text in files.items():
        Path(name).write_text(text, encoding="utf-8")
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "pcfgc", *line.split(), "--encoding", "utf-8"]
    with subprocess.Popen(command, stdout=theirs, env=os.environ | {"NO_COLOR": "1"}) as process:
        os.close(theirs)
        shown = b""
        with os.fdopen(ours, "rb", 0) as terminal:
            while block := read_until_closed(terminal):
                shown += block
    assert process.returncode == 0 and shown
    assert not set(shown.decode()) & set("\x1b\x07\x9b")


def read_until_closed(terminal):
    try:
        return terminal.read(4096)
    except OSError:
        return b""


def test_no_token_is_a_formula_in_a_spreadsheet(run):
    Path("g.pcfg").write_text('S -> re".+"+')
    done = run("surprisal", "g.pcfg", "=1+1 @SUM(A1) -A1 +x '=y - -- -5 it's", "--format", "tsv")
    tokens = [row["token"] for row in csv.DictReader(done.stdout.splitlines(), delimiter="\t")]
    assert tokens == ["'=1+1", "'@SUM(A1)", "'-A1", "'+x", "''=y", "-", "--", "-5", "it's"]


def test_arguments_stay_as_typed_on_windows():
    script = """
import click.core, os, sys, types
from pcfgc.cli import main
click.core.os = types.SimpleNamespace(**vars(os) | {"name": "nt"})
sys.argv[1:] = ["parse", "g.pcfg", "~", "*", "--format", "brackets"]
main()
"""
    Path("g.pcfg").write_text('S -> re".+"')
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "(S ~)\n(S *)\n"


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("module", ["click", "numpy", "attrs", "pluggy", "lark"])
def test_ctrl_c_during_an_import_is_quiet(module):
    script = f"""
import runpy, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
class Interrupter:
    def find_spec(self, name, *rest):
        if name == {module!r}:
            signal.raise_signal(signal.SIGINT)
sys.meta_path.insert(0, Interrupter())
sys.argv[1:] = ["parse", "g.pcfg", "x"]
runpy.run_module("pcfgc", run_name="__main__")
"""
    Path("g.pcfg").write_text('S -> ("x" | "y")+')
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (128 + signal.SIGINT, "")


KERNEL = """
import numpy as np
from pcfgc.hypergraph import reachable
print(reachable(np.arange(900) == 0, np.arange(899), np.arange(1, 900)).sum())
"""


def run_kernel(**settings):
    settings = {"PCFGC_JIT": "always", "NUMBA_CACHE_DIR": str(Path("cache").absolute())} | settings
    done = subprocess.run(
        [sys.executable, "-c", KERNEL], capture_output=True, text=True, env=os.environ | settings
    )
    assert done.stdout == "900\n", done.stderr
    return done.stderr


def test_a_damaged_or_unwritable_kernel_cache_does_not_stop_the_job():
    run_kernel()
    for extension in ("nbi", "nbc"):
        (file,) = Path("cache").rglob(f"*.{extension}")
        file.write_bytes(file.read_bytes()[: 100 * (extension == "nbc")])
        assert "compiling" in run_kernel()
    assert run_kernel() == ""
    (index,) = Path("cache").rglob("*.nbi")
    index.unlink()
    index.mkdir()
    assert "cannot keep compiled kernels" in run_kernel()


def test_numba_may_be_switched_off():
    assert run_kernel(NUMBA_DISABLE_JIT="1") == ""


def test_nltk_reads_a_word_that_ends_in_a_backslash():
    import nltk

    tree = pcfgc.Tree("S", (pcfgc.Tree("X", ("a\\",)), pcfgc.Tree("Y\\"), "\\"))
    Path("t.mrg").write_text(str(tree))
    assert pcfgc.Tree.from_nltk(nltk.Tree.fromstring(str(tree))) == tree
    assert pcfgc.read_treebank("t.mrg") == [tree]


USES = """
import pcfgc
grammar = pcfgc.load("telescope")
print(grammar.names(pcfgc.plugin.Kind.WORD), pcfgc.limits.TOKENS, pcfgc.render.draw_tree)
print(pcfgc.reading.unknown.with_fallback, pcfgc.render.passes.render_step, pcfgc.__version__)
print(pcfgc.Parser(grammar).parse("I saw I").posteriors["NP", 0, 1])
"""


def test_the_documented_names_are_there_after_a_bare_import():
    done = subprocess.run([sys.executable, "-c", USES], capture_output=True, text=True)
    assert (done.stderr, done.stdout.split()[-1]) == ("", "1.0")


def test_the_documented_uses_type_check_and_a_typo_does_not(monkeypatch):
    api = pytest.importorskip("mypy.api")
    monkeypatch.chdir(Path(pcfgc.__file__).parents[1])
    report, _, _ = api.run(
        ["--config-file=", "--follow-imports=silent", "-c", USES + "pcfgc.lod\n"]
    )
    errors = [line for line in report.splitlines() if ": error: " in line]
    assert len(errors) == 1 and 'no attribute "lod"' in errors[0]
