import json
from pathlib import Path

import pytest

from pcfgc.cli.report import warn_briefly
from tests.dsl.reading import read

LINES = (Path(__file__).parents[2] / "cases.jsonl").read_text(encoding="utf-8").splitlines()
CASES = [case for case in map(json.loads, LINES) if "severity" in case]
MANY = 'S -> "s"' + "".join(f"\n | X{number}" for number in range(500))


@pytest.fixture
def check(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def on_text(text, *options):
        if text is not None:
            Path("g.pcfg").write_bytes(text.encode() if isinstance(text, str) else text)
        return run("check", "g.pcfg", *options)

    return on_text


def records(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_cases(case, check):
    done = check(case["grammar"], "--format", "jsonl")
    first = records(done)[0]
    assert list(first) == ["severity", "code", "message", "hint", "file", "line", "column"]
    assert (first["severity"], first["file"]) == (case["severity"], "g.pcfg")
    assert first["line"] == case.get("line", first["line"])
    assert case["mentions"].lower() in f"{first['message']} {first['hint']}".lower()
    assert len({record["code"] for record in records(done)}) == 1
    assert done.exit_code == (2 if case["severity"] == "error" else 0)
    strict = check(case["grammar"], "--strict")
    assert strict.exit_code == 2
    assert first["message"] in strict.stderr


def test_a_sound_grammar(check):
    done = check('S -> "a"', "--strict")
    assert (done.exit_code, done.output) == (0, "g.pcfg: read as pcfg, 1 rule; no problems\n")
    assert check(None, "--format", "jsonl").stdout == ""


@pytest.mark.parametrize("text", [None, "", bytes(range(256)) * 9, '%import "g.pcfg"\nS -> "a"'])
def test_a_file_that_cannot_be_read_gets_one_line_or_one_record(text, check):
    done = check(text)
    assert (done.exit_code, done.stderr.count("\n")) == (2, 1)
    assert "g.pcfg" in done.stderr
    (record,) = records(check(text, "--format", "jsonl"))
    assert (record["severity"], record["file"]) == ("error", "g.pcfg")


def test_the_reader_is_named_also_when_it_fails(check):
    assert (
        check("S -> a ; 1\nS b\n", "--from", "semicolon").stdout
        == "g.pcfg: read as semicolon; 1 error\n"
    )


def test_many_warnings_are_summarised_for_people_only(check):
    done = check(MANY)
    assert len(done.stderr.splitlines()) < 30
    assert "495 more" in done.stderr
    assert "500 warnings" in done.stdout
    assert check(MANY, "--all").stderr.count("hint") == 500
    assert len(records(check(MANY, "--format", "jsonl"))) == 500


def test_other_commands_warn_briefly(capsys):
    warn_briefly(read('S -> "a" [.5] | "a" [.1] | B [.1]'))
    codes = [line.split("[")[1].split("]")[0] for line in capsys.readouterr().err.splitlines()]
    assert codes == ["undefined-symbol", "weight-sum", "repeated-rule"]
    warn_briefly(read(MANY))
    assert capsys.readouterr().err == "warning: 500 undefined-symbol; `pcfgc check` shows them\n"


def test_classroom_grammars_are_sound(run, data):
    verdicts = [run("check", path, "--strict").exit_code for path in data.glob("small/*")]
    assert verdicts == [0] * 5


def test_commandtalk_names_its_undefined_symbols_in_a_comment(run, data):
    path = data / "commandtalk" / "commandtalk.cfg"
    lines = path.read_text(encoding="latin-1").splitlines()
    listed = {line.split()[1] for line in lines[:120] if line.startswith("# DYNAMIC_")}
    found = records(run("check", path, "--format", "jsonl"))
    assert {r["message"].split()[0] for r in found if r["code"] == "undefined-symbol"} == listed
