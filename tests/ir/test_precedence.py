import ast
import math
import random

import pytest

import pcfgc
from pcfgc.inspection.explain import explain
from pcfgc.render import render

PYTHON = """
%tokenizer grammar
%left "or"
%left "and"
%right "not"
%nonassoc "<" "=="
%left "|"
%left "&"
%left "<<"
%left "+" "-"
%left "*" "//" "%"
%right unary
%right "**"
E -> E ("or" | "and" | "<" | "==" | "|" | "&" | "<<") E @binary
   | E "+" E @binary | E "-" E @binary | E Times E @binary | E "**" E @binary
   | ("-" | "+" | "~") E @unary %prec unary | "not" E @unary
   | "(" E ")" @inner | re"[0-9]+" @number
Times -> "*" | "//" | "%"
"""
BINARY = ["or", "and", "|", "&", "<<", "+", "-", "*", "//", "%", "**"]


class Bracketed(pcfgc.Transformer):
    def binary(self, children):
        return f"({' '.join(children)})"

    unary = binary

    def inner(self, children):
        return children[1]

    def number(self, children):
        return children[0]

    Times = number


def expression(rng, size):
    if size == 0:
        return str(rng.randrange(1, 9))
    if (draw := rng.random()) < 0.2:
        return rng.choice("-+~") + expression(rng, size - 1)
    if draw < 0.3:
        return f"({rng.choice(['', 'not '])}{expression(rng, size - 1)})"
    left = rng.randrange(size)
    return f"{expression(rng, left)} {rng.choice(BINARY)} {expression(rng, size - 1 - left)}"


def shape(text):
    """Python's tree, with its rows of `and` and `or` nested to the left."""

    class Nest(ast.NodeTransformer):
        def visit_BoolOp(self, node):
            first, *others = [self.visit(value) for value in node.values]
            for other in others:
                first = ast.BoolOp(node.op, [first, other])
            return first

    return ast.dump(Nest().visit(ast.parse(text)))


def trees(grammar, text):
    return [str(parse.tree) for parse in pcfgc.Parser(pcfgc.loads(grammar)).parse(text).parses()]


def test_random_expressions_have_one_tree_which_is_pythons():
    parser, rng = pcfgc.Parser(pcfgc.loads(PYTHON)), random.Random(1)
    for _ in range(150):
        result = parser.parse(text := expression(rng, rng.randrange(9)))
        assert result.count == 1, text
        assert shape(Bracketed().transform(result.best.tree)) == shape(text), text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 * not 2 + 3", "(1 * (not (2 + 3)))"),
        ("2 ** -3 * 4", "((2 ** (- 3)) * 4)"),
        ("1 + not 2 and 3", "((1 + (not 2)) and 3)"),
        ("1 < 2 < 3", None),
    ],
)
def test_a_loose_prefix_operator_binds_as_in_yacc(text, expected):
    parses = list(pcfgc.Parser(pcfgc.loads(PYTHON)).parse(text).parses())
    assert [Bracketed().transform(p.tree) for p in parses] == [expected] * bool(expected)


def test_the_trees_that_stay_keep_their_weights_and_labels():
    rules = 'E -> E "+" E [0.2] | E "*" E [0.3] | "n" [0.5]'
    result = pcfgc.Parser(pcfgc.loads(f'%left "+"\n%left "*"\n{rules}')).parse("n + n * n")
    assert str(result.best.tree) == "(E (E n) + (E (E n) * (E n)))"
    assert result.inside == pytest.approx(math.log(0.2 * 0.3 * 0.5**3))
    assert result.expected_counts == pytest.approx([1, 1, 3])
    spans = {("E", 0, 1), ("E", 2, 3), ("E", 4, 5), ("E", 2, 5), ("E", 0, 5)}
    assert result.posteriors == pytest.approx(dict.fromkeys(spans, 1.0))
    assert result.mbr() == result.best.tree


def test_operators_may_have_symbols_of_their_own():
    grammar = '%right "^"\nE -> Power | "n"\nPower -> E "^" E'
    assert trees(grammar, "n ^ n ^ n") == ["(E (Power (E n) ^ (E (Power (E n) ^ (E n)))))"]


def test_a_dangling_else_goes_to_the_nearest_if():
    grammar = '%right "if" "else"\nS -> "if" S | "if" S "else" S | "while" S | "x"'
    assert trees(grammar, "if while if x else x") == ["(S if (S while (S if (S x) else (S x))))"]


def test_nothing_is_removed_where_there_is_no_conflict():
    grammar = '%left "+"\n%right "="\nS -> "x" "=" E\nE -> E "+" "n" | "n"'
    assert trees(grammar, "x = n + n") == ["(S x = (E (E n) + n))"]


def test_it_outlasts_saving_new_weights_and_training(tmp_path):
    grammar = pcfgc.loads(PYTHON)
    compiled = pcfgc.compile(grammar)
    copies = [pcfgc.loads(str(grammar)), pcfgc.loads(str(grammar.meant))]
    for name, own in [("a.pcfgc", grammar), ("b.pcfgc", compiled)]:
        pcfgc.save(own, tmp_path / name)
        copies.append(pcfgc.load(tmp_path / name))
    parsers = [*map(pcfgc.Parser, copies)]
    parsers += [parser.with_weights(parser.grammar.source.weights - 1) for parser in parsers]
    for parser in parsers:
        result = parser.parse("1 - 2 - -3 ** 4")
        assert result.count == 1
        assert Bracketed().transform(result.best.tree) == "((1 - 2) - (- (3 ** 4)))"
    small = pcfgc.loads('%left "-"\nE -> E "-" E | "n"')
    others = [pcfgc.loads(pcfgc.dumps(small, "json"), "json")]
    others.append(pcfgc.train(small, ["n - n - n"], iterations=2))
    assert [pcfgc.Parser(own).parse("n - n - n").count for own in others] == [1, 1]


def test_language_models_and_samples_obey_it():
    grammar = pcfgc.loads('%nonassoc "<"\nE -> E "<" E | "n"')
    assert list(pcfgc.Sampler(grammar).shortest(5)) == [["n"], ["n", "<", "n"]]
    assert pcfgc.LanguageModel(grammar).total == pytest.approx(math.log(0.5 + 0.125))


def test_it_can_be_shown(run, tmp_path):
    (path := tmp_path / "g.pcfg").write_text('%left "-"\nE -> E "-" E | "n"')
    shown = run("compile", path, "--passes", "", "--show-passes").stdout
    assert "precedence" in shown
    assert 'E -> E "-" E^2 [0.5]' in shown
    assert "precedence" in str(explain(pcfgc.load(path), "E^2"))


def test_mistakes_are_named():
    (note,) = pcfgc.loads('%left +\nE -> E "+" E | "n"').written.notes
    assert (note.code, note.hint) == ("idle-precedence", 'a word goes in quotes: "+"')
    for text in ['E -> "-" E %prec minus | "n"', '%left "+"\n%right "+"\nE -> E "+" E | "n"']:
        with pytest.raises(pcfgc.GrammarError) as error:
            pcfgc.loads(text)
        assert [own.code for own in error.value.diagnostics] == ["bad-precedence"]


def test_a_run_is_not_resumed_under_other_precedences(run, tmp_path):
    grammar, text, output = (tmp_path / name for name in ("g.pcfg", "in", "out"))
    text.write_text("n - n - n\n")
    for side, options in (("left", ()), ("right", ("--resume",))):
        grammar.write_text(f'%{side} "-"\nE -> E "-" E | "n"')
        done = run("parse", grammar, "-i", text, "-o", output, "--format", "brackets", *options)
    assert done.exit_code == 2 or output.read_text() == "(E (E n) - (E (E n) - (E n)))\n"


def test_a_trace_stops_where_precedence_does():
    result = pcfgc.Parser(pcfgc.loads('%nonassoc "<"\nE -> E "<" E | "n"')).parse("n < n < n")
    assert "[0,5]" not in render(result, trace=True)


def test_an_expansion_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(pcfgc.limits, "PRECEDENCE", 50)
    with pytest.raises(pcfgc.LimitError, match="precedences expand"):
        pcfgc.Parser(pcfgc.loads(PYTHON))


@pytest.mark.parametrize(
    "rules", ['S -> "if" S ("else" S)?', 'S -> "if" S Else\nElse -> "else" S | ε']
)
def test_an_optional_else_goes_to_the_nearest_if(rules):
    parser = pcfgc.Parser(pcfgc.loads(f'%right "if" "else"\n{rules}\nS -> "do" S | "go"'))
    for text, ends in [("if do if go else go", [6, 6]), ("if if if go else go else go", [8, 8, 6])]:
        result = parser.parse(text)
        ifs = [node.end for node in result.best.tree.find_all("S") if node[0] == "if"]
        assert (result.count, ifs) == (1, ends)


def test_a_tree_stays_where_the_operand_could_not_go_the_other_way():
    """`- n` is no `Power`, so the tighter minus cannot take the `n` from `^`."""
    rules = 'S -> "-" S | Power\nPower -> "n" | Power "^" S'
    assert pcfgc.Parser(pcfgc.loads(f'%right "^"\n%right "-"\n{rules}')).parse("- n ^ n").count == 1
