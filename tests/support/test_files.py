import os

import pytest

import pcfgc
from pcfgc.support.files import decode, read_text, replacing, write_file


def grammar(words):
    return "S -> N N\n" + "".join(f'N -> "{word}"\n' for word in words.split())


@pytest.mark.parametrize("words", ["café", "rompió niños", "größer Müller", "ação", "€ œuf"])
@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
def test_short_grammars(words, encoding):
    assert decode(grammar(words).encode(encoding), "g") == grammar(words)


def test_a_classroom_grammar_in_cp1252_reads_as_in_utf8(data):
    for path in (data / "small").iterdir():
        text = read_text(path)
        assert decode(text.encode("cp1252"), path.name) == text


@pytest.mark.parametrize(
    ("encoding", "words"), [("gb18030", "我 看见 一个 男人"), ("shift_jis", "猫 が 犬 を 見た")]
)
def test_east_asian_encodings(encoding, words):
    assert decode(grammar(words).encode(encoding), "g") == grammar(words)


def test_another_code_page_is_not_misread_in_silence(caplog):
    text = grammar("кошка видит большую собаку")
    decode(text.encode("cp1251"), "russian.pcfg")
    assert "russian.pcfg is read as" in caplog.text
    assert decode(text.encode("cp1251"), "russian.pcfg", "cp1251") == text


@pytest.mark.parametrize(("encoding", "message"), [("utf-8", "not utf-8"), ("nope", "no encoding")])
def test_a_wrong_encoding(encoding, message):
    with pytest.raises(pcfgc.PcfgcError, match=message):
        decode(b"caf\xe9", "g", encoding)


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    (tmp_path / "big").touch()
    os.truncate(tmp_path / "big", pcfgc.limits.FILE_BYTES + 1)
    with pytest.raises(pcfgc.LimitError):
        read_text(tmp_path / "big")


def test_a_file_is_replaced_whole_or_not_at_all(tmp_path):
    write_file(tmp_path / "out", "old")
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "out") as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
