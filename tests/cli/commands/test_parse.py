import json
import math
import pickle
from itertools import islice

import pytest

import pcfgc
from pcfgc.cli.commands.parse import ParseJob
from pcfgc.cli.run.corpus import Line
from pcfgc.render import Query, record, render
from pcfgc.render.documents import choose_format
from pcfgc.render.output_formats import Brackets

SENTENCE = "I saw the man with the telescope"
WORDS = 0.3 * 0.8 * 0.7 * 0.4 * 0.6 * 0.7 * 0.3 * 0.7 * 0.5 * 0.5
ON_VERB = (
    "(S (NP I) (VP (VP (V saw) (NP (Det the) (N man))) (PP (P with) (NP (Det the) (N telescope)))))"
)
SHORT = "(S (NP I) (VP (V saw) (NP I)))"


@pytest.fixture
def grammar(tmp_path):
    def save(text):
        (path := tmp_path / "g.pcfg").write_text(text, encoding="utf-8")
        return path

    return save


@pytest.fixture
def records(run):
    def parse(*arguments, status=0, input=None):
        done = run("parse", *arguments, "--format", "jsonl", input=input)
        assert done.exit_code == status, done.output
        return [json.loads(line) for line in done.stdout.splitlines()]

    return parse


def test_record(records):
    (found,) = records("telescope", SENTENCE, "-k", 5, "--inside", "--count")
    assert list(found) == ["tokens", "parses", "inside", "count", "exact", "error"]
    assert found["parses"][0] == {"tree": ON_VERB, "logprob": pytest.approx(math.log(WORDS * 0.3))}
    assert found["parses"][1]["logprob"] == pytest.approx(math.log(WORDS * 0.2))
    assert found["inside"] == pytest.approx(math.log(WORDS * 0.5))
    assert (found["count"], found["exact"], found["error"]) == (2, True, None)
    result = pcfgc.Parser(pcfgc.load("telescope")).parse(SENTENCE)
    assert record(result, k=5, inside=True, count=True) == found


def test_records_without_a_parse(records):
    unknown, empty, good = records(
        "telescope", "--inside", "--count", input="I sw\n\nI saw I\n", status=1
    )
    assert '"sw"' in unknown["error"] and '"saw"' in unknown["error"]
    for found in (unknown, empty):
        assert (found["parses"], found["inside"], found["count"]) == ([], None, 0)
    assert (empty["tokens"], good["count"]) == ([], 1)


def test_only_what_is_asked_for(records):
    (found,) = records("telescope", SENTENCE, "--backend", "pruned-cyk")
    assert list(found) == ["tokens", "parses", "exact", "error"]
    assert (len(found["parses"]), found["exact"]) == (1, False)


def test_a_sentence_past_a_limit_does_not_stop_the_batch(records, grammar):
    options = ["--backend", "cyk", "--memory-limit", 1, "--inside", "--count"]
    long, short = records(grammar('S -> S S | "x"'), "x " * 3000, "x x x", *options, status=1)
    assert (long["parses"], long["inside"], long["count"]) == ([], None, None)
    assert "limit" in long["error"]
    assert short["count"] == 2


def test_an_unreadable_line_has_a_record(records):
    bad, good = records("telescope", "--encoding", "utf-8", input=b"\xff\nI saw I\n", status=1)
    assert (bad["parses"], good["error"]) == ([], None)
    assert "utf-8" in bad["error"]


def test_all_gives_a_catalan_number_of_trees(records, grammar):
    (found,) = records(grammar('S -> S S | "x"'), "x " * 7, "--all")
    assert len({parse["tree"] for parse in found["parses"]}) == len(found["parses"]) == 132


def test_all_is_lazy():
    parser = pcfgc.Parser(pcfgc.loads('S -> S S | "x"'))
    query = Query(k=None)
    job = ParseJob(parser, query, Brackets(), 100)
    assert len(set(islice(job(Line(1, "x " * 30)).output, 5))) == 5


def test_all_asks_for_k_where_trees_are_endless(records):
    (found,) = records("cycles", "yes", "--all", "--count", status=1)
    assert (found["parses"], found["count"]) == ([], "inf")
    assert "-k" in found["error"]
    assert len(records("cycles", "yes", "--all", "-k", 7)[0]["parses"]) == 7


def test_brackets_keep_files_aligned(run):
    done = run("parse", "telescope", "I saw I", "saw", "I saw I", "--format", "brackets", "--count")
    assert (done.exit_code, done.stdout) == (1, f"{SHORT}\n\n{SHORT}\n")
    assert "line 1: 1 tree\n" in done.stderr and "line 2: no parse" in done.stderr
    done = run("parse", "telescope", "I saw I", "saw", "-k", 2, "--format", "brackets")
    assert done.stdout == f"{SHORT}\n\n\n"


def test_mbr(records, run):
    (found,) = records("telescope", "I saw I", "--decode", "mbr")
    assert found["parses"] == [{"tree": SHORT, "logprob": None}]
    assert records("telescope", "saw", "--decode", "mbr", status=1)[0]["parses"] == []
    assert run("parse", "telescope", "I", "--decode", "mbr", "-k", 2).exit_code == 2


def test_tagged(records):
    (found,) = records("telescope", "Ann/NP met/V Bo/NP", "--tagged")
    assert found["parses"][0]["tree"] == "(S (NP Ann) (VP (V met) (NP Bo)))"


def test_partial_still_fails(records):
    (found,) = records("telescope", "the dog the man", "--partial", status=1)
    assert found["parses"][0]["tree"].endswith("(NP (Det the) (N dog)) (NP (Det the) (N man)))")
    assert found["error"].startswith("no parse")


def test_symbols(records, grammar):
    path = grammar('S -> Subject\nSubject -> "x"\n%label NP Subject')
    assert records(path, "x")[0]["parses"][0]["tree"] == "(S (NP x))"
    assert records(path, "x", "--symbols")[0]["parses"][0]["tree"] == "(S (Subject x))"


def test_verbose_names_the_backend(run):
    done = run("parse", "telescope", "I saw I", "-v", "--backend", "earley")
    assert "line 1: backend earley" in done.stderr


def test_a_chart_has_no_place_in_a_record(run):
    done = run("parse", "telescope", "I", "--chart", "--format", "jsonl")
    assert (done.exit_code, done.stdout) == (2, "")


@pytest.mark.parametrize("format", pcfgc.Plugins().output_formats.classes)
def test_threads_processes_and_the_api_write_the_same(run, format):
    sentences, parser = [SENTENCE, "I saw", "I saw I"], pcfgc.Parser(pcfgc.load("telescope"))
    expected = render(parser.parse_many(sentences), format, k=2, width=70)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COLUMNS", "70")
        done = run("parse", "telescope", *sentences, "-k", 2, "-j", 2, "--format", format)
    assert done.stdout == expected
    query = Query(k=2)
    job, line = (
        ParseJob(parser, query, choose_format(format, pcfgc.Plugins()), 100),
        Line(1, SENTENCE),
    )
    assert pickle.loads(pickle.dumps(job))(line) == job(line)


@pytest.mark.parametrize("format", pcfgc.Plugins().output_formats.classes)
def test_output_grows_linearly_with_a_deep_tree(format):
    parser = pcfgc.Parser(pcfgc.loads('S -> "a" S | "a"'), "earley")
    short, long = (len(render(parser.parse("a " * size), format)) for size in (3_000, 9_000))
    assert 9_000 * len("(S a") < long < 3.3 * short


@pytest.mark.parametrize("backend", ["cyk", "earley"])
def test_posteriors_and_expected_counts(run, backend):
    sentence, asked = "I saw the man with the telescope", ["--posteriors", "--expected-counts"]
    done = run(
        "parse", "telescope", sentence, "I saw", *asked, "--backend", backend, "--format", "jsonl"
    )
    parsed, failed = map(json.loads, done.stdout.splitlines())
    # The two trees differ in one rule, of weight 0.2 or 0.3.
    span = {"label": "NP", "start": 2, "end": 7, "probability": pytest.approx(0.4)}
    assert span in parsed["posteriors"]
    assert parsed["expected_counts"]["VP -> VP PP"] == pytest.approx(0.6)
    assert 'N -> "dog"' not in parsed["expected_counts"]
    assert (failed["posteriors"], failed["expected_counts"]) == (None, None)
    lines = run("parse", "telescope", sentence, *asked, "--backend", backend).stdout.splitlines()
    assert {"posterior 0.4  NP [2,7]", "expected 2  NP -> Det N"} <= set(lines)


def test_an_expected_count_without_a_finite_mean(run, tmp_path):
    (tmp_path / "g.pcfg").write_text('S -> E "x"\nE -> E E | ""')
    done = run("parse", tmp_path / "g.pcfg", "x", "--expected-counts", "--format", "jsonl")
    assert json.loads(done.stdout)["expected_counts"]["E -> E E"] == "inf"
