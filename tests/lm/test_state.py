import math
import random
from concurrent.futures import ThreadPoolExecutor
from functools import reduce

import pytest
from pytest import approx

import pcfgc
from pcfgc.lm import END, LanguageModel, Placeholder, State
from pcfgc.lm.prefix.workspace import Workspace
from pcfgc.testing import random_grammar, random_sentences
from tests.lm.oracle import weight

# Two readings whose weights part fast, so that long prefixes need logarithms.
GARDEN_PATH = """
    S -> A "x" [.5] | B "y" [.5]
    A -> "a" A [.6] | "b" A [.3] | "a" [.1]
    B -> B "a" [1e-6] | B "b" [.5] | "a"
"""


def after(state, tokens):
    return reduce(State.feed, tokens, state)


@pytest.mark.parametrize("seed", range(100, 120))
def test_distributions_match_the_oracle(seed):
    grammar = random_grammar(seed)
    tokens = random_sentences(grammar, seed)[-1]
    state, prefix = after(LanguageModel(grammar).start(), tokens), weight(grammar, tokens, True)
    assert math.exp(state.prefix) == approx(prefix, rel=1e-9)
    following = state.next_tokens()
    assert sum(following.values()) == approx(float(prefix > 0))
    for word in "abc":
        assert following[word] * prefix == approx(weight(grammar, [*tokens, word], True), rel=1e-9)
        assert state.feed(word).surprisal == approx(-following.logprob(word) / math.log(2))
    assert following[END] * prefix == approx(weight(grammar, tokens), rel=1e-9)


def wander(model, states, seed, steps):
    """Mostly goes on from the last state, and now and then from any other."""
    rng, state = random.Random(seed), states[0]
    for _ in range(steps):
        if rng.random() < 0.02:
            state = rng.choice(states)
            assert sum(state.next_tokens().values()) == approx(1)
            assert not state.feed("?").possible
            expected = model.score([*state.tokens, "y"]).inside
            assert state.feed("y").inside == approx(expected, abs=1e-9)
        states.append(state := state.feed(rng.choice("ab") if state.tokens else "a"))


def test_branching_from_any_state():
    model = LanguageModel(pcfgc.loads(GARDEN_PATH))
    wander(model, states := [model.start()], 0, 2000)
    assert max(len(state.tokens) for state in states) > 150


def test_threads_share_states():
    model = LanguageModel(pcfgc.loads(GARDEN_PATH))
    states = [model.start()]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda seed: wander(model, states, seed, 400), range(4)))
    for state in states[1::40]:
        assert state.prefix == approx(model.score(state.tokens).prefix[-1], abs=1e-9)


def test_two_long_branches_do_not_copy_each_other_out(monkeypatch):
    start = LanguageModel(pcfgc.loads('S -> "a" S | "b" S | ε')).start()
    branches, loads, load = [after(start, "a" * 200), after(start, "b" * 200)], [], Workspace.load
    monkeypatch.setattr(Workspace, "load", lambda *given: loads.append(load(*given)))
    for _ in range(50):
        branches = [state.feed("a") for state in branches]
    assert len(loads) <= 200
    assert [state.inside for state in branches] == approx([251 * math.log(1 / 3)] * 2)


def test_a_distribution_is_a_mapping_with_the_likeliest_first():
    state = LanguageModel(pcfgc.loads('S -> "a" [.1] | re"[0-9]" "b" [.6] | ε [.3]')).start()
    following, digit = state.next_tokens(), Placeholder('re"[0-9]"')
    assert list(following) == [digit, END, "a"]
    assert following.most_likely(1) == [(digit, approx(0.6))]
    assert ("b" in following, following["b"], len(following)) == (False, 0, 3)
    assert state.feed(digit).prefix == state.feed("7").prefix == approx(math.log(0.6))
    with pytest.raises(pcfgc.PcfgcError, match="END cannot be fed"):
        state.feed(END)


def test_an_impossible_prefix_stays_so():
    state = after(LanguageModel(pcfgc.loads('S -> "a" "b"')).start(), "bab")
    assert (state.tokens, state.possible, state.inside) == (["b", "a", "b"], False, -math.inf)
    assert dict(state.next_tokens()) == {}


def test_a_long_chain_of_states_is_freed_without_recursion():
    state = after(LanguageModel(pcfgc.loads('S -> "a"')).start(), "b" * 20_000)
    assert len(state.tokens) == 20_000
