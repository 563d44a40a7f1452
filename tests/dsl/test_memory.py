from pcfgc.dsl.memory import ParsedLines
from pcfgc.dsl.syntax import parse_lines
from pcfgc.ir.origins import SourceFile
from tests.dsl.texts import random_text


def parsed(text, memory=None):
    return list(parse_lines(SourceFile("g", text), range(1, text.count("\n") + 1), memory))


def test_what_is_recalled_is_what_would_be_parsed():
    memory = ParsedLines()
    for seed in range(30):
        text = random_text(seed)
        for version in (text, f'\nA -> "\n{text}', f"\n{text}{text}"):
            assert parsed(version, memory) == parsed(version)


def test_deep_groups_do_not_overflow_the_stack():
    text, memory = f"S -> {'(' * 2000}A{')' * 2000}\n", ParsedLines()
    assert [parsed("\n" * above + text, memory)[0].line for above in range(2)] == [1, 2]
