import gzip
import io
import tracemalloc
import unicodedata

import pytest

from pcfgc import PcfgcError
from pcfgc.corpus import lines
from pcfgc.corpus.batch import PAUSE
from pcfgc.corpus.lines import Line, lines_of, read_lines

TEXTS = ["el niño vio a la señora", "", "le café est déjà prêt", "  ", "the end"]
CLEAN = "\n".join(TEXTS) + "\n"
SAVED = {
    "utf-8": CLEAN.encode(),
    "bom": CLEAN.encode("utf-8-sig"),
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "cr": CLEAN.replace("\n", "\r").encode(),
    "no last newline": CLEAN[:-1].encode(),
    "decomposed": unicodedata.normalize("NFD", CLEAN).encode(),
    "cp1252": CLEAN.encode("cp1252"),
    "utf-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "utf-32": CLEAN.encode("utf-32"),
    "joined files": b"".join(f"{text}\n".encode("utf-8-sig") for text in TEXTS),
}


class Pieces(io.RawIOBase):
    def __init__(self, pieces):
        self.pieces, self.rest = iter(pieces), b""

    def readable(self):
        return True

    def readinto(self, buffer):
        piece = self.rest or next(self.pieces, b"")
        piece, self.rest = piece[: len(buffer)], piece[len(buffer) :]
        buffer[: len(piece)] = piece
        return len(piece)


def pipe(pieces):
    """Gives its pieces one at a time."""
    return io.BufferedReader(Pieces(pieces))


def cut(data, size):
    return pipe(data[start : start + size] for start in range(0, len(data), size))


def read(stream, encoding=None):
    return [line for line in lines_of(stream, "-", encoding) if line is not PAUSE]


def texts(stream, encoding=None):
    return [None if line.problem else line.text for line in read(stream, encoding)]


@pytest.mark.parametrize("form", SAVED)
@pytest.mark.parametrize("size", [None, 1, 3, 4096])
def test_every_way_to_save_a_file_gives_the_same_lines(form, size):
    stream = cut(SAVED[form], size) if size else io.BytesIO(SAVED[form])
    assert read(stream) == [Line(number, text) for number, text in enumerate(TEXTS, 1)]


def test_lines_end_nowhere_else():
    text = "a\x0bb\x0cc\x1cd\x85e\u2028f\u2029g\x1b[0m\x00"
    assert texts(io.BytesIO(f"{text}\nnext".encode())) == [text, "next"]


@pytest.mark.parametrize(
    ("data", "right"),
    [(b"", []), (b"\xef\xbb\xbf", []), (b"\xff\xfe", []), (b"\n", [""]), (b"\r\r\n\n", [""] * 3)],
)
def test_empty_lines_are_lines_but_nothing_is_not(data, right):
    assert texts(io.BytesIO(data)) == right


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("open_", [io.BytesIO, lambda data: cut(data, 65536)])
def test_the_first_accent_may_come_very_late(encoding, open_):
    found = texts(open_((("x" * 999 + "\n") * 3000 + CLEAN).encode(encoding)))
    assert found[3000:] == TEXTS


def test_one_accent_is_enough_to_go_by():
    right = ["naïve", *["x" * 999] * 200, *TEXTS]
    assert texts(io.BytesIO("\n".join(right).encode("cp1252"))) == right


@pytest.mark.parametrize("place", [1, 2, 5])
def test_bad_bytes_cost_only_their_line(place):
    data = [text.encode() for text in TEXTS]
    data.insert(place, b"the \xff\xc3 man")
    assert texts(io.BytesIO(b"\n".join(data))) == [*TEXTS[:place], None, *TEXTS[place:]]
    piped = texts(pipe(line + b"\n" for line in data))
    assert piped[:place] + piped[place + 1 :] == TEXTS


@pytest.mark.parametrize("size", [1, 7, 4096])
def test_the_first_accented_line_decides(size):
    data = "café\n".encode() + "thé au lait\nwith milk\n".encode("cp1252")
    assert texts(cut(data, size)) == ["café", None, "with milk"]


@pytest.mark.parametrize("good", [1, 3, 100])
def test_a_binary_line_among_text_costs_only_itself_and_no_notice(good, caplog):
    around = b"I saw the man\n" * good
    data = around + b"a\0\xff b\n" + "café\nthé\n".encode() + around
    found = [
        line.problem is None
        for line in lines_of(io.BytesIO(data), f"{good}.txt")
        if line is not PAUSE
    ]
    assert found == [True] * good + [False] + [True] * (2 + good)
    assert not caplog.records


def test_bad_bytes_in_a_named_or_wide_encoding():
    assert texts(io.BytesIO(b"\xe9\n\x81\nb"), "cp1252") == ["é", None, "b"]
    lone = "a\n\ud800x\nb".encode("utf-16", "surrogatepass")
    assert texts(io.BytesIO(lone)) == ["a", None, "b"]


@pytest.mark.parametrize("end", [b"\n", b"\r"])
def test_a_line_is_given_before_any_more_is_read(end):
    def pieces():
        yield b"a" + end
        raise AssertionError("this would block")

    found = lines_of(pipe(pieces()), "-")
    assert [next(found), next(found)] == [Line(1, "a"), PAUSE]


def test_memory_is_flat_over_many_lines_and_one_too_long(monkeypatch):
    monkeypatch.setattr(lines, "LINE_CHARACTERS", 100_000)
    stream = pipe([b"a" * 999 + b"\n"] * 10_000 + [b"long " * 10_000] * 400 + [b"\nlast"])
    tracemalloc.start()
    odd = [line for line in lines_of(stream, "-") if line is not PAUSE and len(line.text) != 999]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    limit = "the line is past the limit of 100,000 characters"
    assert odd == [Line(10_001, "", limit), Line(10_002, "last")]
    assert peak < 2**20


def test_bad_files_are_named(tmp_path):
    path = tmp_path / "corpus.gz"
    with pytest.raises(PcfgcError, match=r"cannot read .*corpus\.gz"):
        list(read_lines(path))
    path.write_bytes(gzip.compress(CLEAN.encode(), mtime=0))
    with pytest.raises(PcfgcError, match=r"corpus\.gz is a binary file"):
        list(read_lines(path))
    with pytest.raises(PcfgcError, match="no encoding named 'hex'"):
        list(read_lines(path, "hex"))
