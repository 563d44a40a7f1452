import csv
import io
import json
import math
import pickle

import pytest
from pytest import approx

import pcfgc
from pcfgc.cli.commands.surprisal import SurprisalJob
from pcfgc.cli.run.corpus import Line
from pcfgc.lm import LanguageModel


@pytest.fixture
def grammar(tmp_path):
    (path := tmp_path / "g.pcfg").write_text('S -> "a" re".+" [.25] | "b" [.5] | ε [.25]')
    return path


def test_jsonl(run, grammar):
    done = run("surprisal", grammar, "--format", "jsonl", input="a x\n\nb b a\n")
    quarter, half = approx(math.log(0.25)), approx(math.log(0.5))
    records = list(map(json.loads, done.stdout.splitlines()))
    terminals = [[['"a"'], ['re".+"']], [], [['"b"'], [], []]]
    assert [record.pop("terminals") for record in records] == terminals
    assert records == [
        {"tokens": ["a", "x"], "prefix": [quarter] * 2, "surprisal": [2, 0], "inside": quarter},
        {"tokens": [], "prefix": [], "surprisal": [], "inside": quarter},
        {
            "tokens": ["b", "b", "a"],
            "prefix": [half, None, None],
            "surprisal": [1, None, None],
            "inside": None,
        },
    ]
    assert done.exit_code == 1
    assert 'line 3: no parse: unexpected "b" at token 2' in done.stderr


def test_tsv_keeps_awkward_tokens(run, grammar):
    tokens = ['"', "it's", "#1", '"a"b', "\\"]
    done = run("surprisal", grammar, "--format", "tsv", *(f"a {token}" for token in tokens))
    rows = list(csv.DictReader(io.StringIO(done.stdout), delimiter="\t"))
    assert [row["token"] for row in rows if row["position"] == "2"] == tokens
    assert [row["sentence"] for row in rows] == list("1122334455")
    assert done.exit_code == 0


def test_tsv_with_the_end(run, grammar):
    done = run("surprisal", grammar, "--format", "tsv", "--end", "a")
    assert done.stdout.splitlines()[1:] == [
        f"1\t1\ta\t{math.log(0.25)}\t2.0\t" + '"""a"""',
        "1\t2\t</s>\tNA\tNA\tNA",
    ]


def test_text_cannot_steer_a_terminal(run, grammar):
    done = run("surprisal", grammar, "a \x1b[2J")
    assert done.stdout.splitlines()[2].split() == ["\\x1b[2J", "-1.3863", "0.0000", 're".+"']


def test_a_line_past_a_limit_keeps_its_record(run, grammar, monkeypatch):
    monkeypatch.setattr(pcfgc.limits, "TOKENS", 2)
    done = run("surprisal", grammar, "--format", "jsonl", "-j", "2", "a a a", "b")
    first, second = map(json.loads, done.stdout.splitlines())
    assert (first["prefix"], second["surprisal"]) == ([None] * 3, [1])
    assert "limit" in done.stderr


def test_infinite_weights(run, grammar):
    grammar.write_text('%weights raw\nS -> List\nList -> List "x" [2] | "x"')
    done = run("surprisal", grammar, "x")
    assert (done.exit_code, done.stdout) == (2, "")
    assert "trees of List is infinite" in done.stderr


def test_the_job_can_be_sent_to_a_worker(grammar):
    job = SurprisalJob(LanguageModel(pcfgc.load(grammar)), "tsv", False)
    assert pickle.loads(pickle.dumps(job))(Line(1, "a b")) == job(Line(1, "a b"))
