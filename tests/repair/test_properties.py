"""On random grammars with empty rules and unit cycles, against brute force."""

import math
import random

import pytest

import pcfgc
from pcfgc.repair import Corrector, partial_parse
from tests.repair.brute_force import align, apply, change, kin_pairs, languages, respelled

LONGEST = 6
WORDS = [("a", "b", "c"), ("cat", "act", "carts"), ("in", "up to", "up in to")]
SETTINGS = [
    ("cyk", ""),
    ("earley", ""),
    ("pruned-cyk", ""),
    ("cyk", "terminals,binarize(direction=right),epsilon,unit,trim"),
    ("earley", "normalize"),
]


def setting(seed):
    words = WORDS[seed % len(WORDS)]
    grammar, rng = respelled(seed, words), random.Random(seed)
    tokens = [*" ".join(words).split(), "cta"]
    sentences = [tuple(rng.choices(tokens, k=length)) for length in (0, 1, 2, 3, 3, 4)]
    return grammar, pcfgc.Parser(grammar, *SETTINGS[seed % len(SETTINGS)]), sentences


@pytest.mark.parametrize("seed", range(60))
def test_the_repair_has_the_fewest_edits_and_then_the_best_score(seed):
    grammar, parser, sentences = setting(seed)
    language, corrector = languages(grammar, LONGEST)[grammar.start], Corrector(parser)
    kin = kin_pairs(grammar)
    for typed in sentences:
        found = corrector.correct(" ".join(typed))
        assert apply(found.edits, typed) == found.repaired_tokens == found.repaired.split()
        assert parser.parse(found.repaired).best.logprob == found.logprob
        ranks = [
            (edits, 3 * changed - weight)
            for meant, weight in language.items()
            for edits, changed in [align(typed, meant, kin)]
        ]
        edits, loss = min(ranks, default=(math.inf, 0))
        unlisted = LONGEST + 1 - len(typed)  # the least that a longer sentence would take
        assert min(edits, unlisted) <= found.distance <= edits
        if edits < unlisted:
            changed = sum(change(edit.old or "", edit.new or "", kin) for edit in found.edits)
            assert 3 * changed - found.logprob == pytest.approx(loss, abs=1e-7)


@pytest.mark.parametrize("seed", range(45))
def test_the_partial_parse_has_the_fewest_pieces_and_then_the_best_weight(seed):
    grammar, parser, sentences = setting(seed)
    known, pieces = languages(grammar, 4), {}
    for symbol in grammar.names().values():
        for row, weight in known[symbol].items() if grammar.analysis.useful[symbol] else ():
            pieces[row] = max(pieces.get(row, -math.inf), weight)

    def best(row):
        ways = [
            (count + 1, loss - pieces.get(row[:end], 0.0))
            for end in range(1, len(row) + 1)
            if row[:end] in pieces or end == 1
            for count, loss in [best(row[end:])]
        ]
        return min(ways, default=(0, 0.0))

    for typed in sentences[1:]:
        found = partial_parse(parser.parse(typed))
        assert " ".join(found.tree.leaves()) == " ".join(typed)
        if typed in known[grammar.start]:
            assert found.logprob == pytest.approx(known[grammar.start][typed])
            continue
        count, loss = best(typed)
        assert (len(found.tree.children), -found.logprob) == (count, pytest.approx(loss))
        weights = (
            known[grammar.names()[piece.symbol]][tuple(" ".join(piece.leaves()).split())]
            for piece in found.tree.children
            if not isinstance(piece, str)
        )
        assert sum(weights) == pytest.approx(found.logprob)
