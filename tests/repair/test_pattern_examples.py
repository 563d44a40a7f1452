import pytest
import regex

from pcfgc.support.pattern_examples import sample_of


@pytest.mark.parametrize(
    ("pattern", "length"),
    [
        (r"[0-9]+(\.[0-9]+)?", 1),
        (r"a*bc", 2),
        (r"x?", 1),
        (r"[a-z]+@[a-z]+\.com", 7),
        (r"\d{4}-\d{2}-\d{2}", 10),
        (r'"[^"]*"', 2),
        (r"(?!if$)[a-z]{2}", 2),
        (r"\p{Greek}+ς", 2),
        (r"[\u4e00-\u9fff]{2}", 2),
        (r"a b|[a-z]+ing", 4),
        (r"(\w)-\1", 3),
    ],
)
def test_a_sample_matches_and_is_as_short_as_can_be(pattern, length):
    sample = sample_of(regex.compile(pattern), lambda word: word.split() == [word])
    assert regex.fullmatch(pattern, sample)
    assert len(sample) == length
