import itertools
import random

import pytest
import regex

from pcfgc.authoring.regions import Automaton


def random_pattern(rng, depth=0):
    if depth > 2 or rng.random() < 0.25:
        return rng.choice(["a", "b", "[ab]", "[^a]", ".", r"\d", r"[^\W\d]", "1"])
    one, other = random_pattern(rng, depth + 1), random_pattern(rng, depth + 1)
    repeat = rng.choice(["*", "+", "?", "{2}", "{0}", "{1,2}", "{2,}", "{,2}", "+?"])
    return rng.choice([one + other, f"(?:{one}|{other})", f"({one}){repeat}", f"({one}|)"])


@pytest.mark.parametrize("seed", range(30))
def test_every_way_to_match_has_a_token(seed):
    rng = random.Random(seed)
    patterns, words = [random_pattern(rng) for _ in range(3)], {"a", "ab"}

    def matched(token):
        return tuple(bool(regex.fullmatch(pattern, token)) for pattern in patterns)

    automaton = Automaton(dict.fromkeys((pattern, False) for pattern in patterns))
    tokens, is_all = automaton.tokens(words, False)
    assert is_all
    assert not automaton.opaque
    assert words.isdisjoint(tokens)
    assert len(set(map(matched, tokens))) == len(tokens)
    short = {"".join(s) for n in range(1, 5) for s in itertools.product("ab1é-", repeat=n)}
    assert set(map(matched, short - words)) <= {*map(matched, tokens), (False,) * 3}


@pytest.mark.parametrize("pattern", [r"(a)\1", "a(?=b)", r"\bx", "(?x)a b", "a{e<=1}"])
def test_what_is_not_regular_is_set_aside(pattern):
    assert Automaton([(pattern, False)]).opaque == [(pattern, False)]


@pytest.mark.parametrize(
    ("patterns", "is_opaque"), [(["a++b", "c"], False), (["a++b", "[ab]+"], True), (["a*+a"], True)]
)
def test_a_possessive_repeat_is_set_aside_only_where_it_may_matter(patterns, is_opaque):
    automaton = Automaton((pattern, False) for pattern in patterns)
    automaton.tokens((), False)
    assert automaton.opaque == [(patterns[0], False)] * is_opaque
