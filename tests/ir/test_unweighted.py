import re

import pytest

import pcfgc

PLAIN = 'S -> S S S | "(" S ")" | "x"* | ε\n'
WRONG = 'S -> S S S [7] | "(" S ")" | "x"*:0.9 | ε [3]\n'
A_WEIGHT = re.compile(r'logprob(?!": null)|(?<!V)\d\.\d|\[1\]|mass|entropy|%scale|warning')


@pytest.mark.parametrize(
    "command",
    [
        "check --strict",
        "compile",
        "compile --passes normalize,greibach --show-passes",
        "compile --to nltk",
        "compile --to json",
        "parse x --chart --count -k 2",
        "parse x --format jsonl",
        "compile --to jsgf",
        "parse x --chart --format latex",
        "explain S",
        "stats",
        "correct (",
        "correct ( --format jsonl",
        "sample --format jsonl --max-length 3",
    ],
)
@pytest.mark.parametrize(
    ("text", "flags"), [(WRONG, ["--unweighted"]), ("%weights none\n" + WRONG, [])]
)
def test_no_weight_is_shown_or_complained_of(command, text, flags, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "g.pcfg").write_text(text, encoding="utf-8")
    name, *arguments = command.split()
    done = run(name, "g.pcfg", *arguments, *flags)
    assert done.exit_code == 0 or name == "correct", done.output
    assert done.stdout
    assert not A_WEIGHT.search(re.sub(r"[\d.,]+ ms", "", done.output)), done.output


@pytest.mark.parametrize("command", ["parse x --inside", "parse x --decode mbr", "surprisal x"])
def test_questions_about_weights_are_refused(command, run):
    name, *arguments = command.split()
    done = run(name, "telescope", *arguments, "--unweighted")
    assert (done.exit_code, "needs weights" in done.stderr) == (2, True)


def test_a_grammar_that_states_no_weight_is_checked_as_a_cfg():
    assert pcfgc.check(pcfgc.loads(PLAIN)) == []
    assert pcfgc.check(pcfgc.loads(PLAIN.replace("ε", "ε [.25]")))[0].code == "cycle"


@pytest.mark.parametrize("name", ["g.pcfg", "g.pcfgc", "g.json"])
def test_it_stays_plain_when_saved(name, tmp_path):
    pcfgc.save(pcfgc.compile(pcfgc.loads(WRONG, unweighted=True)), tmp_path / name)
    again = pcfgc.load(tmp_path / name)
    assert not again.is_weighted
    assert not pcfgc.compare(pcfgc.loads(PLAIN), again, 8)


def test_training_gives_it_weights():
    trained = pcfgc.train(pcfgc.loads('%weights none\nS -> "a" | "b"'), ["a", "a", "a", "b"], 1)
    assert 'S -> "a" [0.75]' in str(trained)
