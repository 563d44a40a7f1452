"""Weighted repairs, with a toy error model, against hand sums and against trying every mix."""

import itertools
import math
import pickle
import random

import pytest

import pcfgc
from pcfgc.plugin import Change, ErrorModel, Tagger, hookimpl
from pcfgc.repair import Corrector, render_correction

GRAMMAR = """
%tagger toy
S  -> NP VP
NP -> "dogs" [0.5] | "the" "dogs" [0.3] | "cats" [0.199] | "digs" [0.001]
VP -> "bark" [0.6] | "chase" NP [0.3] | "look" "up to" NP [0.1]
"""


class Toy(ErrorModel):
    unanalysed_cost = 2.0

    def __init__(self, table):
        self.table = table

    def changes(self, tokens):
        for (old, new), cost in self.table.items():
            for start in range(len(tokens) - len(old.split()) + 1):
                if list(tokens[start : (end := start + len(old.split()))]) == old.split():
                    yield Change(start, end, new, cost, f"{old} for {new}")

    def piece_cost(self, symbol):
        return 3.0

    def token_cost(self, token):
        return 8.0


def corrector(table, **options):
    class ToyTagger(Tagger):
        name = "toy"

        def prepare(self, grammar):
            return lambda tokens: ()

        def error_model(self):
            return Toy(table)

    class Plugin:
        @hookimpl
        def pcfgc_taggers(self):
            return [ToyTagger]

    plugins = pcfgc.Plugins([Plugin()])
    grammar = pcfgc.loads(GRAMMAR, plugins=plugins)
    return Corrector(pcfgc.Parser(grammar, plugins=plugins, **options))


@pytest.mark.parametrize(("margin", "repaired"), [(-0.1, "dogs bark"), (0.1, "digs bark")])
def test_a_far_fetched_reading_is_mended_if_the_gain_pays(margin, repaired):
    found = corrector({("digs", "dogs"): math.log(0.5 / 0.001) + margin}).correct("digs bark")
    assert (found.repaired, found.analysed, found.grammatical) == (repaired, True, margin > 0)


@pytest.mark.parametrize("backend", ["cyk", "earley"])
def test_two_cheap_edits_beat_a_dear_one(backend):
    table = {("a", "the"): 1.0, ("cats", "dogs"): 1.0, ("a", ""): 5.0}
    found = corrector(table, backend=backend).correct("a cats bark")
    assert found.repaired == "the dogs bark"
    assert found.logprob == pytest.approx(math.log(0.3 * 0.6))
    assert [edit.reason for edit in found.edits] == ["a for the", "cats for dogs"]


def test_an_unconvincing_repair_is_not_made():
    # In pieces it costs 2 + 3 + 8 and the weight of "dogs". Mended, it costs 20.
    found = corrector({("barks", "bark"): 20.0}).correct("dogs barks")
    assert (found.repaired, found.edits, found.tree) == ("dogs barks", (), None)
    assert (found.grammatical, found.distance, found.record()["analysed"]) == (False, None, False)
    assert render_correction(found).endswith("no repair: the sentence could not be analysed")


def test_a_piece_is_mended_in_a_sentence_that_does_not_parse():
    found = corrector({("barks", "bark"): 2.0}).correct("well  dogs barks   eh")
    assert (found.repaired, found.analysed, found.error) == ("well  dogs bark   eh", False, None)
    assert render_correction(found).endswith("the sentence as a whole could not be analysed")


def test_a_dear_change_must_make_the_whole_sentence_parse(monkeypatch):
    monkeypatch.setattr(Toy, "dearest_in_pieces", 1.5)
    mender = corrector({("barks", "bark"): 2.0, ("dog", "dogs"): 1.0})
    assert mender.correct("dog barks").repaired == "dogs bark"
    assert mender.correct("dog barks eh").repaired == "dogs barks eh"


def test_a_required_change_is_made_against_the_weights():
    assert corrector({("dogs", "digs"): -math.inf}).correct("dogs bark").repaired == "digs bark"


def test_a_word_changes_once_however_much_a_change_pays():
    table = {("dogs", "cats"): -9.0, ("cats", "dogs"): -9.0}
    assert corrector(table).correct("dogs bark").repaired == "cats bark"


def test_a_long_line_is_mended_all_along():
    found = corrector({("barks", "bark"): 2.0}).correct("dogs barks . " * 400)
    assert found.repaired == "dogs bark . " * 400


def test_a_bad_change_is_the_plugin_s_fault():
    with pytest.raises(pcfgc.PcfgcError, match="bad span or cost"):
        corrector({("dogs", "cats"): math.nan}).correct("dogs bark")


def test_the_repair_is_the_best_mix_of_changes():
    rng, words = random.Random(0), ["dogs", "cats", "digs", "the", "chase", "bark", "look", "to"]
    plain = corrector({}).parser
    mended = 0
    for _ in range(40):
        # Only these strangers have changes, so that no repair leads on to another.
        table = {
            (old, new): rng.uniform(0, 3)
            for old in "xyz"
            for new in rng.sample([*words, "the dogs", "look up to"], 6)
        }
        typed = rng.choices(["x", "y", "z", "dogs"], k=rng.randint(2, 3))
        choices = [
            [(new, cost) for (old, new), cost in table.items() if old == word] or [(word, 0.0)]
            for word in typed
        ]
        scores = [
            best.logprob - sum(cost for _, cost in mix)
            for mix in itertools.product(*choices)
            if (best := plain.parse(" ".join(word for word, _ in mix)).best)
        ]
        if (found := corrector(table).correct(typed)).analysed:
            paid = sum(table[edit.old, edit.new] for edit in found.edits)
            assert found.logprob - paid == pytest.approx(max(scores))
            mended += 1
        else:  # pieces cost at least 2 + 3
            assert max(scores, default=-math.inf) < -5
    assert mended > 15


@pytest.mark.parametrize(
    ("table", "typed", "repaired"),
    [
        ({("", "chase"): 1.0}, "dogs\tcats", "dogs\tchase cats"),
        ({("", "bark"): 1.0}, " dogs ", " dogs bark "),
        ({("", "dogs"): 1.0}, "  bark", "  dogs bark"),
        ({("", "up"): 1.0}, "dogs look to cats", "dogs look up to cats"),
        ({("oh", ""): 1.0}, " oh  dogs bark", " dogs bark"),
        ({("oh", ""): 1.0}, "dogs bark oh\n", "dogs bark\n"),
        ({("oh", ""): 1.0}, "dogs oh\n  bark", "dogs\n  bark"),
        ({("do gs", "dogs"): 1.0}, "do\ngs bark", "dogs\nbark"),
    ],
)
def test_the_layout_is_kept(table, typed, repaired):
    assert corrector(table).correct(typed).repaired == repaired


def test_a_grammar_without_an_error_model_has_no_reasons():
    mender = pickle.loads(pickle.dumps(Corrector(pcfgc.Parser(pcfgc.load("telescope")))))
    record = mender.correct("I sw I").record()
    assert "analysed" not in record
    assert "reason" not in record["edits"][0]
