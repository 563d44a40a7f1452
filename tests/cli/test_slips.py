"""Calls as people type them, slips included."""

import json
import os
from pathlib import Path

import pytest

import pcfgc
from tests.cli.processes import PATIENCE_SECONDS

GRAMMAR = '%import "words.pcfg"\n%start S\nS -> W S | W\n'
WORDS = 'W -> "a" | "é" | "-" | "-1" | "-o" | "--" | "-LRB-"\n'
TREE = "(S (NP (N cats)) (VP (V sleep)))\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("g.pcfg").write_text(GRAMMAR)
    Path("words.pcfg").write_text(WORDS, encoding="utf-8")


@pytest.mark.parametrize("command", ["parse", "surprisal", "correct"])
def test_sentences_may_start_with_a_dash(command, run):
    sentences = ["- a", "a", "-1", "-o a", "-- a", "-LRB- a"]
    done = run(command, "g.pcfg", *sentences, "--format", "jsonl", "--", "-o")
    tokens = [json.loads(line)["tokens"] for line in done.stdout.splitlines()]
    assert (done.exit_code, tokens) == (0, [text.split() for text in [*sentences, "-o"]])


def test_options_and_their_values_stay_what_they_are(run):
    assert run("parse", "g.pcfg", "a", "-k2", "-o", "- one", "--format=brackets").exit_code == 0
    assert run("parse", "g.pcfg", "a", "-k", "2", "--output=t w o").exit_code == 0
    assert Path("- one").read_text() == "(S (W a))\n\n"
    assert Path("t w o").exists()
    for wrong in (["-K"], ["--cuont"], ["-k", "-1"]):
        assert run("parse", "g.pcfg", "a", *wrong).exit_code == 2


def test_a_rule_to_explain_may_come_in_pieces(run):
    assert run("explain", "g.pcfg", "S", "->", "W", "S").stdout.startswith("S -> W S [0.5]")


@pytest.mark.parametrize("output", ["g.pcfg", "words.pcfg"])
@pytest.mark.parametrize("command", ["parse", "surprisal", "correct", "compile"])
def test_the_grammar_is_not_written_over(command, output, run):
    before = Path(output).read_bytes()
    done = run(command, "g.pcfg", "-o", output, input="a\n")
    assert (done.exit_code, Path(output).read_bytes()) == (2, before)
    assert "is the input" in done.stderr


@pytest.mark.parametrize("command", ["parse", "compile", "train"])
def test_a_read_only_file_is_not_replaced(command, run):
    Path("kept").write_text("old")
    Path("kept").chmod(0o444)
    done = run(command, "g.pcfg", "-o", "kept", input="a\n")
    assert (done.exit_code, done.stderr) == (2, "error: cannot write kept: it is read-only\n")
    assert Path("kept").read_text() == "old"


def test_trees_in_a_folder_are_not_written_over(run):
    Path("bank").mkdir()
    Path("bank/a.mrg").write_text(TREE)
    assert run("induce", "bank", "-o", "bank/a.mrg").exit_code == 2
    assert Path("bank/a.mrg").read_text() == TREE
    assert [run("induce", "bank", "-o", "bank/g.pcfg").exit_code for _ in "12"] == [0, 0]


@pytest.mark.parametrize(
    ("command", "name", "format"),
    [
        ("parse", "t.SVG", "svg"),
        ("parse", "t.tex", "latex"),
        ("parse", "t.tsv", "text"),
        ("surprisal", "t.tsv", "tsv"),
        ("correct", "t.jsonl", "jsonl"),
    ],
)
def test_the_extension_chooses_the_format(command, name, format, run):
    for options, meant in (([], format), (["--format", "text"], "text")):
        run(command, "g.pcfg", "a", *options, "-o", name)
        assert (
            Path(name).read_bytes() == run(command, "g.pcfg", "a", "--format", meant).stdout_bytes
        )


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["pars", "g.pcfg"], 2, "did you mean parse?"),
        (["g.pcfg"], 2, "there are: check, "),
        (["parse", "g", "a"], 2, "did you mean g.pcfg?"),
        (["parse", "g.pcfg", "a", "--beam", "3"], 2, "--beam needs --backend pruned-cyk"),
        (["parse", "g.pcfg", "words.pcfg"], 1, "give -i words.pcfg"),
        (["parse", "telescope", "I", "saw", "I"], 1, "put a sentence in quotes"),
    ],
)
def test_a_slip_is_named(arguments, status, message, run):
    done = run(*arguments)
    assert done.exit_code == status
    assert message in done.stderr


def test_words_that_are_sentences_get_no_hint(run):
    assert run("parse", "g.pcfg", "a", "b").stderr == ""


def test_eval_reads_parses_from_a_pipe(run):
    Path("gold.mrg").write_text(TREE * 2)
    done = run("eval", "gold.mrg", "-", "--format", "jsonl", input=TREE + "\n")
    assert json.loads(done.stdout)["recall"] == 0.5


def test_arguments_that_the_locale_cannot_decode(run):
    def tree(*arguments):
        return run("parse", "--format", "brackets", *arguments).stdout

    Path("old.pcfg").write_bytes(WORDS.encode("cp1252"))
    assert tree("words.pcfg", "\udcc3\udca9") == "(W é)\n"
    assert tree("old.pcfg", "\udce9", "--encoding", "cp1252") == "(W é)\n"
    assert tree("words.pcfg", "\udce9") == "\n"
    with pytest.raises(pcfgc.PcfgcError, match="not utf-8"):
        pcfgc.loads('S -> "\udce9"')


@pytest.mark.parametrize(
    ("content", "encoding", "message"),
    [(b"\x7fELF\0\1\2\0" * 9, [], "binary"), (b"S -> \xe9", ["--encoding=utf-8"], "not utf-8")],
)
def test_an_unreadable_grammar_is_not_taken_for_a_stored_one(content, encoding, message, run):
    Path("g.txt").write_bytes(content)
    assert message in run("check", "g.txt", *encoding).stderr


def test_a_terminal_is_told_to_type_and_one_ctrl_d_ends(spawn):
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"\x04")
    done = spawn("parse", "g.pcfg", stdin=terminal, timeout=PATIENCE_SECONDS)
    os.close(keyboard)
    os.close(terminal)
    assert (done.returncode, done.stdout) == (0, "")
    assert done.stderr.startswith("Type a sentence")


def test_closed_streams_are_empty_ones(spawn):
    done = spawn("parse", "g.pcfg", preexec_fn=lambda: os.closerange(0, 2))
    assert (done.returncode, done.stderr) == (0, "")
