import os

import pytest

import pcfgc
from pcfgc.support.files import decode, read_text, replacing, write_file


def grammar(words):
    return "S -> N N\n" + "".join(f'N -> "{word}"\n' for word in words.split())


@pytest.mark.parametrize(
    "words", ["café", "perché", "à", "rompió niños", "größer Müller", "ação", "€ œuf"]
)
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


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1251", "собака спит"),
        ("koi8-r", "кошка видит большую собаку"),
        ("cp1253", "σκύλος τρέχει"),
        ("cp1255", "הכלב רואה חתול"),
        ("cp1256", "الكلب يرى القطة"),
        ("big5", "我們 看見 一個 男人"),
    ],
)
def test_other_scripts(encoding, words):
    assert decode(grammar(words).encode(encoding), "g") == grammar(words)


def test_a_guess_shows_a_word_as_it_was_read(caplog):
    data = grammar("żółw śpi").encode("cp1250")
    word = decode(data, "polish.pcfg").split()[6]
    assert f"which gives {word}; if that is wrong, use --encoding" in caplog.text
    assert decode(data, "polish.pcfg", "cp1250") == grammar("żółw śpi")


@pytest.mark.parametrize(
    ("data", "text"),
    [
        (b'S -> "a"\r\n\x1a', 'S -> "a"\n'),
        (b'S -> "\xe9"\r\n\x1a', 'S -> "é"\n'),
        (b'S -> "\x1b[0m"', 'S -> "\x1b[0m"'),
        ("S -> A\n".encode("utf-8-sig") * 2, "S -> A\n" * 2),
    ],
)
def test_marks_and_control_characters(data, text):
    assert decode(data, "g") == text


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
