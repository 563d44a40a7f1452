"""The small grammars of cases.jsonl, whose answers were worked out apart from pcfgc."""

import json
import math
from pathlib import Path

import pytest
from pcfgc_example import TextbookCyk

import pcfgc

LINES = Path(__file__).with_name("cases.jsonl").read_text(encoding="utf-8").splitlines()
CASES = [case for case in map(json.loads, LINES) if "sentence" in case]
each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])


@each_case
@pytest.mark.parametrize("backend", ["auto", "cyk", "earley", "pruned-cyk", TextbookCyk])
def test_answers(case, backend):
    result = pcfgc.Parser(pcfgc.loads(case["grammar"]), backend).parse(case["sentence"].split())
    assert result.count == (math.inf if case["count"] == "inf" else case["count"])
    if "best" not in case:
        assert (result.best, result.inside, result.k_best(3)) == (None, -math.inf, [])
        assert result.error
        return
    assert result.best.logprob == pytest.approx(case["best"], abs=1e-9)
    assert result.inside == pytest.approx(case["inside"], abs=1e-9)
    assert str(result.best.tree) == case.get("tree", str(result.best.tree))
    if "k_best" in case:
        assert [parse.logprob for parse in result.k_best(3)] == pytest.approx(case["k_best"])


@each_case
def test_printed_cnf_gives_the_same_sentence_weight(case):
    cnf = pcfgc.loads(str(pcfgc.compile(pcfgc.loads(case["grammar"]))))
    assert cnf.properties.cnf
    inside = pcfgc.Parser(cnf).parse(case["sentence"].split()).inside
    assert inside == pytest.approx(case.get("inside", -math.inf), abs=1e-9)
