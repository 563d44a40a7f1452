import math
from collections import defaultdict

import numpy as np
import pytest
from pcfgc_models import Latent
from pcfgc_models.latent.inside_outside import empty_chart, fill
from pcfgc_models.latent.parsing import LatentSearch
from pcfgc_models.latent.tensors import Layout, Shape
from pcfgc_models.search import gold_forest

import pcfgc
from pcfgc.plugin import LEAF, Training
from pcfgc.treebank import binarize, induce
from tests.plugins.models.samples import MIXED, SENTENCES, coarse_parses, span_posteriors, trees

CASES = "".join(
    f"(S (NP (PRP {subject})) (VP (V {verb}) (NP (PRP {other}))))\n" * 3
    for subject in ("we", "they")
    for verb in ("see", "know")
    for other in ("us", "them")
)


@pytest.fixture(scope="module")
def product():
    return induce(trees(MIXED), model="latent(grammars=2,cycles=2,prune=0)")


def weigh(model, latent, derivation):
    """One tree's probability, summed over all its states, and its anchored rules."""
    (layout, weights), stack, anchored, position = latent, [], [], 0
    for step in derivation.tolist():
        if step >= LEAF:
            stack.append((np.ones(1), position, position := position + 1))
            continue
        rule = model.rules[step]
        below = [stack.pop() for _ in rule.rhs][::-1]
        first = layout.rows_of(np.array([step]))[0]
        rows = layout.matrix(weights, rule.lhs)[first : first + layout.rows[step]]
        split = len(below[0][0])
        inside = (below[0][0] @ rows[:split]) * (below[1][0] @ rows[split:] if below[1:] else 1)
        stack.append((inside, below[0][1], below[-1][2]))
        anchored.append((step, below[0][1], below[0][2], below[-1][2]))
    return stack[0][0].item(), anchored


@pytest.mark.parametrize("sentence", SENTENCES)
def test_unpruned_it_agrees_with_a_sum_over_every_tree(product, sentence):
    parses, grammars = coarse_parses(product, sentence), LatentSearch.of(product).grammars
    scores, totals, mixture = np.zeros(len(parses)), [], []
    for latent in grammars:
        weighed, uses = [weigh(product, latent, p.derivation) for p in parses], defaultdict(float)
        totals.append(total := sum(chance for chance, _ in weighed))
        for parse, (chance, anchored) in zip(parses, weighed, strict=True):
            mixture.append((parse.tree, chance / total))
            for rule in anchored:
                uses[rule] += chance / total
        scores += [sum(math.log(uses[rule]) for rule in anchored) / 2 for _, anchored in weighed]
    result = pcfgc.Parser(product).parse(sentence)
    assert result.inside == pytest.approx(math.log(np.mean(totals)))
    assert result.posteriors == pytest.approx(span_posteriors(mixture), abs=1e-6)
    assert [p.logprob for p in result.k_best(5)] == pytest.approx(
        sorted(scores)[::-1][:5], abs=1e-7
    )
    assert pcfgc.Parser(product).parse(sentence).best.tree == parses[scores.argmax()].tree


def test_each_state_has_a_distribution_over_its_rules(product):
    for layout, weights in LatentSearch.of(product).grammars:
        assert layout.states.max() > 1
        for symbol in layout.shape.symbols:
            matrix, rows = layout.matrix(weights, symbol), layout.row_states(symbol)
            groups = np.where(rows.is_second, rows.rules, -1)
            for group in set(groups.tolist()):
                assert matrix[groups == group].sum(0) == pytest.approx(1, abs=1e-5)


def test_the_e_step_gives_the_slope_of_the_likelihood_even_past_one_vector():
    treebank = binarize(trees(MIXED)[-2:], lambda parent, children: 0)
    shape, (forest, cuts), random = (
        Shape(treebank.grammar),
        gold_forest(treebank),
        np.random.default_rng(0),
    )
    states = np.ones(shape.size + 1, np.int64)
    states[[treebank.grammar.names()[name] for name in ("NP", "S", "PP", "NNS")]] = 9, 2, 3, 10
    layout = Layout(shape, states)
    weights, step = (layout.unpacked(random.random(layout.parameters)) for _ in range(2))

    def likelihood(weights, counts):
        fill(chart := empty_chart(forest, layout), weights, np.zeros(len(forest)), cuts, counts)
        return chart.scales[cuts[1:] - 1].sum()

    before = likelihood(weights, slopes := layout.zeros())
    after = likelihood(weights + 1e-7 * step, layout.zeros())
    assert (after - before) / 1e-7 == pytest.approx(slopes @ step, rel=1e-4)


def test_it_finds_a_case_that_the_labels_do_not_show():
    def preference(cycles):
        parser = pcfgc.Parser(induce(trees(CASES), model=f"latent(cycles={cycles})"))
        return parser.parse("we see them").inside - parser.parse("them see we").inside

    assert preference(0) == pytest.approx(0, abs=1e-6)
    assert preference(2) > math.log(10)


def test_a_seed_gives_the_same_bytes_on_any_number_of_threads(run, tmp_path):
    (tmp_path / "t.mrg").write_text(MIXED)

    def trained(*options):
        arguments = "--model", "latent", "--grammars", 2, "--cycles", 1, "-o", tmp_path / "m.pcfgc"
        done = run("induce", tmp_path / "t.mrg", *arguments, *options)
        assert "grammar 2 of 2, cycle 1 of 1: " in done.stderr
        return (tmp_path / "m.pcfgc").read_bytes()

    assert trained() == trained("--jobs", 2) != trained("--seed", 1)


def test_a_stopped_training_leaves_a_model():
    kept = []

    def stop(line):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Latent(grammars=3).induce(
            trees(MIXED), Training(induce=None, report=stop, keep=kept.append)
        )
    model = kept[-1]()
    assert 1 < model.model.arrays["states"].max() <= 2
    assert pcfgc.Parser(model).parse(SENTENCES[0]).best


def test_one_grammar_can_be_written_as_an_ordinary_one(run, tmp_path):
    (tmp_path / "t.mrg").write_text(MIXED)
    for name in ("m.pcfgc", "g.pcfg"):
        options = "--model", "latent", "--cycles", 2, "--prune", 0, "-o", tmp_path / name
        run("induce", tmp_path / "t.mrg", *options)
    run("compile", tmp_path / "m.pcfgc", "--passes", "", "-o", tmp_path / "h.pcfg")
    assert (tmp_path / "g.pcfg").read_text() == (tmp_path / "h.pcfg").read_text()
    model, plain = (pcfgc.Parser(pcfgc.load(tmp_path / name)) for name in ("m.pcfgc", "g.pcfg"))
    for sentence in SENTENCES[:3]:
        own, exact = model.parse(sentence), plain.parse(sentence)
        assert exact.exact and exact.inside == pytest.approx(own.inside, abs=1e-3)
        assert exact.mbr() == own.mbr()
    assert len(run("sample", tmp_path / "g.pcfg", "-n", 3, "--seed", 1).stdout.splitlines()) == 3


def test_a_product_is_no_ordinary_grammar(product, run, tmp_path):
    with pytest.raises(pcfgc.PcfgcError, match="train one alone"):
        pcfgc.dumps(product)
    (tmp_path / "t.mrg").write_text(MIXED)
    options = "--model", "latent", "--grammars", 2, "-o", tmp_path / "g.pcfg"
    assert "NAME.pcfgc" in run("induce", tmp_path / "t.mrg", *options).stderr
