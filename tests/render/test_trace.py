import itertools

import pytest

import pcfgc
from pcfgc.render import earley_trace, trace
from pcfgc.testing import Oracle, random_grammar, random_sentences


def trace_of(text, sentence):
    return earley_trace(pcfgc.Parser(pcfgc.loads(text)).parse(sentence))


def test_as_textbooks_print_it():
    grammar = 'S -> N VP\nVP -> V | V "up"\nN -> "we" | "they"\nV -> "woke"'
    assert str(trace_of(grammar, "we woke up")).splitlines() == [
        "Chart[0]  • we woke up",
        "  S0   γ → • S        [0,0]  Start",
        "  S1   S → • N VP     [0,0]  Predictor",
        "Chart[1]  we • woke up",
        '  S2   N → "we" •     [0,1]  Scanner',
        "  S3   S → N • VP     [0,1]  Completer (S1, S2)",
        "  S4   VP → • V       [1,1]  Predictor",
        '  S5   VP → • V "up"  [1,1]  Predictor',
        "Chart[2]  we woke • up",
        '  S6   V → "woke" •   [1,2]  Scanner',
        "  S7   VP → V •       [1,2]  Completer (S4, S6)",
        '  S8   VP → V • "up"  [1,2]  Completer (S5, S6)',
        "  S9   S → N VP •     [0,2]  Completer (S3, S7)",
        "  S10  γ → S •        [0,2]  Completer (S0, S9)",
        "Chart[3]  we woke up •",
        '  S11  VP → V "up" •  [1,3]  Scanner',
        "  S12  S → N VP •     [0,3]  Completer (S3, S11)",
        "  S13  γ → S •        [0,3]  Completer (S0, S12)",
    ]


def earleys_closure(grammar, tokens):
    """Earley's three inference rules, applied until nothing is new."""
    name = [f'"{s.name}"' if s.kind else s.name for s in grammar.symbols]
    rules = [(name[rule.lhs], tuple(name[s] for s in rule.rhs)) for rule in grammar.rules]
    states, size = {("γ", (), (name[grammar.start],), 0, 0)}, 0
    while size < (size := len(states)):
        done = {(lhs, start, end) for lhs, _, rest, start, end in states if not rest}
        done |= {(f'"{token}"', place, place + 1) for place, token in enumerate(tokens)}
        for lhs, seen, rest, start, end in [state for state in states if state[2]]:
            states |= {(left, (), right, end, end) for left, right in rules if left == rest[0]}
            for stop in range(end, len(tokens) + 1):
                if (rest[0], end, stop) in done:
                    states.add((lhs, (*seen, rest[0]), rest[1:], start, stop))
    return {
        (" ".join([lhs, "→", *seen, "•", *rest]), start, end)
        for lhs, seen, rest, start, end in states
        if seen or len(rest) != 1 or not rest[0].startswith('"')
    }


@pytest.mark.parametrize("seed", range(40))
def test_the_states_are_earleys(seed):
    grammar = random_grammar(seed)
    parser = pcfgc.Parser(grammar)
    for tokens in random_sentences(grammar, seed, count=2, longest=4):
        states = list(itertools.chain(*earley_trace(parser.parse(tokens)).sets))
        assert sorted(state[:3] for state in states) == sorted(earleys_closure(grammar, tokens))
        accepts = ("γ → S •", 0, len(tokens)) in [state[:3] for state in states]
        assert accepts == bool(Oracle(grammar, tokens).k_best(1))
        for number, state in enumerate(states):
            if state.operation == "Completer":
                waiting, complete = (states[source] for source in state.sources)
                assert max(state.sources) < number and waiting.end == complete.start
                assert (waiting.start, complete.end) == (state.start, state.end)


def test_patterns_and_phrases_are_scanned():
    found = trace_of('S -> P N\nP -> "in front of"\nN -> re"[0-9]+"', "in front of 10")
    assert found.sets[1] == found.sets[2] == []
    assert found.sets[3][0][:4] == ('P → "in front of" •', 0, 3, "Scanner")
    assert found.sets[4][0].reason == 'Scanner "10"'


@pytest.mark.parametrize("length", [trace.MOST_TOKENS, trace.MOST_TOKENS + 1])
def test_limits(length):
    with pytest.raises(
        pcfgc.LimitError, match="states" if length == trace.MOST_TOKENS else "tokens"
    ):
        trace_of('S -> S S | "x"', "x " * length)
