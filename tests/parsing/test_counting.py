import math

import pytest

import pcfgc


def catalan(n):
    return math.comb(2 * n, n) // (n + 1)


@pytest.mark.parametrize("backend", ["cyk", "earley", "pruned-cyk"])
def test_a_large_count_needs_no_forest(backend):
    parser = pcfgc.Parser(pcfgc.loads('S -> S S | "a"'), backend, memory_limit=2**24)
    assert parser.parse(["a"] * 120).count == catalan(119)


def test_a_large_count_through_unit_and_empty_rules():
    """A word has 2 * 3 derivations, and a pair has 3 on top of its children's."""
    grammar = pcfgc.loads("""
        S -> S E S | W E
        W -> "a" | V
        V -> "a"
        E -> ε | F | F F
        F -> ε
    """)
    assert pcfgc.Parser(grammar, "cyk").parse(["a"] * 40).count == catalan(39) * 6**40 * 3**39


def test_only_a_cycle_that_is_used_makes_a_large_count_infinite():
    parser = pcfgc.Parser(pcfgc.loads('S -> S S | "a" | B\nB -> B | "b"'), "cyk")
    assert parser.parse(["a"] * 50).count == catalan(49)
    assert parser.parse(["a"] * 50 + ["b"]).count == math.inf


@pytest.mark.parametrize("backend", ["cyk", "earley"])
def test_a_count_past_the_limit_spoils_no_other(backend):
    squares = "".join(f"A{n} -> A{n + 1} A{n + 1}\n" for n in range(40))
    grammar = pcfgc.loads(f'S -> A0 "x" | A30 "y"\n{squares}A40 -> ε | B\nB -> ε')
    parser = pcfgc.Parser(grammar, backend)
    assert parser.parse("y").count == 2**1024
    with pytest.raises(pcfgc.LimitError, match="100,000 digits"):
        _ = parser.parse("x").count


def test_running_out_of_memory_in_a_count_keeps_the_tree(run, monkeypatch):
    def exhausted(*arguments):
        raise MemoryError

    monkeypatch.setattr("pcfgc.parsing.result.count_derivations", exhausted)
    done = run("parse", "telescope", "I saw I", "--count", "--format", "jsonl")
    assert "(S (NP I)" in done.stdout and '"error": "out of memory"' in done.stdout
