import pytest

import pcfgc
from pcfgc import limits
from pcfgc.ir.grammar import Reading
from tests.dsl.reading import errors, parse, read, rules, weight


def test_start():
    assert str(parse('A -> "a"\n%start `S 1`\n`S 1` -> A A', "a a").best.tree).count("(A a)") == 2
    assert "already A" in errors("%start A\n%start B\nA -> B")[0].message


def test_a_backslash_continues_a_directive():
    grammar = read("%hide A \\\n B\\ \n a\\b\nS -> A B `a\\b`")
    assert [symbol.hidden for symbol in grammar.symbols] == [False, True, True, True]


def test_scale_multiplies_every_tree():
    assert weight('%scale 1/4\nS -> "a" S | "a"', "a a") == 1 / 16


def test_label_and_hide():
    text = (
        '%label NP NP^S NP^VP\n%hide VP\nS -> NP^S VP\nVP -> "v" NP^VP\nNP^S -> "a"\nNP^VP -> "b"'
    )
    assert str(parse(text, "a v b").best.tree) == "(S (NP a) v (NP b))"


def test_a_name_without_its_parameters_means_all_its_instances():
    text = (
        '%values n a b\n%hide X\n%label Z Y{a}\nS -> X{n}\nX{n} -> Y{n}\nY{a} -> "a"\nY{b} -> "b"'
    )
    assert [str(parse(text, word).best.tree) for word in "ab"] == ["(S (Z a))", "(S (Y b))"]


def test_how_sentences_are_read():
    text = '%tokenizer characters\n%ignore-case\nS -> "a" "b"\n'
    assert str(parse(text, "aB").best.tree) == "(S a B)"
    reading = read(text + "%tagger one\n%tagger two(x=1)\n%tagger one").reading
    assert reading == Reading("characters", ("one", "two(x=1)"), True)


def test_unknown_words():
    text = 'S -> "dog" | "cat"\n%unknown'
    assert weight(text + " 0.2", "dog") == 0.4
    assert parse(text, "emu").best
    assert errors('%unknown\nS -> "a" "b"')[0].span.line == 1


@pytest.fixture
def load(tmp_path):
    def write_and_load(**files):
        for name, text in files.items():
            path = tmp_path / f"{name.replace('_', '/')}.pcfg"
            path.parent.mkdir(exist_ok=True)
            path.write_text(text)
        return pcfgc.load(tmp_path / "main.pcfg", "pcfg")

    return write_and_load


def test_imports_are_relative_to_the_importer_and_read_once(load):
    grammar = load(
        main='%import "sub/a.pcfg"\n%import "b.pcfg"\nS -> A B',
        sub_a='%start A\n%scale 5\n%import "../b.pcfg"\nA -> "a"',
        b='B -> "b" | "c"',
    )
    assert rules(grammar) == {"S -> A B": 1, 'A -> "a"': 1, 'B -> "b"': 0.5, 'B -> "c"': 0.5}
    assert (grammar.symbols[grammar.start].name, grammar.scale) == ("S", 0)
    assert grammar.span_of(grammar.names()["A"]).file.endswith("a.pcfg")


def test_a_file_of_imports_takes_the_first_ones_start_and_scale(load):
    grammar = load(main='%import "a.pcfg"', a='%scale 0.5\n%start A\nB -> "b"\nA -> B')
    assert pcfgc.Parser(grammar).parse("b").best.logprob == pytest.approx(-0.6931471805599453)


def test_each_file_may_say_what_its_weights_mean(load):
    main, counted = '%import "a.pcfg"\nS -> A [0.5]', '%weights counts\nA -> "a" [3] | "b"'
    assert rules(load(main=main, a=counted)) == {"S -> A": 0.5, 'A -> "a"': 0.75, 'A -> "b"': 0.25}
    with pytest.raises(pcfgc.GrammarError) as raised:
        load(main=main + '\nA -> "c"', a=counted)
    assert [error.code for error in raised.value.diagnostics] == ["mixed-weights"]


@pytest.mark.parametrize(
    ("imported", "code", "said"),
    [
        ('%import "a.pcfg"', "import-cycle", "cycle: a.pcfg imports a.pcfg"),
        ('%import "main.pcfg"', "import-cycle", "main.pcfg imports a.pcfg imports main.pcfg"),
        ('%import "none.pcfg"', "bad-import", "none.pcfg"),
        ('%import "."', "bad-import", "directory"),
        ('A -> "', "unclosed-quote", "quote"),
    ],
)
def test_errors_in_an_import_name_its_file(load, imported, code, said):
    with pytest.raises(pcfgc.GrammarError) as raised:
        load(main='%import "a.pcfg"\nS -> "s"', a=imported)
    (error,) = raised.value.diagnostics
    assert (error.code, error.span.file[-6:], error.span.line) == (code, "a.pcfg", 1)
    assert said in error.message


def test_imports_nest_only_so_far(load):
    chain = {f"f{n}": f'%import "f{n + 1}.pcfg"' for n in range(limits.NESTING + 5)}
    with pytest.raises(pcfgc.GrammarError, match="limit"):
        load(main='%import "f0.pcfg"\nS -> "s"', **chain)
