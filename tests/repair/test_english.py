"""The fewest edits with a real tagger, whose tags depend on capitals and on neighbours."""

import pytest
from attrs import evolve

import pcfgc
from pcfgc.repair import Corrector


@pytest.fixture(scope="module")
def corrector():
    grammar = pcfgc.load("english")
    plain = evolve(grammar.reading, taggers=("english",))  # that one has no error model
    return Corrector(pcfgc.Parser(evolve(grammar, reading=plain)))


@pytest.mark.parametrize(
    ("typed", "repaired", "distance"),
    [
        ("He eat an apples.", "He eats an apple.", 2),
        ("Him eats apples.", "He eats apples.", 1),
        ("These dog barks.", "This dog barks.", 1),
        ("He don't like it.", "He doesn't like it.", 1),
        ("THEM ARE HAPPY", "THEY ARE HAPPY", 1),
    ],
)
def test_repairs_are_natural(corrector, typed, repaired, distance):
    found = corrector.correct(typed)
    assert (found.repaired, found.distance) == (repaired, distance)
