import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pcfgc_english.lexicon import Lexicon

import pcfgc
from pcfgc.parsing.parser import engine_of
from pcfgc.plugin import Kind


@pytest.fixture(scope="module")
def tagger(english):
    return engine_of(english).scanner.taggers[0]


@pytest.fixture(scope="module")
def tag(english, tagger):
    return tagger.prepare(english.grammar)


def classes(tag, sentence):
    """Those of the token in square brackets."""
    tokens = sentence.split()
    (place,) = (place for place, token in enumerate(tokens) if token[0] == "[")
    tags = tag([token.strip("[]") for token in tokens])
    return {name for start, end, name, _ in tags if (start, end) == (place, place + 1)}


@pytest.mark.parametrize(
    ("sentence", "has", "lacks"),
    [
        ("[children]", "noun.pl", "noun.sg"),
        ("[sheep]", "noun.sg noun.pl", ""),
        ("[water]", "noun.mass", "noun.pl"),
        ("[advice]", "noun.mass", "noun.sg"),
        ("[scissors]", "noun.pl", "noun.sg"),
        ("[ate]", "verb.transitive.past", "verb.transitive.en"),
        ("[run]", "verb.intransitive.base verb.intransitive.en", "verb.intransitive.past"),
        ("[arrives]", "verb.intransitive.s", "verb.transitive.s"),
        ("[devoured]", "verb.transitive.past verb.transitive.en", "verb.intransitive.past"),
        ("[giving]", "verb.ditransitive.ing", "verb.clause.ing"),
        ("[worse]", "adjective.comparative adverb.comparative", "adjective"),
        ("[happiest]", "adjective.superlative", "adjective"),
        ("[Dogs] bark", "noun.pl", "name"),
        ("[Rose] left", "name", ""),
        ("ask [Baker]", "name", ""),
        ("ask [Okonkwo]", "name", "verb.transitive.base"),
        ("[florps]", "noun.pl", "noun.sg"),
        ("[florpily]", "adverb", "noun.sg"),
        ("[goed]", "", "verb.intransitive.past adjective"),
        ("[sheeps]", "", "noun.pl"),
        ("[ex-wives]", "noun.pl", "noun.sg"),
        ("[3.5]", "number", "name"),
        ("[these] are", "alone.pl", "alone.sg"),
        ("[these] old book", "", "alone.pl"),
    ],
)
def test_classes(tag, sentence, has, lacks):
    found = classes(tag, sentence)
    assert found >= set(has.split())
    assert found.isdisjoint(lacks.split())


@pytest.mark.parametrize(
    "phrase",
    [
        *("a pear", "a unit", "a European", "a one-off", "a house", "a useful", "a UFO", "a 7"),
        *("an egg", "an uncle", "an unimportant", "an hour", "an 8", "an 11", "an éclair"),
    ],
)
def test_the_article_follows_the_sound(tag, phrase):
    article, word = phrase.split()
    assert "a/an" in classes(tag, f"[{article}] {word}")
    if not word.isupper():  # capitals may be read as a word or as letters
        assert "a/an" not in classes(tag, f"[{'a' if article == 'an' else 'an'}] {word}")


@pytest.mark.parametrize(
    ("name", "typed", "expected"),
    [
        ("noun.sg", "Geese", ["goose"]),
        ("noun.pl", "childs", ["children"]),
        ("verb.transitive.en", "wrote", ["written"]),
        ("verb.intransitive.past", "goed", ["went"]),
        ("noun.sg", "elephnat", ["elephant"]),
        ("a/an", "a", ["an"]),
        ("adverb", "apple", []),
        ("noun.sg", "the", []),
    ],
)
def test_suggestions(tagger, name, typed, expected):
    assert [word for word, _ in tagger.suggest(name, typed)] == expected


def test_every_open_class_has_a_word_to_insert(english, tagger, tag):
    for name in english.grammar.names(Kind.CLASS):
        if name.startswith(("noun", "verb", "adjective", "adverb")):
            ((word, _),) = tagger.suggest(name, None)
            assert name in classes(tag, f"[{word}]")


def test_the_lists_hold_lemmas_of_the_dictionary():
    lexicon = Lexicon()
    nouns = {key: words for key, words in lexicon.nouns.items() if key != "rarely-nouns"}
    lists = {"verb": [*lexicon.frames.values(), *lexicon.verbs.values()], "noun": nouns.values()}
    strays = [
        word
        for part, group in lists.items()
        for word in frozenset().union(*group)
        if part not in {entry.part for entry in lexicon.dictionary.entries(word)}
    ]
    assert strays == []
    assert len(lexicon.dictionary) > 60_000


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text(max_size=4) | st.sampled_from(["a", "-", "(", ")", '"', "this", "İ"])))
def test_any_tokens_can_be_tagged(tag, tagger, tokens):
    assert all(0 <= start < end <= len(tokens) and w > 0 for start, end, _, w in tag(tokens))
    assert all(word for token in tokens for word, _ in tagger.suggest("noun.sg", token))


def test_another_grammar_can_use_the_tagger():
    text = '%tokenizer english\n%tagger english\nS -> "the" <adjective.superlative> <noun.pl> "!"'
    parser = pcfgc.Parser(pcfgc.loads(text))
    assert parser.parse("the worst mice!").best.tree.leaves() == ["the", "worst", "mice", "!"]
    assert parser.parse("the worse mice!").best is None


def test_without_lemminflect_the_error_says_how_to_install_it():
    script = "import sys; sys.modules['lemminflect'] = None; from pcfgc.cli import main; main()"
    command = [sys.executable, "-c", script, "parse", "english-teaching", "He sleeps."]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert done.returncode == 2
    assert 'pip install "pcfgc[english]"' in done.stderr
    assert "Traceback" not in done.stderr
