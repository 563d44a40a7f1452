import math

import attrs
import pytest

import pcfgc
from pcfgc.render import CykChart
from pcfgc.render.chart import MOST_TOKENS
from pcfgc.testing import Oracle, random_grammar, random_sentences


def chart_of(grammar, sentence, backend="auto", **options):
    return CykChart(pcfgc.Parser(grammar, backend).parse(sentence), **options)


@pytest.mark.parametrize("seed", range(40))
def test_every_cell_has_each_symbols_best_score_and_the_way_to_it(seed):
    grammar = random_grammar(seed)
    useful = {name: s for name, s in grammar.names().items() if grammar.analysis.useful[s]}
    for tokens in random_sentences(grammar, seed, count=1, longest=3):
        chart = chart_of(grammar, tokens, symbols=True)
        expected = {
            (name, start, end): score
            for name, symbol in useful.items()
            for end in range(len(tokens) + 1)
            for start in range(end)
            for score in Oracle(attrs.evolve(grammar, start=symbol), tokens[start:end]).k_best(1)
        }
        entries = [(entry, span) for span, cell in chart.cells.items() for entry in cell]
        found = {(e.label, *span): e.logprob for e, span in entries if not e.is_hidden}
        assert found == pytest.approx(expected)
        for entry, _ in entries:
            (step,), _ = chart.steps(entry.item, 1)
            assert step.logprob == pytest.approx(entry.logprob)


def test_drawing_without_a_parse():
    assert str(chart_of(pcfgc.load("telescope"), "the dog barks", "earley")).splitlines() == [
        "  the       dog       barks",
        "┌─────────┬─────────┬───────┐",
        "│ [0,1]   │ [0,2]   │ [0,3] │",
        "│ Det 0.7 │ NP 0.07 │       │",
        "└─────────┼─────────┼───────┤",
        "          │ [1,2]   │ [1,3] │",
        "          │ N 0.2   │       │",
        "          └─────────┼───────┤",
        "                    │ [2,3] │",
        "                    └───────┘",
    ]


def test_a_wide_chart_goes_on_below():
    picture = chart_of(pcfgc.load("telescope"), "I saw the man with the telescope").draw(40)
    assert max(map(len, picture.splitlines())) <= 40
    assert picture.count("[") == 7 * 8 / 2
    assert "VP* 0.0784" in picture and "NP 0.00176" in picture


def test_cycles_are_told_in_the_grammars_own_rules():
    chart = chart_of(pcfgc.load("cycles"), "well yes")
    reply, echo = chart.cells[0, 2]
    assert (reply.label, echo.label) == ("Reply", "Echo")
    (step,), _ = chart.steps(echo.item, 5)
    assert step.rule_weight == pytest.approx(math.log(0.5))
    assert step.children == [(reply.item, pytest.approx(math.log(0.8 * 0.3 * 0.6)))]


def test_labels_are_shared_and_phrases_span_tokens():
    grammar = pcfgc.loads('S -> A "c" [0.9] | B "c"\nA -> "a b"\nB -> "a b"\n%label X A B')
    assert [entry[:3] for entry in chart_of(grammar, "a b c").cells[0, 2]] == [("X", 0.0, True)]
    cell = chart_of(grammar, "a b c", symbols=True).cells[0, 2]
    assert [(entry.label, entry.in_best) for entry in cell] == [("A", True), ("B", False)]


def test_a_large_grammar_gets_a_shorter_chart():
    names = [f"A{number}" for number in range(3000)]
    grammar = pcfgc.loads(f"S -> {' | '.join(names)}\n" + "".join(f'{n} -> "a"\n' for n in names))
    assert "+2993 more" in str(chart_of(grammar, "a"))
    with pytest.raises(pcfgc.LimitError, match="cells times symbols"):
        chart_of(grammar, "a " * MOST_TOKENS)


def test_a_long_sentence_keeps_its_tree(run):
    done = run("parse", "brackets", "()" * MOST_TOKENS, "--chart")
    assert done.exit_code == 1
    assert f"at most {MOST_TOKENS} tokens" in done.stdout and "#1" in done.stdout


@pytest.mark.parametrize("seed", range(15))
def test_a_chart_of_inside_weights(seed):
    grammar = random_grammar(seed)
    for tokens in random_sentences(grammar, seed, count=1, longest=3):
        chart = chart_of(grammar, tokens, symbols=True, inside=True)
        for (start, end), cell in chart.cells.items():
            for entry in cell:
                if not entry.is_hidden:
                    oracle = Oracle(
                        attrs.evolve(grammar, start=entry.item.symbol), tokens[start:end]
                    )
                    assert entry.logprob == pytest.approx(oracle.inside)
                steps, _ = chart.steps(entry.item, 1000)
                total = sum(math.exp(step.logprob) for step in steps)
                assert total == pytest.approx(math.exp(entry.logprob))


def test_symbols_of_one_label_add_up_inside():
    grammar = pcfgc.loads('S -> A | B\nA -> "x" [.2] | "y"\nB -> "x" [.3] | "y"\n%label L A B')
    cell = chart_of(grammar, "x", inside=True).cells[0, 1]
    assert {e.label: math.exp(e.logprob) for e in cell} == pytest.approx({"S": 0.25, "L": 0.5})
