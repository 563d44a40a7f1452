"""With the output pointed at each of a command's inputs in turn, no input changes."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import click
import pytest

import pcfgc
from pcfgc.cli import cli
from tests.cli.processes import running

FILES = {
    "main.pcfg": '%import "parts/lex.pcfg"\n# my notes\nS -> N V\n',
    "parts/lex.pcfg": 'N -> "dogs" | "cats"\nV -> "sleep" | "bark"\n',
    "main.gram": "#JSGF V1.0; grammar main; import <nouns.*>; public <s> = <n> bark;",
    "nouns.gram": "#JSGF V1.0; grammar nouns; public <n> = dogs;",
    "g.bitpar": "1 S N V\n",
    "g.bitpar.lex": "dogs\tN 3\nbark\tV 2\n",
    "out.bitpar.lex": "dogs\tN 3\ncats\tN 1\nbark\tV 2\n",
    "own.py": "from pcfgc.plugin import *\nclass Same(Pass):\n    pass\n"
    "@hookimpl\ndef pcfgc_passes():\n    return [Same]\n",
    "c.txt": "dogs bark\n",
    "bank/a.mrg": "(S (N dogs) (V bark))",
    "bank/deep/b": "(S (N cats) (V sleep))",
}
GRAMMARS = {
    "main.pcfg --plugin own.py": ["main.pcfg", "parts/lex.pcfg", "own.py"],
    "main.gram": ["main.gram", "nouns.gram"],
    "g.bitpar": ["g.bitpar", "g.bitpar.lex"],
    "g.bitpar --lexicon out.bitpar.lex": ["out.bitpar.lex"],
}
RUNS = {
    **{f"compile {grammar} -o": files for grammar, files in GRAMMARS.items()},
    **{f"repl {grammar} --history": files for grammar, files in GRAMMARS.items()},
    **{
        f"{command} {grammar} -i c.txt -o": [*files, "c.txt"]
        for command in ("parse", "correct", "surprisal", "train")
        for grammar, files in GRAMMARS.items()
    },
    "discover -i c.txt --tags 2 --nonterminals 1 --epochs 1 -o": ["c.txt"],
    "induce bank -o": ["bank/a.mrg", "bank/deep/b"],
    "induce bank/a.mrg bank/deep/b -o": ["bank/a.mrg", "bank/deep/b"],
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    yield
    assert {name: Path(name).read_text() for name in FILES} == FILES


def names_for(file):
    yield file
    yield Path("parts", "..", file).absolute()
    for link in (Path.symlink_to, Path.hardlink_to):
        link(alias := Path("alias"), Path(file).absolute())
        yield alias
        alias.unlink()


def test_every_command_with_an_output_is_covered():
    context = click.Context(cli)
    commands = (cli.get_command(context, name) for name in cli.list_commands(context))
    writers = {c.name for c in commands if any("-o" in option.opts for option in c.params)}
    assert writers | {"repl"} == {line.split()[0] for line in RUNS}


@pytest.mark.parametrize("line", RUNS)
def test_an_output_that_is_an_input_is_refused(run, line):
    if line.startswith("discover"):
        pytest.importorskip("torch")
    assert run(*line.split(), "fresh", input="").exit_code == 0
    for file in RUNS[line]:
        for name in names_for(file):
            done = run(*line.split(), name, input="")
            assert (done.exit_code, "iteration" in done.stderr) == (2, False), name
            assert "is the input" in done.stderr or "cannot be written" in done.stderr


@pytest.mark.parametrize("command", ["compile", "train -i c.txt"])
def test_a_second_output_file_is_guarded_too(run, command):
    done = run(*command.split(), "g.bitpar", "--lexicon", "out.bitpar.lex", "-o", "out.bitpar")
    assert (done.exit_code, Path("out.bitpar").exists()) == (2, False)
    assert done.stderr.startswith("error: out.bitpar.lex is the input")


@pytest.mark.parametrize("command", ["parse", "correct", "surprisal", "train"])
def test_standard_input_is_an_input(spawn, command):
    with Path("c.txt").open() as corpus:
        done = spawn(command, "main.pcfg", "-o", "c.txt", stdin=corpus)
    assert (done.returncode, "(standard input)" in done.stderr) == (2, True)


def appending(line, file):
    with Path(file).open("a") as log:
        return subprocess.run([sys.executable, "-m", "pcfgc", *line.split()], stdout=log).returncode


def test_standard_output_is_an_output():
    assert appending("parse main.pcfg -i c.txt", "c.txt") == 2


@pytest.mark.skipif(not Path("/dev/stdout").exists(), reason="there is no /dev/stdout")
@pytest.mark.parametrize("line", ["parse main.pcfg -i c.txt", "compile main.pcfg"])
@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1"])
def test_a_log_behind_a_descriptor_is_appended_to(line, name):
    Path("log").write_text("earlier\n")
    assert appending(f"{line} -o {name}", "log") == 0
    assert Path("log").read_text().startswith("earlier\n") and "dogs" in Path("log").read_text()


def test_a_format_that_cannot_hold_the_result_is_refused_before_training(run):
    Path("pat.pcfg").write_text('S -> re"[a-z]+" S | "bark"')
    done = run("train", "pat.pcfg", "-i", "c.txt", "-o", "t.jsgf")
    assert done.exit_code == 2
    assert "cannot express" in done.stderr and "iteration" not in done.stderr


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_saves_the_training(name):
    number = getattr(signal, name)
    if signal.getsignal(number) == signal.SIG_IGN:
        pytest.skip("the signal is ignored here, as under nohup")
    with running("train", "main.pcfg", "-i", "c.txt", "-o", "t.pcfg", "--iterations", 10**9) as job:
        while b"iteration 2" not in (line := job.stderr.readline()):
            assert line
        job.send_signal(number)
        job.stderr.read()
        assert job.wait() == 128 + number
    assert pcfgc.Parser(pcfgc.load("t.pcfg")).parse("dogs bark").inside == pytest.approx(0)
