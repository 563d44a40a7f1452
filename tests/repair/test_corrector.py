import math
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest

import pcfgc
from pcfgc.plugin import Tag, Tagger, Tokenizer, hookimpl
from pcfgc.repair import Corrector, Edit

WORDS = {"det": ["a", "an"], "noun": ["pear", "apple"], "verb": ["eat"], "prep": ["in front of"]}


class Fruit(Tagger):
    """Takes "a" only before a consonant, and "an" only before a vowel."""

    def prepare(self, grammar):
        def tag(tokens):
            tokens = [token.lower() for token in tokens]
            for name, words in WORDS.items():
                for start in range(len(tokens)):
                    vowel = "".join(tokens[start + 1 :])[:1] in tuple("aeiou")
                    for word in words:
                        end = start + len(word.split())
                        fits = name != "det" or vowel == (word == "an")
                        if tokens[start:end] == word.split() and fits:
                            yield Tag(start, end, name, 0.5)

        return tag

    def suggest(self, name, typed):
        return [(word, 0.5) for word in WORDS.get(name, [])[: None if typed else 1]]


class Liar(Fruit):
    def suggest(self, name, typed):
        return [("one", 1.0), ("other", 1.0)]


class Broken(Fruit):
    def suggest(self, name, typed):
        return [("pear", math.nan)]


class Marks(Tokenizer):
    def tokenize(self, text):
        import regex

        return regex.findall(r"\w+|\S", text)


class Local:
    @hookimpl
    def pcfgc_taggers(self):
        return [Fruit, Liar, Broken]

    @hookimpl
    def pcfgc_tokenizers(self):
        return [Marks]


def corrector(text, **options):
    plugins = pcfgc.Plugins([Local()])
    grammar = pcfgc.loads(text, plugins=plugins) if "->" in text else pcfgc.load(text)
    return Corrector(pcfgc.Parser(grammar, plugins=plugins, **options))


def said(correction):
    return [str(edit) for edit in correction.edits], correction.repaired


def test_a_grammatical_sentence_is_left_alone():
    found = corrector("telescope").correct(" I  saw I")
    assert (found.grammatical, found.distance, found.repaired) == (True, 0, " I  saw I")
    assert found.logprob == pytest.approx(math.log(0.3 * 0.7 * 0.8 * 0.3))


def test_edits_have_their_places():
    found = corrector("telescope").correct("I I  saw teh man with dog")
    assert found.edits[1:] == (
        Edit("replace", 3, "teh", "the", 9, 12),
        Edit("insert", 6, None, "a", 21, 21),
    )
    assert (found.edits[0].kind, found.edits[0].old) == ("delete", "I")
    assert found.tree.leaves() == ["I", "saw", "the", "man", "with", "a", "dog"]


@pytest.mark.parametrize(("typed", "meant"), [("prak", "park"), ("Dog", "dog"), ("zzz", "man")])
def test_closeness_beats_probability_which_settles_the_rest(typed, meant):
    assert corrector("telescope").correct(["I", "saw", "a", typed]).repaired_tokens[-1] == meant


def test_a_word_of_the_same_kind_beats_a_closer_stranger():
    grammar = """%values num sg pl
        S -> "it" V{sg} | "it" "ate" | "they" "all" V{pl}
        V{sg} -> "is"
        V{pl} -> "are"
    """
    assert corrector(grammar).correct("it are").repaired == "it ate"  # 1 letter against 4 - 2
    assert corrector(grammar.replace('"is"', '"am"')).correct("it are").repaired == "it am"


@pytest.mark.parametrize("weight", ["1e-300000", "1e-5"])
@pytest.mark.parametrize("rival", ["1", "1e300000"])
def test_no_weight_outweighs_an_edit(weight, rival):
    grammar = f'%weights raw\nS -> "a" "b" "c" [{weight}] | "a" "x" "y" [{rival}]'
    assert corrector(grammar).correct("a b").repaired == "a b c"


def test_everything_may_be_deleted_or_inserted():
    assert said(corrector("S -> ε").correct("x y")) == (['delete "x"', 'delete "y"'], "")
    assert said(corrector('S -> "a" "b"').correct("")) == (['insert "a"', 'insert "b"'], "a b")


def doubling(depth):
    rules = (f"A{n} -> A{n + 1} A{n + 1}\n" for n in range(depth))
    return corrector("".join(rules) + f'A{depth} -> "a"')


def test_the_shortest_sentence_may_be_long():
    assert doubling(6).correct("a b a").distance == 62


@pytest.mark.parametrize("depth", [14, 80])
def test_too_many_edits_are_refused(depth):
    found = doubling(depth).correct("a")
    assert (found.error, found.distance) == (
        "a repair would be past the limit of 10,000 edits",
        None,
    )


def test_a_long_sentence_is_refused_with_the_length_that_is_allowed():
    small = corrector("telescope", memory_limit=20_000)
    longest = int(small.correct(["x"] * 100).error.split("limit of ")[1].split()[0])
    assert small.correct(["x"] * longest).distance == longest
    assert "past the limit" in small.correct(["x"] * (longest + 1)).error
    assert "5,000 tokens are past the limit" in corrector("telescope").correct(["x"] * 5000).error


def test_patterns_are_inserted_and_mended():
    arithmetic = pcfgc.Corrector(pcfgc.Parser(pcfgc.load("arithmetic"), tokenizer="whitespace"))
    assert said(arithmetic.correct("12a * 3")) == (['replace "12a" with "12"'], "12 * 3")
    assert corrector('S -> "#" re"[A-F]{2}-[0-9]+"').correct("#").repaired == "# AF-0"


def test_a_pattern_that_matches_no_token_is_avoided(caplog):
    assert corrector('S -> re"a b" | "x" "y"').correct("").repaired == "x y"
    assert 'found no token that re"a b" matches' in caplog.text


def test_phrases_are_mended_a_token_at_a_time():
    phrases = corrector('S -> "go" P "it"\nP -> "in front of"')
    assert said(phrases.correct("go in front it"))[0] == ['insert "of"']
    assert said(phrases.correct("go in the front of it"))[0] == ['delete "the"']
    assert phrases.correct("go it").distance == 3


def test_characters_keep_their_spacing():
    chinese = corrector('%tokenizer characters\nS -> "我" "喜欢" "苹果"')
    assert said(chinese.correct("我喜苹果")) == (['insert "欢"'], "我喜欢苹果")
    assert chinese.correct("我 喜 苹 果").repaired == "我 喜 欢 苹 果"


@pytest.mark.parametrize(
    ("typed", "repaired"),
    [
        ("Teh dog (barks), sadly.", "The dog (barks), sadly."),
        ("Dog (barks), sadly.", "The dog (barks), sadly."),
        ("So the dog (barks), sadly.", "The dog (barks), sadly."),
        ("Rex (barks), sadly.", "The Rex (barks), sadly."),
        ("THE DOG (BARK), SADLY", "THE DOG (BARKS), SADLY."),
        ("the  dog barks) sadly.", "the  dog (barks), sadly."),
        ("the dog ( barks ) sadly .", "the dog ( barks ) , sadly ."),
        ("the dog (barks), sadly yes", "the dog (barks), sadly."),
        ("the,(barks), sadly.", "the dog (barks), sadly."),
    ],
)
def test_capitals_and_spacing_follow_the_typed_sentence(typed, repaired):
    grammar = """%tokenizer marks\n%ignore-case
        S -> "the" ("dog" [0.9] | "Rex") "(" "barks" ")" "," "sadly" "."
    """
    assert corrector(grammar).correct(typed).repaired == repaired


def test_a_capital_is_not_kept_where_case_matters():
    assert corrector('S -> "the" "dog"').correct("The dog").repaired == "the dog"


def test_taggers_suggest_words_and_phrases():
    fruit = corrector("%tagger fruit\nS -> <verb> <det> <noun> (<prep> <det> <noun>)?")
    assert fruit.correct("Eat an appel").repaired == "Eat an apple"
    assert said(fruit.correct("eat a pear in front a pear"))[0] == ['insert "of"']


def test_a_repair_that_the_tagger_rejects_in_context_is_mended_again():
    found = corrector("%tagger fruit\nS -> <verb> <det> <noun>").correct("eat apple")
    assert said(found) == (['insert "an"'], "eat an apple")


def test_a_repair_that_spoils_a_tag_gives_way_to_one_that_does_not():
    grammar = '%tagger fruit\nS -> <det> "eel" | "one" "reel"'
    assert said(corrector(grammar).correct("a reel")) == (['replace "a" with "one"'], "one reel")


def test_a_word_that_comes_back_is_no_edit():
    found = corrector('%tagger fruit\nS -> <det> "pear"').correct("A apear")
    assert said(found) == (['replace "apear" with "pear"'], "A pear")


def test_a_class_without_words_cannot_be_written():
    rare = corrector('%tagger fruit\nS -> "x" <rare>')
    assert "class or pattern for which none is known" in rare.correct("x").error


def test_a_tagger_that_breaks_its_contract():
    assert "rejected 4 repairs" in corrector("%tagger liar\nS -> <noun>").correct("x").error
    with pytest.raises(pcfgc.PluginError, match="the tagger broken"):
        corrector("%tagger broken\nS -> <noun>").correct("x")


def test_unknown_words_are_kept_where_the_grammar_takes_them():
    found = corrector('%unknown\nS -> "the" N "sleeps"\nN -> "dog"').correct("wombat sleeps")
    assert said(found) == (['insert "the"'], "the wombat sleeps")


def test_given_tags_are_kept():
    found = corrector("telescope").correct(["I", ("fed", "V"), ("wombats", "N")])
    assert str(found.tree) == "(S (NP I) (VP (V fed) (NP (Det a) (N wombats))))"


def test_decomposed_accents_are_no_error():
    found = corrector('S -> "café" "noir"').correct("cafe\u0301 nior")
    assert found.edits == (Edit("replace", 1, "nior", "noir", 5, 9),)


def test_threads_and_pickling_change_nothing():
    shared = Corrector(pcfgc.Parser(pcfgc.load("telescope")))
    sentences = [" ".join(["I saw man", *["in park"] * (n % 3)]) for n in range(9)]
    with ThreadPoolExecutor(3) as pool:
        found = list(pool.map(shared.correct, sentences))
    assert [each.distance for each in found] == [1, 2, 3] * 3
    assert found == list(map(pickle.loads(pickle.dumps(shared)).correct, sentences))
