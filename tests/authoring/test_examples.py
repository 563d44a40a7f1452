import json

import pytest

import pcfgc

SUMS = """%tokenizer grammar
%left "+"
E -> E "+" E | Num | "(" E ")" | "[" (E ",")* "]"
Num -> re"[0-9]+"
%accept "1+2+3" "(E (E (E (Num 1)) + (E (Num 2))) + (E (Num 3)))"
%accept Num "12" "( Num  12 )"
%accept "(1)" "(E -LRB- (E (Num 1)) -RRB-)"
%reject "1 +"
%reject Num "1+2"
"""


def failures(text):
    report = pcfgc.run_examples(pcfgc.loads(text))
    return [(found.code, found.span.line) for found in report.diagnostics]


def test_passing_examples_and_the_rule_that_none_uses():
    report = pcfgc.run_examples(pcfgc.loads(SUMS))
    assert (report.passed, report.failures) == (5, [])
    assert [(unused.span.line, unused.span.column) for unused in report.unused] == [(3, 34)]


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ('%accept "1 2"', "example-rejected"),
        ('%accept ""', "example-rejected"),
        ('%reject "1"', "example-accepted"),
        ('%accept "1" "(E 1)"', "example-tree"),
        ('%accept "1" "(E 1"', "bad-example"),
        ('%accept Nun "1"', "bad-example"),
        ('%reject Nun "1"', "bad-example"),
    ],
)
def test_a_failure_points_at_its_line_and_stops_no_other(line, code):
    assert failures(f'{SUMS}{line}\n%reject "2"') == [(code, 10), ("example-accepted", 11)]


@pytest.mark.parametrize(
    "line", ["%accept E", "%accept we woke", '%reject "a" "b"', '%accept re"a"']
)
def test_a_malformed_example(line):
    with pytest.raises(pcfgc.GrammarError, match="one sentence in quotes"):
        pcfgc.loads(SUMS + line)


def test_a_rule_with_parameters_is_used_by_any_instance():
    text = '%values n sg pl\nS -> N{n}\nN{n} -> "sheep" "s"?\n%accept "sheep"'
    assert pcfgc.run_examples(pcfgc.loads(text)).unused == []


def test_an_imported_file_keeps_its_own_start(tmp_path):
    (tmp_path / "n.pcfg").write_text('%start N\nN -> "1"\n%accept "1"')
    (tmp_path / "g.pcfg").write_text('%import "n.pcfg"\nS -> N N\n%accept "1 1"')
    assert pcfgc.run_examples(pcfgc.load(tmp_path / "g.pcfg")).passed == 2


@pytest.mark.parametrize("name", ["g.pcfg", "g.pcfgc"])
@pytest.mark.parametrize("passes", ["", "greibach"])
def test_printed_and_stored_grammars_keep_their_examples(name, passes, tmp_path):
    grammar = pcfgc.loads(SUMS + '%reject "2"')
    pcfgc.save(pcfgc.compile(grammar, passes) if passes else grammar, tmp_path / name)
    report = pcfgc.run_examples(pcfgc.load(tmp_path / name))
    assert (report.passed, len(report.failures)) == (3 if passes and name == "g.pcfg" else 5, 1)


def test_the_command(run, tmp_path):
    (path := tmp_path / "g.pcfg").write_text(SUMS)
    assert run("test", path).exit_code == 0
    path.write_text(SUMS + '%accept "1" "(E 1)"')
    done = run("test", path, "--format", "jsonl")
    record = json.loads(done.stdout.splitlines()[0])
    assert done.exit_code == 1
    assert (record["line"], record["expected"], record["found"]) == (10, "(E 1)", "(E (Num 1))")


def test_an_unused_counted_repeat_is_listed_once_with_its_rule():
    grammar = pcfgc.loads('S -> "a" | "b"~2 | "c"~2..3\n%accept "a"')
    listed = [found.message.split()[3] for found in pcfgc.run_examples(grammar).unused]
    assert listed == ["S", "S"]


def test_the_hint_for_raw_text_is_one_line():
    grammar = pcfgc.loads('%tokenizer grammar\nS -> "a" "b"\n%accept "a"')
    assert pcfgc.run_examples(grammar).diagnostics[0].hint.endswith('expected "b"')


def test_a_start_symbol_needs_its_parameters():
    grammar = pcfgc.loads('%values n sg\nS -> N{n}\nN{sg} -> "a"\n%accept N "a"')
    assert pcfgc.run_examples(grammar).diagnostics[0].message.endswith("as in N{sg}")
