import contextlib
import json
import os
import signal
import sys

import pytest

from pcfgc import PcfgcError, limits
from pcfgc.cli.commands.parse import ParseJob
from pcfgc.cli.run import progress
from pcfgc.cli.run.records import Record
from tests.cli.processes import running

PARSE = ("parse", "telescope", "--format")
GOOD, TREE = "I saw a dog", "(S (NP I) (VP (V saw) (NP (Det a) (N dog))))"


def records(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.mark.parametrize("jobs", [1, 3])
def test_a_record_for_each_line_from_any_source(run, tmp_path, jobs):
    data = f"{GOOD}\r\n\r\ndog\r\n{GOOD}".encode("utf-16")
    (path := tmp_path / "in.txt").write_bytes(data)
    for source in ([], ["-i", "-"], ["-i", path], [GOOD, "", "dog", GOOD]):
        done = run(*PARSE, "brackets", "-j", jobs, *source, input=data)
        assert (done.stdout, done.exit_code) == (f"{TREE}\n\n\n{TREE}\n", 1)


def test_given_sentences_come_before_those_of_a_file(run):
    done = run(*PARSE, "brackets", GOOD, "-i", "-", input="cat\n")
    assert done.stdout == f"{TREE}\n\n"
    assert done.stderr.startswith("line 2: ")


def test_bad_lines_cost_only_their_own_records(run, monkeypatch):
    monkeypatch.setattr(limits, "TOKENS", 10)
    data = b"\n".join([b"\xff", GOOD.encode(), b"a " * 11, GOOD.encode()])
    done = run(*PARSE, "jsonl", "--encoding", "utf-8", "-j2", input=data)
    assert [record["error"] for record in records(done)] == [
        "the line is not utf-8 text; try --encoding",
        None,
        "the sentence is past the limit of 10 tokens",
        None,
    ]
    assert done.exit_code == 1


@pytest.mark.parametrize("jobs", [1, 2])
def test_an_error_in_a_job_or_in_its_pieces_does_not_stop_the_batch(run, monkeypatch, jobs):
    def pieces():
        yield "half"
        raise PcfgcError("midway")

    def job(_, line, begun):
        if line.text == "raise":
            raise PcfgcError("at once")
        return Record(pieces() if line.text == "lazy" else "fine\n")

    monkeypatch.setattr(ParseJob, "__call__", job)
    done = run(*PARSE, "brackets", "-j", jobs, "raise", "lazy", "last")
    assert (done.stdout, done.exit_code) == ("\nhalf\nfine\n", 1)
    assert done.stderr == "line 1: at once\nline 2: midway\n"


def test_bad_calls(run, tmp_path):
    (path := tmp_path / "in.txt").write_text(GOOD)
    for arguments, said in [
        (["-i", tmp_path / "absent"], "cannot read"),
        (["-i", tmp_path], "cannot read"),
        (["-i", path, "-o", path], "is the input"),
        (["-i", path, "-o", tmp_path], "cannot write"),
        (["-i", path, "-o", tmp_path / "no" / "out"], "cannot write"),
        (["-i", path, "-o", tmp_path / "out", "--encoding", "nope"], "no encoding"),
        (["-i", path, "--resume"], "-o FILE"),
    ]:
        done = run(*PARSE, "brackets", *arguments)
        assert (done.exit_code, said in done.stderr) == (2, True), arguments
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == GOOD


@pytest.mark.parametrize("jobs", [1, 3])
def test_each_line_is_answered_before_the_next_is_sent_and_ctrl_c_ends_the_wait(jobs):
    with running(*PARSE, "brackets", "-j", jobs) as process:
        for end in ["\n", "\r", "\r\n", "\n", "\n", "\n"]:
            process.stdin.write(f"{GOOD}{end}".encode())
            assert process.stdout.readline().decode() == TREE + "\n"
        process.send_signal(signal.SIGINT)
        assert (process.wait(), process.stderr.read()) == (130, b"")


@pytest.fixture
def long_words(tmp_path):
    """Each record is larger than a pipe holds."""
    (grammar := tmp_path / "g.pcfg").write_text('S -> re"a+"')
    (corpus := tmp_path / "in.txt").write_text(("a" * 100_000 + "\n") * 30)
    return "parse", grammar, "-i", corpus, "--format", "brackets", "-j2"


def test_ctrl_c_in_the_middle_of_a_write_leaves_whole_records(long_words):
    with running(*long_words) as process:
        start = process.stdout.read(10)
        process.send_signal(signal.SIGINT)
        assert start + process.stdout.read() == b"(S " + b"a" * 100_000 + b")\n"
        assert process.wait() == 130


def test_ctrl_c_is_heard_when_the_reader_has_stalled(long_words):
    with running(*long_words) as process:
        process.stdout.read(10)
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130


def test_a_closed_pipe_ends_quietly(long_words):
    with running(*long_words) as process:
        process.stdout.read(10)
        process.stdout.close()
        assert (process.wait(), process.stderr.read()) == (0, b"")


def test_the_bar_shows_only_on_a_terminal(monkeypatch, capsys):
    monkeypatch.setattr(progress, "DELAY_SECONDS", -1)
    monkeypatch.setenv("TERM", "xterm")
    with progress.Bar(lambda: 70) as bar:
        bar.update(42)
    assert capsys.readouterr().err == ""
    screen, terminal = os.openpty()
    with os.fdopen(terminal, "w", encoding="utf-8") as file, monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", file)
        with progress.Bar(lambda: 70) as bar:
            bar.update(42)
    shown = b""
    with contextlib.suppress(OSError):  # how Linux says that the terminal has closed
        while piece := os.read(screen, 10_000):
            shown += piece
    os.close(screen)
    assert b"42/70" in shown
