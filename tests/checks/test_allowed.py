import pytest

import pcfgc

FAULTY = 'S -> "a" [.5] | U [.4]\nV -> "v"{}\nW -> "w"\n'


def found(grammar):
    return [(warning.code, warning.span.line) for warning in pcfgc.check(grammar)]


def test_a_comment_silences_one_code_on_one_line():
    grammar = pcfgc.loads(FAULTY.format("  # allow: cycle, unreachable-symbol"))
    assert sorted(found(grammar)) == [
        ("undefined-symbol", 1),
        ("unreachable-symbol", 3),
        ("weight-sum", 1),
    ]
    assert len(found(pcfgc.loads(FAULTY.format(' "# allow: unreachable-symbol"')))) == 4


@pytest.mark.parametrize("name", ["g.pcfg", "g.pcfgc"])
def test_printed_and_stored_grammars_stay_silent(name, tmp_path, run):
    text = FAULTY.format(" # allow: unreachable-symbol") + "%allow weight-sum undefined-symbol"
    pcfgc.save(pcfgc.loads(text), path := tmp_path / name)
    assert [w.message[0] for w in pcfgc.check(pcfgc.load(path))] == ["W"]
    assert run("parse", path, "a").stderr == ""


def test_an_imported_file_silences_only_itself(tmp_path):
    (tmp_path / "words.pcfg").write_text('%allow unreachable-symbol\nV -> "v"')
    (tmp_path / "g.pcfg").write_text('S -> "a"\nW -> "w"\n%import "words.pcfg"')
    assert found(pcfgc.load(tmp_path / "g.pcfg")) == [("unreachable-symbol", 2)]


def test_errors_cannot_be_silenced():
    with pytest.raises(pcfgc.GrammarError):
        pcfgc.loads('%allow empty-language\nS -> S "a"')
