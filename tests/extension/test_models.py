"""The hook for models, through one that doubles the weight of every binary rule's use."""

import math
import pickle

import numpy as np
import pytest
from attrs import evolve, frozen
from pcfgc_cyk import Cyk

import pcfgc
from pcfgc.plugin import CHART_NEEDS, Backend, Chart, Model, ModelData, hookimpl


@frozen
class Boosted(Backend):
    needs = CHART_NEEDS
    factor: float

    def prepare(self, grammar):
        return Cyk().prepare(grammar)

    def chart(self, prepared, lattice):
        coarse = Cyk().chart(prepared, lattice)
        forest, chart = coarse.forest(), Chart(coarse.grammar, lattice)
        factors = (forest.grammar.arity[forest.rules] == 2) * math.log(self.factor)
        chart.forest = lambda k=None: evolve(forest, sorted_by=None, factors=factors)
        return chart


@frozen
class Boosting(Model):
    factor: float = 2.0

    def induce(self, trees, training):
        data = ModelData(self.name, {}, {"factor": np.full((1, 1), self.factor, np.float32)})
        grammar = evolve(training.induce(trees), model=data)
        training.keep(lambda: grammar)
        if training.seed == 13:
            raise KeyboardInterrupt
        return grammar

    def backend(self, grammar):
        return Boosted(float(grammar.model.arrays["factor"][0, 0]))


@hookimpl
def pcfgc_models():
    return [Boosting]


@pytest.fixture(params=[0, 13], ids=["finished", "interrupted"])
def model_file(request, run, tmp_path):
    (trees := tmp_path / "t.mrg").write_text("(S (A a) (B b))")
    options = ("--plugin", __file__, "--model", "boosting", "--factor", 3, "--plain")
    done = run("induce", trees, *options, "--seed", request.param, "-o", tmp_path / "m.pcfgc")
    assert done.exit_code == (130 if request.param else 0)
    return tmp_path / "m.pcfgc"


def test_a_stored_model_parses_by_its_own_weights(model_file):
    parser = pcfgc.Parser(pcfgc.load(model_file), plugins=pcfgc.Plugins([__file__]))
    result = pickle.loads(pickle.dumps(parser)).parse("a b")
    assert str(result.best.tree) == "(S (A a) (B b))"
    assert (result.best.logprob, result.inside) == pytest.approx((math.log(3),) * 2)
    assert result.posteriors["S", 0, 2] == pytest.approx(1)


@pytest.mark.parametrize(
    "line", ["compile", "sample", "surprisal", "correct", "train", "stats", "parse --backend cyk"]
)
def test_a_command_that_cannot_use_a_model_says_so(run, model_file, line):
    done = run(*line.split(), model_file, "--plugin", __file__, input="a b")
    assert (done.exit_code, "not a boosting model" in done.stderr) == (2, True)
