import pcfgc
from pcfgc.repair import Corrector, render_correction


def lines(grammar, sentence, width=100):
    corrector = Corrector(pcfgc.Parser(pcfgc.loads(grammar)))
    return render_correction(corrector.correct(sentence), width).split("\n")


def test_carets_line_up_under_wide_and_combining_characters():
    assert lines('S -> "狗狗" "q̃" "猫" "鸟类"', "狗狗 q̃ 鸟")[:5] == [
        "狗狗 q̃ 鸟",
        "      ^^^",
        'insert "猫" before "鸟"',
        'replace "鸟" with "鸟类"',
        "repaired: 狗狗 q̃ 猫 鸟类",
    ]


def test_control_characters_are_spelled_out():
    shown = lines('S -> "a" "b"', "a\t\x1b[2J b")
    assert shown[:3] == [r"a \x1b[2J b", "  ^^^^^^^", r'delete "\x1b[2J"']


def test_a_long_sentence_is_broken_with_its_carets():
    shown = lines('S -> "one" S | "."', "one one one one won one .", width=12)
    assert shown[:4] == ["one one one", "one won one", "    ^^^", "."]


def test_the_empty_sentence_is_epsilon():
    assert lines('S -> "a"', "")[:3] == ["ε", "^", 'insert "a"']
    assert "repaired: ε" in lines("S -> ε", "a")
    assert lines("S -> ε", "")[:2] == ["ε", "grammatical"]
