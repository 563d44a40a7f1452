import pytest

from pcfgc.support.patterns import compile_pattern


@pytest.mark.parametrize(
    "pattern",
    [
        "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{32}|[0-9a-f]{40}",
        "(a{500}){3}b{500}c{500}",
        r"\{100000000}[{]999999999}\p{L}{3}",
        "a{0,100000000}",
        "(((a++)+?)+)*",
    ],
)
def test_repeats_that_do_not_multiply_load(pattern):
    assert compile_pattern(pattern).pattern == pattern


@pytest.mark.parametrize(
    "pattern",
    [
        r"\d{100000000}",
        r"\p{L}{100001}",
        "(a{9999}b){9999,}",
        "(?x)(a{9 999}) # (\n {9999}",
        "(a{9999}[)]|b)(?#c){9999}",
        "(" * 40 + "a" + ")+" * 40,
    ],
)
def test_repeats_past_the_limit_are_refused(pattern):
    with pytest.raises(ValueError, match="limit of 100,000"):
        compile_pattern(pattern)
