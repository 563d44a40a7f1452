import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pcfgc_english.tokenizer import EnglishTokenizer

tokenize = EnglishTokenizer().tokenize

CASES = {
    "He eats an apple.": "He eats an apple .",
    "I don't, can't, won't and cannot!": "I do n't , ca n't , wo n't and can not !",
    "She’d’ve said they’re Kim’s.": "She ’d ’ve said they ’re Kim ’s .",
    "IT ISN'T": "IT IS N'T",
    "the boys' o'clock O'Brien": "the boys ' o'clock O'Brien",
    "'Stop,' he said -- twice...": "' Stop , ' he said -- twice ...",
    "“Why?!” (See p—3.)": "“ Why ?! ” ( See p — 3 . )",
    "$1,200.50, 3%, 10:30, 1/2, 21st.": "$ 1,200.50 , 3 % , 10:30 , 1/2 , 21st .",
    "Dr. J. Lee left the U.S., e.g. by sea.": "Dr. J. Lee left the U.S. , e.g. by sea .",
    "So do I. He left.": "So do I . He left .",
    "a well-known café": "a well-known café",
    "Mail a.b@example.org or https://example.org/a?b=1.": (
        "Mail a.b@example.org or https://example.org/a?b=1 ."
    ),
    "-LRB- it -RRB-": "-LRB- it -RRB-",
}


@pytest.mark.parametrize(("text", "expected"), CASES.items())
def test_tokens(text, expected):
    assert tokenize(text) == expected.split()


@pytest.mark.parametrize("text", CASES.values())
def test_tokenized_text_stays_as_it_is(text):
    assert tokenize(text) == text.split()


@settings(derandomize=True, deadline=None)
@given(st.text() | st.text("an't’s.-@ 1,U"))
def test_only_white_space_is_lost(text):
    tokens = tokenize(text)
    assert all(tokens)
    assert "".join(tokens) == "".join(text.split())
