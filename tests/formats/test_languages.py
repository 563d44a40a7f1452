"""What is written for llguidance and Lark accepts just the text that pcfgc accepts."""

import re
from itertools import product

import lark
import pytest

import pcfgc
from tests.formats.samples import accepted

# Each grammar, with the pieces from which every short text is made.
CASES = {
    "words": ('S -> S "and" S | A? "an"\nA -> "a" | ε', ["a", "an", "and", " "]),
    "prefixes": ('S -> N "runs"\nN -> "dog" | "dog" "house"', ["dog ", "house ", "runs", " "]),
    "empty": ('S -> "(" S ")" S | ε', ["(", ")", " "]),
    "names": (
        'root -> Root `a b` ws\nRoot -> "x" | "x y"\n`a b` -> "\\""\nws -> "\\\\" | ε',
        'xy" \\',
    ),
    "patterns": (
        'S -> re"a|ab" re"[^b]+" | re"\\p{Lu}\\d{1,2}" | re"/.?"',
        ["a", "b ", "Ł", "1", "/"],
    ),
    "case": ('%ignore-case\nS -> "é" re"a+"', ["É", "é", "A", "a", " "]),
    "characters": ('%tokenizer characters\nS -> "ab" S | re"[0-1]"', "ab1 "),
    "textbook": ("E -> E + T | T\nT -> ( E ) | id", ["id", "+", "(", ")", " "]),
    "precedence": ('%tokenizer grammar\n%nonassoc "<"\nE -> E "<" E | "n"', "n< "),
    "skip": ('%tokenizer grammar\n%skip re"_+"\nS -> "a" S | "b"', "ab_ "),
    "gbnf": ('root ::= [a\\]]+ ("," " "? "b"){0,2} "\\n"?', "a],b \n"),
}


def texts_of(pieces):
    return sorted({"".join(parts) for size in range(5) for parts in product(pieces, repeat=size)})


def by_lark(text, texts):
    parser = lark.Lark(text)

    def accepts(text):
        try:
            return bool(parser.parse(text))
        except lark.UnexpectedInput:
            return False

    return list(filter(accepts, texts))


def by_llguidance(text, texts):
    llguidance = pytest.importorskip("llguidance")
    tokenizer = llguidance.LLTokenizer("byte")
    matcher = llguidance.LLMatcher(tokenizer, llguidance.grammar_from("gbnf", text), log_level=0)
    assert not matcher.is_error(), matcher.get_error()

    def accepts(text):
        own = matcher.deep_copy()
        return own.consume_tokens(list(text.encode())) and own.is_accepting()

    return list(filter(accepts, texts))


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize(("format", "judge"), [("lark", by_lark), ("gbnf", by_llguidance)])
def test_they_accept_what_pcfgc_accepts(case, format, judge, caplog):
    source, pieces = CASES[case]
    grammar, texts = pcfgc.loads(source), texts_of(pieces)
    texts += ["a an and an", "( ) ( )", 'x y " \\', "(id + id)", "n<n<n", "a, b,b\n"]
    written, right = pcfgc.dumps(grammar, format), accepted(grammar, texts)
    assert right
    assert judge(written, texts) == right, written
    assert caplog.text.count("no weights") == 1
    if format == "gbnf":
        assert pcfgc.loads(
            re.sub(r"(?<=[])])[*+]", "", written), format
        ).properties.left_recursion_free


@pytest.mark.parametrize("text", ['S -> re"(a)\\1"', "S -> <noun>", 'S -> re"a?"'])
def test_what_gbnf_cannot_say_is_refused(text):
    with pytest.raises(pcfgc.GrammarError, match="gbnf cannot express"):
        pcfgc.dumps(pcfgc.loads(text), "gbnf")
