"""`correct english`. The sentences were written for these tests, and are model-labelled."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pcfgc_english.spelling import slip_cost

from pcfgc.repair import Corrector
from tests.benchmarks.english_accuracy import edit_counts
from tests.plugins.english.test_grammar import SENTENCES


@pytest.fixture(scope="module")
def corrector(english):
    return Corrector(english)


@pytest.mark.parametrize(
    ("typed", "repaired", "reason"),
    [
        ("My parents lives in London.", "My parents live in London.", "the subject is plural"),
        ("He don’t like fish.", "He doesn’t like fish.", "the subject is singular"),
        ("The price of the tickets are high.", "The price of the tickets is high.", "singular"),
        ("Kim and Lee is friends.", "Kim and Lee are friends.", "the subject is plural"),
        ("There was two cats.", "There were two cats.", 'what follows "there" is plural'),
        ("Did you saw the film?", "Did you see the film?", '"did" is followed by the plain form'),
        ("They have ate.", "They have eaten.", '"have" is followed by the past participle'),
        ("I have three dog.", "I have three dogs.", '"three" is followed by a plural'),
        ("These dog barks.", "This dog barks.", "the noun is singular"),
        ("That are my shoes.", "Those are my shoes.", '"shoes" is plural'),
        ("He is a honest man.", "He is an honest man.", "vowel sound"),
        ("She is teacher.", "She is a teacher.", "needs an article"),
        ("Dog barks.", "A dog barks.", "needs an article"),
        ("The the dog barks.", "The dog barks.", "repeated"),
        ("Give it to he.", "Give it to him.", "the pronoun is an object"),
        ("THEM ARE HAPPY", "THEY ARE HAPPY", "the pronoun is the subject"),
        ("The childs are playing.", "The children are playing.", '"child" is irregular'),
        ("The furnitures is old.", "The furniture is old.", '"furniture" has no plural'),
        ("I want go home.", "I want to go home.", '"want" is followed by "to"'),
        ("She can to swim.", "She can swim.", '"can" is not followed by "to"'),
        ("He avoided to answer.", "He avoided answering.", "-ing form"),
        ("We are agree.", "We agree.", 'needs no "are"'),
        ("He very happy.", "He is very happy.", '"be" is missing'),
        ("Yesterday I go home.", "Yesterday I went home.", "in the past"),
        ("This car is more cheaper.", "This car is cheaper.", "already a comparative"),
        ("It depends of the weather.", "It depends on the weather.", 'goes with "on"'),
        ("The dog wagged it's tail.", "The dog wagged its tail.", "sound alike"),
        ("I dont know.", "I don't know.", "apostrophe"),
        ("I definately agree.", "I definitely agree.", "misspelled"),
        ("We left (becuase it rained).", "We left (because it rained).", "misspelled"),
        ("However we left.", "However, we left.", "comma"),
        ("Me and my brother left.", "My brother and I left.", '"I" goes last'),
        ("Your not late.", "You're not late.", 'short for "you are"'),
        ("These is the house.", "This is the house.", '"house" is singular'),
        ("She hurt themselves.", "She hurt herself.", 'the subject is "she"'),
        ("She is tall than me.", "She is taller than me.", "comparative"),
        ("This is more easy than that.", "This is easier than that.", "-er"),
        ("Why you are late?", "Why are you late?", "comes before the subject"),
        ("Where she lives?", "Where does she live?", 'a question needs "does"'),
        ("He not like fish.", "He does not like fish.", '"does not"'),
        ("Is raining today.", "It is raining today.", "needs a subject"),
        ("There's many reasons.", "There are many reasons.", "plural"),
        ("I look forward to see you.", "I look forward to seeing you.", "-ing form"),
        ("We listened music.", "We listened to music.", '"listened" takes "to"'),
        ("We went to there.", "We went there.", 'needs no "to"'),
        ("See you in Monday.", "See you on Monday.", 'a day takes "on"'),
        ("I have lived here since ten years.", "I have lived here for ten years.", "how long"),
        ("I saw some thing.", "I saw something.", "one word"),
        ("Kim and i left.", "Kim and I left.", "capital"),
    ],
)
def test_mistakes_are_mended_with_a_reason(corrector, typed, repaired, reason):
    found = corrector.correct(typed)
    assert (found.repaired, found.analysed) == (repaired, True)
    (edit,) = found.edits
    assert reason in edit.reason


@pytest.mark.parametrize(
    "sentence",
    [
        "Basalt columns",
        "My holiday in Spain",
        "A good idea.",
        "Note: the water is hot.",
        "My neighbor traveled to her favorite theater.",
        "My neighbour travelled to her favourite theatre.",
        "Okonkwo met Ngozi in Enugu.",
        "The results [1], [4] were reposted on a microblog.",
        "However hard he tried, he failed.",
        "She is an MP and a UN envoy.",
    ],
)
def test_good_english_passes(corrector, sentence):
    assert corrector.correct(sentence).grammatical


def test_the_grammar_s_good_sentences_are_left_alone(corrector):
    good = (line for line in SENTENCES if not line.startswith("* ") and "florp" not in line)
    assert [found.repaired for found in map(corrector.correct, good) if found.edits] == []


@pytest.mark.parametrize(
    "sentence",
    [
        "It is vital that he go.",
        "I wish he were here.",
        "It depends in part on the weather.",
        "He was afraid from the start.",
        "He arrived to find the house empty.",
        "She kept to schedule.",
        "She made it to work on time.",
        "However you do it, be careful.",
        "We studied its in vitro effects.",
        "The team are playing well.",
        "Ten dollars is too much.",
        "She was elected president.",
        "He is gone.",
        "Come see me.",
        "We took a selfie of the dropdown.",
    ],
)
def test_what_only_looks_like_a_mistake_is_left_alone(corrector, sentence):
    assert corrector.correct(sentence).edits == ()


@pytest.mark.parametrize("sentence", ["by of the", "Run `teh comand` in src/utls now of.", ""])
def test_what_cannot_be_analysed_is_left_alone(corrector, sentence):
    found = corrector.correct(sentence)
    assert (found.repaired, found.error) == (sentence, "the sentence could not be analysed")


def test_a_mistake_is_mended_in_a_sentence_that_does_not_parse(corrector):
    text = "Of all the but, as my friend put it, she have two brothers, and and so whither."
    found = corrector.correct(text)
    assert ("have", "has") in [(edit.old, edit.new) for edit in found.edits]
    assert not found.analysed


def test_usual_slips_are_cheaper_than_others():
    assert slip_cost("word", "word") == 0
    assert slip_cost("begining", "beginning") < slip_cost("recieve", "receive")
    assert slip_cost("recieve", "receive") < slip_cost("recieve", "relieve")


WORDS = "I he The a an to of dog dogs is have went not 's n't more teh İ ( ) \" ` - . , 5 \n"


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.sampled_from(WORDS.split(" ")) | st.text(max_size=3), max_size=9))
def test_the_edits_turn_any_text_into_its_repair(corrector, words):
    found = corrector.correct(" ".join(words))
    text = found.text
    for edit in reversed(found.edits):
        assert text[edit.start : edit.end] == (edit.old or "")
        text = f"{text[: edit.start]}{edit.new or ''}{text[edit.end :]}"
    assert "".join(text.split()) == "".join(found.repaired.split())
    corrector.correct(words)


def test_most_edits_to_learners_sentences_are_an_annotator_s(corrector, data):
    rows = (data / "jfleg" / "sentences.tsv").read_text(encoding="utf-8").splitlines()[::4]
    made, confirmed = edit_counts(corrector, rows)
    assert confirmed >= max(80, 0.65 * made)
