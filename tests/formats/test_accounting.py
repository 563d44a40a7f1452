"""No reader drops text in silence: a token put anywhere shows in the result, or draws a message."""

import logging
import random
import re

import pytest

import pcfgc
from pcfgc.treebank import read_trees
from pcfgc.treebank.nodes import flatten
from tests.formats.samples import EVERY_KIND, load_files

# No comments here, nor rules of weight 0: a token in one is rightly dropped.
_COMMENT = re.compile(r"^.* 0\.0\n|^# .*\n|  # why|//.*|/\*.*\*/|#JSGF.*\n.*\n", re.MULTILINE)
GRAMMARS = {
    name: (format, _COMMENT.sub("", text), words)
    for name, (format, text, words) in EVERY_KIND.items()
}
TREES = [
    "1\t( (S (NP (N owls)) (V fly) (. .)) )\n<s> (S (N a) (V b)) </s>\n",
    "(S (N (owls)) (V (fly)) (P (up)))",
    "(S (P () (N a) (P )))\n(S (E :-) ($( -))",
]


def with_token(text, token, draw, count):
    places = [found.start() for found in re.finditer(r"\s|$", text)]
    for at in draw.sample(places, min(count, len(places))):
        yield f"{text[:at]} {token} {text[at:]}"


def everything_in(grammar):
    """Without spaces, since a reader may cut a token into several."""
    names = [symbol.name for symbol in grammar.symbols]
    names += [mark.name or "" for mark in grammar.written.marks.values()]
    return "".join(names), grammar.weights.round(9).tolist(), len(grammar.written.notes)


@pytest.mark.parametrize("name", GRAMMARS)
def test_grammars(name, tmp_path):
    format, text, words = GRAMMARS[name]
    draw, before = random.Random(0), everything_in(load_files(tmp_path, text, words, format=format))
    for token in ("zq", "0.123", "¤"):
        changes = [(changed, words) for changed in with_token(text, token, draw, 12)]
        changes += [(text, changed) for changed in with_token(words or "", token, draw, 5) if words]
        for changed in changes:
            try:
                after = everything_in(
                    load_files(tmp_path, *changed, format=draw.choice([format, None]))
                )
            except pcfgc.PcfgcError:
                continue
            is_weight = token == "0.123" and after[1] != before[1]
            assert set(token) <= set(after[0]) or is_weight or after[2] > before[2], changed


@pytest.mark.parametrize("text", TREES)
def test_trees(text, caplog):
    caplog.set_level(logging.WARNING, "pcfgc")
    for changed in with_token(text, "zq", random.Random(0), 100):
        caplog.clear()
        try:
            nodes = flatten(read_trees(changed), logs=True)
        except pcfgc.PcfgcError:
            continue
        is_sgml = re.search("> zq  *$", changed, re.MULTILINE)
        assert "zq" in nodes.words + nodes.labels or caplog.records or is_sgml, changed
