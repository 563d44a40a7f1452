import json
import os
import signal
from pathlib import Path

import pytest

from pcfgc.cli.commands.parse import ParseJob
from tests.cli.processes import running, wait_until

NOUNS = ["man", "dog", "park", "telescope"]
LINES = [f"I saw the {NOUNS[n % 4]}" + " in a park" * (n % 3) for n in range(14)]
LINES[2] = "the dog saw"  # so the exit status depends on a record from before the interruption
OUT, DRAFT = Path("out"), Path("out.partial")
GRAMMAR = """
S -> "I" "saw" NP | "the" "dog"
NP -> "the" N | NP "in" "a" N
%import "nouns.pcfg"
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("g.pcfg").write_text(GRAMMAR)
    Path("nouns.pcfg").write_text("N -> " + " | ".join(map(repr, NOUNS)))
    Path("in").write_text("\n".join(LINES))


@pytest.fixture
def parse(run, monkeypatch):
    """Runs `parse` into `out`. The result says which lines were parsed."""
    real = ParseJob.__call__

    def invoke(style, *more, stop_at=None, source="in"):
        parsed = []

        def job(self, line, begun=None):
            if line.number == stop_at:
                raise KeyboardInterrupt
            parsed.append(line.number)
            return real(self, line)

        monkeypatch.setattr(ParseJob, "__call__", job)
        arguments = ("-i", source, "-o", OUT, "--format", style, *more)
        done = run("parse", "g.pcfg", *arguments, input=Path("in").read_bytes())
        done.parsed = parsed
        return done

    return invoke


def leftovers():
    return sorted(path.name for path in Path().glob("out?*"))


@pytest.mark.parametrize("style", ["text", "jsonl", "brackets", "html", "latex"])
def test_resuming_twice_gives_the_bytes_and_status_of_one_run(parse, style):
    assert parse(style).exit_code == 1
    right = OUT.read_bytes()
    OUT.write_text("an earlier result")
    assert parse(style, stop_at=5).exit_code == 130
    assert parse(style, "--resume", stop_at=9).parsed == [5, 6, 7, 8]
    assert OUT.read_text() == "an earlier result"
    assert right.startswith(DRAFT.read_bytes())
    done = parse(style, "--resume", "-j2")
    assert (sorted(done.parsed), done.exit_code) == ([9, 10, 11, 12, 13, 14], 1)
    assert (OUT.read_bytes(), leftovers()) == (right, [])


def test_resuming_after_a_kill(parse):
    parse("jsonl")
    right = OUT.read_bytes()
    with running("parse", "g.pcfg", "--format", "jsonl", "-o", OUT, "-j2") as process:
        for count, line in enumerate(LINES[:6], 1):
            process.stdin.write(f"{line}\n".encode())
            wait_until(lambda n=count: DRAFT.exists() and DRAFT.read_text().count("\n") == n)
        assert "another run is writing it" in parse("jsonl", "--resume").stderr
        process.send_signal(signal.SIGKILL)
    assert OUT.read_bytes() == right
    DRAFT.write_bytes(DRAFT.read_bytes() + b'{"tokens": ["to')
    OUT.unlink()
    done = parse("jsonl", "--resume")
    assert (1 in done.parsed, done.exit_code) == (False, 1)
    assert (OUT.read_bytes(), leftovers()) == (right, [])


def edit(name, old, new):
    return lambda: Path(name).write_text(Path(name).read_text().replace(old, new, 1))


@pytest.mark.parametrize(
    ("change", "options", "source", "said"),
    [
        (edit("nouns.pcfg", "'man'", "'man' [0.1]"), [], "in", "another grammar"),
        (edit("in", "telescope", "dog"), [], "-", "other input"),
        (lambda: Path("in").write_text(LINES[0]), [], "-", "other input"),
        (lambda: Path("in").write_text("\n".join([*LINES, ""] * 2)), [], "in", "other input"),
        (lambda: None, ["--inside"], "in", "other options"),
        (lambda: None, ["--backend", "earley"], "in", "other options"),
        (edit("out.partial", "man", "men"), [], "in", "has been changed"),
        (edit("out.resume", "[", ""), [], "in", "is damaged"),
    ],
)
def test_another_run_is_refused_and_nothing_is_lost(parse, change, options, source, said):
    parse("jsonl", stop_at=7)
    change()
    before = DRAFT.read_bytes()
    done = parse("jsonl", "--resume", *options, source=source)
    assert (done.exit_code, said in done.stderr) == (2, True)
    assert (DRAFT.read_bytes(), OUT.exists()) == (before, False)


@pytest.mark.parametrize("style", ["jsonl", "brackets", "text", "html"])
@pytest.mark.parametrize("part", [0, 0.02, 0.7, 1])
def test_a_plain_partial_file_is_carried_on(parse, style, part):
    parse(style)
    right = OUT.read_bytes()
    OUT.write_bytes(right[: int(len(right) * part)])
    done = parse(style, "--resume")
    assert (OUT.read_bytes(), done.exit_code, leftovers()) == (right, 1, [])


@pytest.mark.parametrize(
    ("change", "options"),
    [
        (lambda: None, ["--count"]),
        (edit("nouns.pcfg", "'man'", "'man' [0.1]"), []),
        (edit("in", "I saw the dog in a park in a park", "I saw the man"), []),
        (lambda: Path("in").write_text("\n".join(LINES[:4])), []),
        (lambda: OUT.write_text("my notes"), []),
        (lambda: OUT.write_text(OUT.read_text().replace('"error": "', "", 1)), []),
    ],
)
def test_a_plain_file_of_another_run_is_refused_and_kept(parse, change, options):
    parse("jsonl")
    OUT.write_text("".join(OUT.read_text().splitlines(True)[:10]))
    change()
    before = OUT.read_bytes()
    done = parse("jsonl", "--resume", *options)
    assert (done.exit_code, "cannot resume" in done.stderr) == (2, True)
    assert (OUT.read_bytes(), leftovers()) == (before, [])


def test_resume_with_nothing_to_carry_on_starts_and_without_it_starts_again(parse):
    assert parse("jsonl", "--resume", stop_at=3).parsed == [1, 2]
    assert parse("jsonl").parsed == list(range(1, 15))
    assert [json.loads(line)["tokens"] for line in OUT.read_text().splitlines()] == [
        line.split() for line in LINES
    ]


def test_a_stranger_file_with_the_drafts_name_is_left_alone(parse):
    DRAFT.write_text("mine")
    assert "in the way" in parse("jsonl").stderr
    assert DRAFT.read_text() == "mine"


@pytest.mark.parametrize("style", ["brackets", "jsonl"])
def test_no_record_of_an_edited_grammar_is_kept(run, style):
    rules = 'S -> A [0.9] | B [0.1]\nA -> "x" | "y"\nB -> "y" | "z"'
    Path("in").write_text("x\nx\nz\nx\n")
    for text, status in ((rules, 0), (rules.replace("B", "C"), 2)):
        Path("g.pcfg").write_text(text)
        done = run("parse", "g.pcfg", "-i", "in", "-o", OUT, "--format", style, "--resume")
        assert done.exit_code == status
    assert "its record 3 is not what this grammar" in done.stderr


def test_an_edited_plugin_file_is_another_run(parse):
    source = "from pcfgc.plugin import *\nclass Same(Pass):\n    pass\n"
    source += "@hookimpl\ndef pcfgc_passes():\n    return [Same]\n"
    Path("own.py").write_text(source)
    parse("jsonl", "--plugin", "own.py", stop_at=7)
    Path("own.py").write_text(source + "EDITED = True\n")
    assert "other plugins" in parse("jsonl", "--plugin", "own.py", "--resume").stderr


def test_a_stranger_file_with_the_journals_name_is_left_alone(parse):
    Path("out.resume").write_text("my career")
    parse("jsonl", stop_at=5)
    assert parse("jsonl", "--resume").parsed == list(range(5, 15))
    assert (Path("out.resume").read_text(), leftovers()) == ("my career", ["out.resume"])


def test_a_full_disk_names_the_file_and_the_run_goes_on_later(spawn):
    resource = pytest.importorskip("resource")
    arguments = ("parse", "g.pcfg", "-i", "in", "--format", "jsonl")
    full = spawn(
        *arguments,
        *("-o", OUT),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert full.returncode == 2
    assert "cannot write out: " in full.stderr and "--resume carries them on" in full.stderr
    spawn(*arguments, "-o", OUT, "--resume")
    assert OUT.read_text() == spawn(*arguments).stdout
