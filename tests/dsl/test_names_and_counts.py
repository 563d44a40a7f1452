import math

import pytest

import pcfgc


def errors_of(text):
    with pytest.raises(pcfgc.GrammarError) as error:
        pcfgc.loads(text, "pcfg")
    return [(own.code, own.span.line) for own in error.value.diagnostics]


@pytest.mark.parametrize("mode", ["probabilities", "raw", "counts"])
def test_each_count_in_a_range_is_equally_likely(mode):
    parser = pcfgc.Parser(pcfgc.loads(f'%weights {mode}\nS -> "a"~0..3 ("b" "c")~2'))
    results = [parser.parse(["a"] * n + ["b", "c"] * 2) for n in range(5)]
    assert [result.count for result in results] == [1, 1, 1, 1, 0]
    assert [result.inside for result in results[:4]] == pytest.approx([-math.log(4)] * 4)
    assert str(results[1].best.tree) == "(S a b c b c)"


def test_a_group_runs_over_lines():
    grammar = pcfgc.loads(
        'S -> A (  # a ( in a comment\n  ")"\n\n  | A\n  | "c" [0.5]\n) S\'\nA -> "a"\nS\' ->'
    )
    assert str(grammar) == str(pcfgc.loads('S -> A (")" | A | "c" [0.5]) S\'\nA -> "a"\nS\' ->'))


def test_an_unclosed_group_hides_no_later_line():
    assert errors_of('S -> ("a"\n | "b"\nA -> "c")') == [
        ("unclosed-bracket", 1),
        ("unclosed-bracket", 3),
    ]


def test_a_name_in_a_hidden_symbol_makes_a_node_and_names_are_saved(tmp_path):
    grammar = pcfgc.loads('S -> H H [1] @`two words`\nH -> "a" @first | "b"\n%hide H')
    pcfgc.save(pcfgc.compile(grammar), tmp_path / "g.pcfgc")
    for own in (grammar, pcfgc.loads(str(grammar)), pcfgc.load(tmp_path / "g.pcfgc")):
        tree = pcfgc.Parser(own).parse("a b").best.tree
        assert (str(tree), tree.name, tree[0].name) == ("(S (first a) b)", "two words", "first")


@pytest.mark.parametrize("name", ["g.pcfg", "g.json", "g.pcfgc"])
def test_the_lexers_settings_are_saved(name, tmp_path):
    for skip in ("", '"," re"\\t"'):
        grammar = pcfgc.loads(f'%tokenizer grammar\n%skip {skip}\n%priority -2 "a"\nS -> "a"')
        pcfgc.save(grammar, tmp_path / name)
        assert pcfgc.load(tmp_path / name).reading == grammar.reading


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ('S -> "a"~3..2', "syntax"),
        ('S -> "a"~', "syntax"),
        ('S -> "a"~99999999999999999999', "limit"),
        ('S -> "a" @x @y', "syntax"),
        ('S -> "a" @', "syntax"),
        ('S -> "a" %prec', "syntax"),
        ('%skip WS\nS -> "a"', "bad-directive"),
        ('%skip re"("\nS -> "a"', "bad-pattern"),
    ],
)
def test_mistakes(text, code):
    assert errors_of(text) == [(code, 1)]
