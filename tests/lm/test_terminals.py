"""Tokens that a pattern or a class reads."""

import json
import math

import pytest

import pcfgc

GRAMMAR = """
%unknown 0.5
S -> "a" "end" [0.2] | re"[a-z]" "end" [0.3] | "New York" [0.1] | N [0.4]
N -> "dogs"
"""


@pytest.mark.parametrize(
    ("token", "chance"), [("a", 0.5), ("b", 0.3), ("New York", 0.1), ("end", 0), ("zebras", None)]
)
def test_a_tokens_chance_is_what_feeding_it_implies(token, chance):
    text = GRAMMAR if chance is None else GRAMMAR.replace("%unknown 0.5", "")
    state = pcfgc.LanguageModel(pcfgc.loads(text)).start()
    following = state.next_tokens()
    assert following[token] == pytest.approx(math.exp(state.feed(token).prefix))
    assert following[token] == pytest.approx(chance) if chance is not None else following[token] > 0
    assert (token in following) == (chance != 0)
    assert sum(following.values()) == pytest.approx(1)


def test_each_row_says_what_read_the_token(run, tmp_path):
    (file := tmp_path / "g.pcfg").write_text('%tagger unknown\nS -> "a" <unk> | re"[a-z]" "b"')
    rows = run("surprisal", file, "a zebra", "a b", "--format", "jsonl").stdout.splitlines()
    both = ['"a"', 're"[a-z]"']
    assert [json.loads(row)["terminals"] for row in rows] == [[both, ["<unk>"]], [both, ['"b"']]]
    for style in ("text", "tsv"):
        head, _, second, *_ = run("surprisal", file, "a zebra", "--format", style).stdout.split(
            "\n"
        )
        assert (head.split()[-1], second.split()[-1]) == ("terminal", "<unk>")
