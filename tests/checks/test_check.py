import ast
import itertools
import math
import random
import re
from pathlib import Path

import numpy as np
import pytest

import pcfgc
from pcfgc.checks import check, check_file
from pcfgc.dsl import syntax_errors
from tests.dsl.reading import read

ROOT = Path(__file__).parents[2]


def found(text):
    return [(d.code, d.span.line) for d in check(read(text))]


def only(text, code):
    (diagnostic,) = [d for d in check(read(text)) if d.code == code]
    return f"{diagnostic.span}: {diagnostic.message}; {diagnostic.hint}"


@pytest.mark.parametrize(
    "text",
    [
        'S -> S S | "x"',
        'S -> S S S [1/3] | "x" [2/3]',
        'S -> "a" [0.333333] | "b" [0.333333] | "c" [0.333333]',
        'S -> "a"* ("b" | "c d")+ re"x"?',
        '%weights raw\nS -> S S [9] | "x" [9]',
        '%weights counts\nS -> "x" [9] | "y" [0]',
        '%values n a b\nS -> N{a}\nN{n} -> "x"',
    ],
)
def test_sound_grammars_draw_nothing(text):
    assert found(text) == []


@pytest.mark.parametrize(
    ("name", "hint"),
    [
        ("Nuon", "did you mean Noun?"),
        ("dog", 'did you mean to quote it, as the word "dog"?'),
        ("John", 'give it a rule; or did you mean to quote it, as the word "John"?'),
        ("nouns", 'did you mean Noun? Or did you mean to quote it, as the word "nouns"?'),
        ("epsilon", 'the empty string is written ε or ""'),
        ("V", "V has parameters, as in V{sg}"),
        ("V{pl}", "V has rules only for other values, such as V{sg}"),
    ],
)
def test_undefined_symbols(name, hint):
    text = (
        f'S -> Noun V{{sg}} | {name} | {name} {name}\nNoun -> "n"\nV{{sg}} -> "v"\n%values n sg pl'
    )
    assert found(text) == [("undefined-symbol", 1)]
    assert only(text, "undefined-symbol") == (
        f"g.pcfg:1:19: {name} has no rules, so it derives nothing; {hint}"
    )


def test_a_line_with_parameters_is_reported_once():
    text = '%values n a b c\nS -> X{n}\nX{n} -> "x" [.5] | Yy{n} [.4]'
    assert found(text) == [("weight-sum", 3), ("undefined-symbol", 3)]


def test_unreachable_symbols():
    text = 'A -> "a"\nTop -> A (B | "c")*\nB -> "b"\nC -> C "c" | "c"'
    assert found(text) == [("unreachable-symbol", line) for line in (2, 3, 4)]
    hints = [diagnostic.hint for diagnostic in check(read(text))]
    assert "%start Top" in hints[0]
    assert "no other rule" in hints[2]


@pytest.mark.parametrize(
    ("rules", "hint"),
    [('A -> A "a"', "ends the recursion"), ('A -> "a" [0]', "weight 0"), ("A -> B B | A", ": B")],
)
def test_unproductive_symbols(rules, hint):
    said = only(f'S -> "s" | A\n{rules}', "unproductive-symbol")
    assert said.startswith("g.pcfg:2:1: A derives no")
    assert said.endswith(hint)


def test_sums_that_miss_one():
    assert found('S -> A [.5] | "y" [.5001]\nA -> ("a" [.5] | "b" [.1])') == [
        ("weight-sum", 1),
        ("weight-sum", 2),
    ]
    assert "1e-400" in only('S -> "a" [1e-400]', "weight-sum")


def test_endless_derivations_blame_the_recursion_and_give_the_probability():
    text = 'S -> A A\nA -> A A [.75] | B [.25]\nB -> "b" B | "b"'
    assert found(text) == [("endless-derivation", 2)]
    assert "probability 0.111111; recursion through A " in only(text, "endless-derivation")


def test_missing_weight_is_not_taken_for_endless_derivations():
    assert found('S -> S S [.2] | "x" [.01]') == [("weight-sum", 1)]
    assert found('S -> S S [.2] | "x" | Nothing') == [("undefined-symbol", 1)]


def test_infinite_mass():
    text = 'S -> "s" S | A\nA -> A A [.6] | "a" [.6]'
    assert found(text) == [("weight-sum", 2), ("infinite-mass", 2)]


def test_cycles_are_paths():
    text = 'S -> A\nA -> "a" | B E\nB -> "b" | C\nC -> A\nE -> ε | "e" [.5]'
    assert only(text, "cycle").startswith("g.pcfg:2:12: the cycle A -> B -> C -> A gives")


def test_a_long_cycle_is_shortened():
    text = "".join(f'A{n} -> A{(n + 1) % 300} | "a" [.5]\n' for n in range(300))
    assert "A8 -> (290 more) -> A299 -> A0 " in only(text, "cycle")


@pytest.mark.parametrize(
    ("rules", "said"),
    [
        ('A -> B [2] | "a"\nB -> A [.75]', "4:1: the cycle A -> B -> A has weight 1.5,"),
        ('A -> "a" | A E [.5]\nE -> ε [2]', "4:12: the cycle A -> A has weight 1,"),
        ('A -> A [.6] | B [.6] | "a"\nB -> A [.9]', "4:1: A -> A and the other cycles of A, B "),
        ("A -> A A [.6] | ε [.6]", "4:1: the empty derivations round the cycle A -> A "),
        ("A -> A | ε", "4:1: the cycle A -> A has weight 1,"),
    ],
)
def test_a_divergent_cycle_is_named_without_the_symbols_above_it(rules, said):
    with pytest.raises(pcfgc.GrammarError) as raised:
        pcfgc.loads(f'%weights raw\nS -> Top\nTop -> Top [.1] | A | "t"\n{rules}', "pcfg")
    (error,) = raised.value.diagnostics
    assert error.code == "divergent-cycle"
    assert said in str(error)


def test_a_cycle_that_no_sentence_uses_is_no_error():
    assert pcfgc.loads('%weights raw\nS -> "s" | A\nA -> A [2]\nB -> B [2] | "b"', "pcfg")


def test_unit_cycles_diverge_just_where_the_spectral_radius_reaches_one():
    draw, verdicts = random.Random(0), set()
    for _ in range(60):
        matrix = np.array(
            [[draw.choice([0, 0, 1.3]) * draw.random() for _ in "1234"] for _ in "1234"]
        )
        lines = [f"A{a} -> A{b} [{matrix[a, b]}]" for a, b in itertools.product(range(4), repeat=2)]
        lines += [f'S -> A{a}\nA{a} -> "x"' for a in range(4)]
        codes = {d.code for d in check(read("%weights raw\n%start S\n" + "\n".join(lines)))}
        radius = abs(np.linalg.eigvals(matrix)).max()
        assert ("divergent-cycle" in codes) == (radius > 1)
        assert bool(codes) == (radius > 1e-3)
        verdicts.add(radius > 1)
    assert verdicts == {True, False}


def test_an_empty_language_comes_with_its_causes():
    with pytest.raises(pcfgc.GrammarError) as raised:
        pcfgc.loads('S -> NP V\nNP -> "we" | Name\nV -> go | run\nX -> other', "pcfg")
    error, *causes = raised.value.diagnostics
    assert (error.code, error.hint) == (
        "empty-language",
        "it needs symbols that have no rules: go, run",
    )
    assert [(cause.code, cause.span.column) for cause in causes] == [
        ("undefined-symbol", 6),
        ("undefined-symbol", 11),
    ]
    assert "recursion of S" in only('S -> S "a"', "empty-language")
    assert "weight 0" in only('S -> "a" [0]', "empty-language")


def test_an_undefined_start_is_one_error():
    text = '%start Sentnce\nSentence -> "a"'
    assert found(text) == [("undefined-start", 1)]
    assert "did you mean Sentence?" in only(text, "undefined-start")


def test_terminals_that_nothing_matches():
    assert found('S -> <noun>\nS -> "a " | " "') == [
        ("untagged-class", 1),
        ("unmatchable-word", 2),
        ("unmatchable-word", 2),
    ]
    said = only('S -> "a"\n%tokenizer charaters', "unknown-plugin")
    assert said.startswith("g.pcfg:2:12:")
    assert "did you mean characters?" in said
    assert found("%tagger none\nS -> <a>") == [("unknown-plugin", 1)]


def test_a_compiled_grammar_is_checked_as_it_was_written():
    grammar = read('S -> A "b" "c" [.5] | Nothing [.25]\nA -> "a"?')
    assert check(pcfgc.compile(grammar)) == check(grammar) != []


def test_a_file_gives_values_whatever_is_wrong(tmp_path):
    path = tmp_path / "g.pcfg"
    assert [d.code for d in check_file(path).diagnostics] == ["unreadable"]
    path.write_text('S -> S [1] | "x" [1]\nT -> "t"')
    grammar, diagnostics, _ = check_file(path)
    assert [d.code for d in diagnostics] == ["divergent-cycle", "weight-sum", "unreachable-symbol"]
    assert math.exp(grammar.weights[0]) == 1


def codes_in(tree):
    for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
        name = getattr(call.func, "attr", getattr(call.func, "id", ""))
        if name in ("error", "warning", "single", "said", "Mistake", "Diagnostic"):
            for code in call.args[name == "Diagnostic" :][:1]:
                if isinstance(code, ast.Constant) and re.fullmatch("[a-z-]+", code.value):
                    yield code.value


def test_the_manual_lists_just_the_codes_in_the_source():
    paths = [*ROOT.glob("pcfgc/**/*.py"), *ROOT.glob("plugins/*/pcfgc_*/**/*.py")]
    texts = [path.read_text(encoding="utf-8") for path in paths]
    used = {code for text in texts for code in codes_in(ast.parse(text))}
    used |= {row[1] for row in syntax_errors._ON_THE_RIGHT}
    manual = (ROOT / "docs/reference/diagnostics.md").read_text(encoding="utf-8")
    listed = set(re.findall(r"^\| `([a-z-]+)` \|", manual, re.MULTILINE))
    assert used - listed == set()
    assert [code for code in listed if not any(f'"{code}"' in text for text in texts)] == []


@pytest.mark.parametrize("repeat", ["?", "*", "+", "~2", "*:0.1"])
def test_a_misspelling_is_not_taken_for_a_repeat(repeat):
    text = f'S -> Adj{repeat} | Adjj\nAdj -> "big"'
    assert "did you mean Adj?" in only(text, "undefined-symbol").replace("??", "!")


def test_a_line_break_that_skipping_would_swallow():
    text = '%tokenizer grammar\nS -> "a" re"\\n" "b"'
    (warning,) = pcfgc.check(pcfgc.loads(text))
    mended = pcfgc.loads(warning.hint.removeprefix("say ") + "\n" + text)
    assert not pcfgc.Parser(pcfgc.loads(text)).parse("a \nb").best
    assert pcfgc.Parser(mended).parse("a \r\n b").best
    assert pcfgc.check(mended) == []
