"""Whatever is done to a valid file, it loads or is refused with a PcfgcError."""

import contextlib
import random

import pytest

import pcfgc
from pcfgc.loading import dumps
from tests.formats.samples import EVERY_KIND

PIECES = [
    *(bytes([byte]) for byte in b"\"'`\\|()[]{}<>#;:/*+?%=,.-_~ \t\n\r\x00\xff09"),
    *(b"->", b"-->", b"1e999", b"1e-999", b"9" * 400, b"nan", b"/*", b"1/0", "ε".encode()),
]


def mutated(rng, text):
    data = text.encode()
    for _ in range(rng.randint(1, 3)):
        at, other = sorted(rng.randint(0, len(data)) for _ in range(2))
        lines = data.splitlines(keepends=True)
        data = rng.choice(
            [
                data[:at] + rng.choice(PIECES) + data[at:],
                data[:at] + rng.choice(PIECES) + data[at + 1 :],
                data[:at] + data[at + rng.randint(1, 4) :],
                data[:at] + data[other:],
                data[:other] + data[at:],
                data[:other],
                b"".join(rng.sample(lines, len(lines))),
            ]
        )
    return data


def load_mutations(name, folder, seed, count):
    """How many were refused."""
    format, text, words = EVERY_KIND[name]
    rng, refused = random.Random(f"{name}{seed}"), 0
    path, lexicon = folder / "grammar", words and folder / "words"
    for _ in range(count):
        spare_rules = words and rng.random() < 0.5
        path.write_bytes(text.encode() if spare_rules else mutated(rng, text))
        if words:
            lexicon.write_bytes(mutated(rng, words) if spare_rules else words.encode())
        try:
            grammar = pcfgc.load(path, rng.choice([format, None]), lexicon=lexicon)
            with contextlib.suppress(pcfgc.GrammarError):
                dumps(
                    grammar,
                    rng.choice(["pcfg", "nltk", "json", "jsgf", "textbook", "gbnf", "lark"]),
                )
        except pcfgc.PcfgcError as error:
            refused += bool(str(error))
    return refused


@pytest.mark.parametrize("name", EVERY_KIND)
def test_mutations_never_crash(name, tmp_path):
    assert 0 < load_mutations(name, tmp_path, seed=0, count=40) < 40
