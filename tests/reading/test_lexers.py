import json
import math
import random
import re
from functools import cache

import pytest

import pcfgc
from pcfgc import limits

WORDS = '%tokenizer {}\nS -> T*\nT -> "if" @word | "<" @word | "<=" @word | re"[a-z]+" @name'


def parser_of(text, **settings):
    return pcfgc.Parser(pcfgc.loads(text), **settings)


def readings(parser, text):
    parses = parser.parse(text).parses()
    return {" ".join(f"{node.name}:{node.text}" for node in parse.tree) for parse in parses}


def test_the_longest_match_wins_and_keywords_are_reserved():
    parser = parser_of(WORDS.format("grammar"))
    assert readings(parser, "if iffy<=<") == {"word:if name:iffy word:<= word:<"}
    assert readings(parser, ["if", "iffy"]) == {"word:if name:iffy"}


def test_scannerless_leaves_the_choice_to_the_parser():
    parser = parser_of(WORDS.format("scannerless"))
    assert readings(parser, "if iffy") == {
        f"{first}:if {rest}"
        for first in ("word", "name")
        for rest in ("name:iffy", "word:if name:fy")
    }


def test_skip_replaces_white_space():
    rules = '%tokenizer grammar\nS -> ("a" | "/" | re"\\n")*\n'
    assert parser_of(rules + '%skip " " re"//.*"').parse("a / // a\na").tokens == list("a/\na")
    assert not parser_of(rules + "%skip").parse("a a").best


def test_patterns_see_their_neighbours_and_case_may_be_ignored():
    grammar = (
        '%tokenizer grammar\n%ignore-case\nS -> re"[a-z]+(?=\\()" "(" re"(?<=\\()x" "New York"'
    )
    assert parser_of(grammar).parse("F(X NEW york").best.tree.leaves() == [
        "F",
        "(",
        "X",
        "NEW york",
    ]


def test_a_priority_beats_length():
    for tokenizer in ("grammar", "scannerless"):
        parser = parser_of(WORDS.format(tokenizer) + '\n%priority 1 "if"')
        assert parser.parse("iffy").best.tree.leaves() == ["if", "fy"]


def test_taggers_get_whole_words():
    parser = parser_of('%tokenizer grammar\n%unknown\nS -> N "!"\nN -> "cat"')
    assert parser.parse("catfish!").best.tree.leaves() == ["catfish", "!"]


def test_scannerless_finds_every_cut_once():
    """The oracle tries each terminal at each place, after any amount of skipping."""
    rng, patterns = (
        random.Random(3),
        ["a", "ab", "a+", "b+", "b ", " a", " ", "[ab]+", "[^b]+", "ba?"],
    )
    for _ in range(60):
        chosen, skip = rng.sample(patterns, 3), rng.sample([" ", " +", "b"], rng.randrange(3))
        rules = " | ".join(f're"{pattern}" @t{n}' for n, pattern in enumerate(chosen))
        skipped = " ".join(f're"{pattern}"' for pattern in skip)
        parser = parser_of(f"%tokenizer scannerless\n%skip {skipped}\nS -> T+\nT -> {rules}")
        for _ in range(8):
            text = "".join(rng.choices("ab ", k=rng.randrange(1, 6)))

            @cache
            def cuts(at, text=text, chosen=chosen, skip=skip):
                found = {()} if at == len(text) else set()
                for name, pattern in [*enumerate(chosen), *((None, own) for own in skip)]:
                    if match := re.compile(pattern).match(text, at):
                        first = () if name is None else ((f"t{name}", match.span()),)
                        found |= {first + rest for rest in cuts(match.end())}
                return found

            parses = parser.parse(text).parses()
            ours = {tuple((node.name, node.span) for node in parse.tree) for parse in parses}
            assert ours <= cuts(0), (text, chosen, skip)
            names = [
                {tuple(name for name, _ in cut) for cut in own if cut} for own in (ours, cuts(0))
            ]
            assert names[0] == names[1], (text, chosen, skip)


@pytest.mark.parametrize("tokenizer", ["grammar", "scannerless"])
@pytest.mark.parametrize("backend", ["cyk", "earley"])
def test_every_query_and_backend_reads_raw_text(tokenizer, backend):
    grammar = pcfgc.loads(f'%tokenizer {tokenizer}\nS -> re"[a-z]+" ("<" [0.25] | "<=") S | "1"')
    parser, weight = pcfgc.Parser(grammar, backend), math.log(0.5 * 0.75 * 0.5)
    result = parser.parse("ab<=1")
    assert (result.count, result.inside) == (1, pytest.approx(weight))
    assert result.mbr()[-1].span == (4, 5)
    assert pcfgc.LanguageModel(grammar).score("ab<=1").inside == pytest.approx(weight)
    correction = pcfgc.Corrector(parser).correct("ab<=<1")
    assert (correction.distance, correction.tree.text) == (1, correction.repaired)
    assert parser.parse("ab<\n  <1").error == (
        'no parse: unexpected "<" at line 2, column 3; expected re"[a-z]+" or "1"\n    <1\n    ^'
    )


def test_an_error_shows_its_place(run):
    done = run("parse", "arithmetic", "1 +\t$ 2")
    assert 'unexpected "$" at line 1, column 5; expected ' in done.stdout
    assert "\n  1 + $ 2\n      ^\n" in done.stdout
    error = pcfgc.Parser(pcfgc.load("arithmetic")).parse("1+" * 500).error
    assert "ends too soon at line 1, column 1001" in error
    assert len(error) < 300


def test_a_failure_that_the_lexer_would_mend_says_so():
    parser = parser_of('S -> "a" "+" "b" | "a" "b"')
    assert "%tokenizer grammar" in parser.parse("a+b").error
    assert not any("%tokenizer" in parser.parse(text).error for text in ("a+a", "ab", ["a+b"]))


def test_the_start_and_the_tokenizer_can_be_chosen(run, tmp_path):
    grammar = pcfgc.loads('S -> "x"\nSum -> "1" "+" "1"')
    for own in (grammar, pcfgc.compile(grammar)):
        assert pcfgc.Parser(own, start="Sum", tokenizer="grammar").parse("1+1").best.logprob == 0
    with pytest.raises(pcfgc.PcfgcError, match="did you mean Sum"):
        pcfgc.Parser(grammar, start="Sun")
    assert run("sample", "voice", "--start", "State", "--shortest").stdout == "on\noff\n"
    assert run("parse", "arithmetic", "1+2", "--tokenizer", "whitespace").exit_code == 1
    assert "unreachable" in run("check", "arithmetic", "--start", "Number").output


def test_whole_files(run, tmp_path):
    good, bad = tmp_path / "good.json", tmp_path / "bad.json"
    good.write_bytes(b"\xef\xbb\xbf[1,\r\n 2]\r\n")
    bad.write_text("[1,\n\n ]")
    done = run("parse", "json", "--whole", "--format", "brackets", good, "-i", bad, "-i", good)
    assert done.stdout == "{0}\n\n{0}\n".format("(Array [ (Number 1) , (Number 2) ])")
    assert f'{bad}: no parse: unexpected "]" at line 3, column 2' in done.stderr
    assert run("parse", "json", "--whole", input="[\n]").exit_code == 0


def test_the_json_grammar_agrees_with_python():
    parser, rng = pcfgc.Parser(pcfgc.load("json")), random.Random(5)
    text = json.dumps({'a\\"é': [1.5e30, -0.25, True, None, {}], "": [[], "\n"]})
    for _ in range(150):
        place = rng.randrange(len(text))
        changed = text[:place] + rng.choice(["", *'0",\\ e-']) + text[place + rng.randrange(2) :]
        try:
            is_json = json.loads(changed) is not None
        except ValueError:
            is_json = False
        assert bool(parser.parse(changed).best) == is_json, changed


@pytest.mark.parametrize(
    ("settings", "pattern", "warns"),
    [
        ("", "New York", True),
        ("", r"\s+", True),
        ("", "a b|zzzz", False),
        ("", r"\p{Han}{3}", False),
        ("%tokenizer grammar", "New York", False),
        ("%tokenizer grammar", r"\r", False),
        ("%tokenizer grammar", "a|if", True),
        ("%tokenizer grammar", "a+", False),
        ("%tokenizer grammar", "a^b", True),
        ("%tokenizer scannerless", "a|if", False),
    ],
)
def test_check_warns_of_a_pattern_that_never_matches(settings, pattern, warns):
    found = pcfgc.check(pcfgc.loads(f'{settings}\nS -> "a" | "if" | re"{pattern}"'))
    assert [own.code for own in found] == ["unmatchable-pattern"] * warns


def test_limits_cost_only_their_sentence(monkeypatch):
    monkeypatch.setattr(limits, "PATTERN_SECONDS", 0.02)
    monkeypatch.setattr(limits, "OVERLAP", 0)
    for grammar, text in [
        ('%tokenizer grammar\nS -> re"(a|aa)+\\1\\1b|a"', "a" * 60),
        ('%tokenizer scannerless\nS -> ("a" | re"a+")+', "a" * 500),
        ('%tokenizer scannerless\n%skip " "\nS -> ("a" | " ")+', " " * 2000),
    ]:
        results = list(parser_of(grammar).parse_many([text, "a"]))
        assert "limit" in results[0].error
        assert results[1].best
    parser = parser_of('%tokenizer grammar\nS -> re"(a|aa)+\\1\\1b|a"')
    assert "limit" in pcfgc.Corrector(parser).correct("a" * 60).error


def test_scannerless_tries_a_terminal_only_where_it_may_follow(monkeypatch):
    monkeypatch.setattr(limits, "OVERLAP", 0)
    parser = parser_of(
        '%tokenizer scannerless\nS -> (N "=" N ";" | "<" re"[^>]+" ">")*\nN -> re"[a-z]+"'
    )
    text = "a = b; " * 200 + "<a = b> c = d;"
    assert parser.parse(text).tokens[-7:] == ["<", "a = b", ">", "c", "=", "d", ";"]
    assert (
        'unexpected "=" at line 1, column 5'
        in parser_of('%tokenizer scannerless\nS -> "a" "=" "a" | "a" "==" "a"')
        .parse("a = = a")
        .error
    )


def test_repairs_know_whole_words_and_keywords():
    correct = pcfgc.Corrector(pcfgc.Parser(pcfgc.load("voice"))).correct
    (edit,) = correct("play jazz in the hallway").edits
    assert (edit.old, edit.new) == ("hallway", "hall")
    parser = parser_of('%tokenizer grammar\nS -> "a" re"[a-z]" ";"')
    assert pcfgc.Corrector(parser).correct("a ;").repaired_tokens[1] in set(
        "bcdefghijklmnopqrstuvwxyz"
    )
