import hashlib
import json
import math
import random
import struct
import subprocess
import sys
from pathlib import Path

import pytest
from pytest import approx

import pcfgc
from pcfgc.formats.stored.codec import read_stored, write_stored
from pcfgc.loading import save
from pcfgc.pipeline import supply

FIXTURE = Path(__file__).with_name("cycles-v1.pcfgc")
PREFIX = "<8sIQQ32s"


def unpacked(data):
    """Follows docs/reference/formats.md, not the reader."""
    size, body = struct.unpack_from(PREFIX, data)[2], data[struct.calcsize(PREFIX) :]
    return json.loads(body[:size]), body[size:]


def sealed(header, arrays, version=1):
    text = header if isinstance(header, bytes) else json.dumps(header).encode()
    checksum = hashlib.sha256(text + arrays).digest()
    prefix = struct.pack(PREFIX, b"\x89PCFGC\r\n", version, len(text), len(arrays), checksum)
    return prefix + text + arrays


def answers(grammar, sentence):
    result = pcfgc.Parser(grammar, "cyk").parse(sentence)
    return result.inside, result.count, [(str(p.tree), p.logprob) for p in result.k_best(5)]


@pytest.mark.parametrize("shape", [supply, pcfgc.compile, lambda g: pcfgc.compile(g, "normalize")])
@pytest.mark.parametrize(
    ("name", "sentence"),
    [("cycles", "well yes"), ("brackets", "([])[]"), ("arithmetic", "2 * ( 3 + 4.5 )")],
)
def test_it_gives_the_answers_of_what_was_stored(shape, name, sentence, tmp_path):
    grammar = shape(pcfgc.load(name))
    save(grammar, tmp_path / "g.pcfgc")
    again = pcfgc.load(tmp_path / "g.pcfgc")
    assert answers(again, sentence) == answers(grammar, sentence)
    assert [str(stage) for stage in again.stages] == [str(stage) for stage in grammar.stages]
    assert write_stored(again) == (tmp_path / "g.pcfgc").read_bytes()


def test_it_keeps_places_and_warnings_but_not_the_folder(tmp_path):
    (tmp_path / "g.pcfg").write_text('%scale 0.5\nS -> A\n%import "a.pcfg"')
    (tmp_path / "a.pcfg").write_text('\nA -> "é" | "é"')
    data = write_stored(pcfgc.load(tmp_path / "g.pcfg"))
    again = read_stored(data, "g.pcfgc")
    span = again.span_of(again.names()["A"])
    assert (span.file, span.line, span.text) == ("a.pcfg", 2, 'A -> "é" | "é"')
    assert [(note.code, note.span.file) for note in again.written.notes] == [
        ("repeated-rule", "a.pcfg")
    ]
    assert again.scale == math.log(0.5)
    assert bytes(tmp_path) not in data


def test_version_1_keeps_opening():
    result = pcfgc.Parser(pcfgc.load(FIXTURE), "cyk").parse("well yes")
    assert str(result.best.tree) == "(Reply (Pause well) (Answer yes))"
    assert (result.best.logprob, result.count) == (approx(math.log(0.8 * 0.3 * 0.6)), math.inf)


def test_loading_imports_no_parser_or_detector():
    code = (
        "import sys, pcfgc; pcfgc.load(sys.argv[1]);"
        "print({'lark', 'chardet', 'numba'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", code, FIXTURE], capture_output=True, text=True)
    assert done.stdout == "set()\n"


def test_any_truncation_or_changed_byte_is_noticed():
    data = FIXTURE.read_bytes()
    for at in [*range(70), *range(70, len(data), 37)]:
        with pytest.raises(pcfgc.PcfgcError, match="truncated"):
            read_stored(data[:at], "g")
        with pytest.raises(pcfgc.PcfgcError, match=r"altered|truncated|newer|not a stored"):
            read_stored(data[:at] + bytes([data[at] ^ 4]) + data[at + 1 :], "g")
    with pytest.raises(pcfgc.PcfgcError, match="altered"):
        read_stored(data + b"\n", "g")


def test_a_newer_version_says_so():
    with pytest.raises(pcfgc.PcfgcError, match="newer pcfgc: it has format version 3"):
        read_stored(sealed(*unpacked(FIXTURE.read_bytes()), version=3), "g")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda h: h["stages"][0].update(lhs=["<i8", 0, 10**15]), "larger than the file"),
        (lambda h: h["stages"].extend(h["stages"][1:] * 9), "larger than the file"),
        (lambda h: h["stages"].extend(h["stages"][1:] * 99), "stages"),
        (lambda h: h["stages"][1].update(nodes=10**12), "helpers"),
        (lambda h: h["stages"][0].update(lhs=["O", 0, 1]), "right type"),
        (lambda h: h["stages"][0].update(start=10**30), "does not exist"),
        (lambda h: h["stages"][0].update(scale=math.nan), "not finite"),
        (lambda h: h["names"].__setitem__(0, "\ud800"), "not all text"),
        (lambda h: h["names"].__setitem__(0, h["names"][1]), "same name"),
        (lambda h: h["files"].clear(), "outside the source"),
    ],
)
def test_a_right_checksum_is_not_trusted(change, message):
    header, arrays = unpacked(FIXTURE.read_bytes())
    change(header)
    with pytest.raises(pcfgc.PcfgcError, match=f"not a sound stored grammar: .*{message}"):
        read_stored(sealed(header, arrays), "g")


def slots(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from slots(value[key])


def test_resealed_mutations_load_and_parse_or_fail_cleanly(tmp_path):
    rng, data, refused = random.Random(1), FIXTURE.read_bytes(), 0
    for _ in range(120):
        header, arrays = unpacked(data)
        if rng.random() < 0.3:
            holder, key = rng.choice(list(slots(header)))
            holder[key] = rng.choice([None, -1, 0, 1, 7, 2**70, 0.5, True, "", "<i8", [], {}])
        else:
            at = rng.randrange(header["stages"][0]["lhs"][1], len(arrays))
            arrays = (
                arrays[:at] + bytes([rng.choice([0, 1, 2, 5, 127, 254, 255])]) + arrays[at + 1 :]
            )
        (tmp_path / "g.pcfgc").write_bytes(sealed(header, arrays))
        try:
            answers(pcfgc.load(tmp_path / "g.pcfgc"), "well yes")
        except pcfgc.PcfgcError:
            refused += 1
    assert 20 < refused < 120


def test_a_source_whose_name_is_not_text(tmp_path):
    source = tmp_path / "caf\udce9.pcfg"
    try:
        source.write_text('S -> "a" [0.5]\nS -> "a" [0.5]\n')  # the repeat leaves a note
    except (OSError, UnicodeError):
        pytest.skip("the file system takes only text for names")
    pcfgc.save(pcfgc.load(source), tmp_path / "g.pcfgc")
    written = pcfgc.load(tmp_path / "g.pcfgc").written
    assert written.files[0].name == written.notes[0].span.file == "caf\\udce9.pcfg"


def test_a_file_of_version_2_keeps_what_its_directives_declared():
    grammar = pcfgc.load(FIXTURE.with_name("sums-v2.pcfgc"))
    result = pcfgc.Parser(grammar).parse("1+2; +3")
    assert (str(result.best.tree), result.count) == ("(E (E (E 1) + (E 2)) + (E 3))", 1)
    assert (result.best.tree.name, len(grammar.written.examples)) == ("add", 1)


def test_json_says_that_it_drops_examples(caplog):
    pcfgc.dumps(pcfgc.loads('%accept "a"\nS -> "a"'), "json")
    assert "%accept" in caplog.text
