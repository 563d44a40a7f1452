import math

import numpy as np
import pytest

import pcfgc
from pcfgc import Tree
from pcfgc.testing import Oracle, random_grammar, random_lattice, random_sentences
from pcfgc.treebank import read_trees

torch = pytest.importorskip("torch")

from pcfgc_torch import Inside  # noqa: E402

CYCLIC = """
S -> A B [0.5] | A [0.2] | S S [0.1] | ε [0.1] | "a" S "b" [0.1]
A -> "a" [0.6] | S [0.2] | ε [0.2]
B -> "b" [0.7] | A B [0.3]
"""


def tensor(values):
    return torch.tensor(np.array(values), dtype=torch.float64).requires_grad_()


def scores_for(inside, batch, length):
    """Random, but not above 0, so that cycles converge."""
    shapes = (length, len(inside.terminals)), (length + 1, length + 1, len(inside.labels))
    return [(-torch.rand(batch, *shape).double()).requires_grad_() for shape in shapes]


@pytest.mark.parametrize("seed", range(25))
def test_totals_counts_and_best_weights_are_the_parsers(seed):
    grammar = random_grammar(seed)
    sentences, weights = random_sentences(grammar, seed), tensor([grammar.weights] * 6)
    inside, parser = Inside(grammar), pcfgc.Parser(grammar)
    weights = weights[: len(sentences)]
    totals, parses = inside(sentences, weights), inside.best(sentences, weights)
    (counts,) = torch.autograd.grad(totals.sum(), weights)
    for sentence, total, own, parse in zip(sentences, totals.tolist(), counts, parses, strict=True):
        result = parser.parse(sentence)
        assert total == pytest.approx(result.inside)
        assert own.numpy() == pytest.approx(result.expected_counts, abs=1e-9)
        assert (parse and parse.logprob) == (result.best and pytest.approx(result.best.logprob))


@pytest.mark.parametrize("seed", range(25))
def test_span_scores_count_for_every_node_that_is_not_empty(seed):
    grammar = random_grammar(seed)
    inside, tokens = Inside(grammar), random_sentences(grammar, seed, longest=3)[-1] or ["a"]
    lattice = random_lattice(grammar, tokens, seed)
    spans = scores_for(inside, 1, lattice.length)[1]

    def score(label, start, end):
        return spans[0, start, end, inside.labels.index(label)].item() if start < end else 0.0

    oracle = Oracle(grammar, lattice)
    total = oracle._sum(lambda rule, span: math.exp(score(grammar.symbols[rule.lhs].label, *span)))
    assert inside([lattice], spans=spans).exp().item() == pytest.approx(total)
    if total:
        (best,) = inside.best([lattice], spans=spans)
        rivals = [best, *pcfgc.Parser(grammar).parse_lattice(lattice).k_best(30)]
        scores = [
            oracle.weigh(parse.derivation) + sum(score(*node) for node in parse.tree.constituents())
            for parse in rivals
        ]
        assert best.logprob == pytest.approx(scores[0]) == max(scores)


def test_gradcheck_through_empty_rules_and_cycles():
    inside, sentences = Inside(grammar := pcfgc.loads(CYCLIC)), ["a b", "a a b", ""]
    trees = [parse.tree for parse in inside.best(sentences)]
    for weights in (grammar.weights, [grammar.weights - n / 5 for n in range(3)]):
        inputs = [tensor(weights), *scores_for(inside, 3, 3)]
        assert torch.autograd.gradcheck(lambda *x: inside(sentences, *x), inputs, fast_mode=True)
        assert torch.autograd.gradcheck(
            lambda *x: inside.loss(sentences, trees, *x), inputs, fast_mode=True
        )


def test_marginals_are_the_gradients_and_the_posteriors():
    inside = Inside(grammar := pcfgc.load("telescope"))
    sentences = ["I saw the man with the telescope", "I saw I"]
    inputs = [tensor([grammar.weights] * 2), *scores_for(inside, 2, 8)]
    gradients = torch.autograd.grad(inside(sentences, *inputs).sum(), inputs)
    torch.testing.assert_close(tuple(inside.marginals(sentences, *inputs)), gradients)
    spans = inside.marginals(sentences).spans[0]
    found = {
        (inside.labels[k], i, j): spans[i, j, k].item() for i, j, k in spans.nonzero().tolist()
    }
    assert found == pytest.approx(pcfgc.Parser(grammar).parse(sentences[0]).posteriors)


def test_weights_far_below_the_range_of_a_float():
    grammar = pcfgc.loads(
        '%weights raw\nS -> A A [1e-400] | B C [1]\nA -> A A [1e-90] | "x" [1e-900]\n'
        'B -> B B [1] | "x" [1]\nC -> "y" [1]'
    )
    weights, result = tensor(grammar.weights), pcfgc.Parser(grammar).parse("x x x x")
    (total,) = Inside(grammar)(["x x x x"], weights)
    assert total.item() == pytest.approx(math.log(5) - (400 + 180 + 3600) * math.log(10))
    assert torch.autograd.grad(total, weights)[0].numpy() == pytest.approx(result.expected_counts)


def test_rules_can_be_switched_on_and_off():
    inside = Inside(pcfgc.loads('S -> "x" [1] | S "y" [0]'))
    weights = tensor([[0, -math.inf], [-1, -2]])
    totals = inside(["x y"] * 2, weights)
    assert totals.tolist() == [-math.inf, pytest.approx(-3)]
    assert torch.autograd.grad(totals.sum(), weights)[0].tolist() == [[0, 0], [1, 1]]


def test_a_number_of_tokens_may_be_any_terminals():
    inside = Inside(pcfgc.loads("S -> <n> <v> [0.75] | <v> <n> [0.25]"))
    terminals = torch.tensor([[[0.1, 0.9], [0.4, 0.6]]]).log()
    assert inside.terminals == ["n", "v"]
    assert inside([2], terminals=terminals).exp().item() == pytest.approx(0.045 + 0.09)
    (best,) = inside.best([2], terminals=terminals)
    assert str(best.tree) == "(S v n)"
    assert inside.loss([2], [best.tree], terminals=terminals).item() == pytest.approx(math.log(1.5))


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        ('S -> A | B | A A\nA -> "x" | "x" "x"\nB -> "x"+ | A\n%label A B', "x x"),
        ('%left "+"\nE -> E "+" E | E "*" E | "x"', "x + x + x * x"),
        ('S -> A | A A | "x" A\nA -> "x" | "x" "x" | S "y"\n%hide S', "x x"),
        ('S -> A B | B\nA -> "new york" | "new" | ε\nB -> "york"? re"c.*"', "new york city"),
    ],
)
def test_the_loss_sums_over_the_derivations_of_a_tree(text, sentence):
    inside = Inside(grammar := pcfgc.loads(text))
    result, chances = pcfgc.Parser(grammar).parse(sentence), {}
    for parse in result.parses():
        chances[parse.tree] = chances.get(parse.tree, 0) + math.exp(parse.logprob - result.inside)
    sentences, trees = [sentence] * len(chances), list(chances)
    assert (-inside.loss(sentences, trees)).exp().tolist() == pytest.approx([*chances.values()])
    scores = [x.expand(len(trees), *x.shape[1:]) for x in scores_for(inside, 1, 7)]
    assert (-inside.loss(sentences, trees, None, *scores)).exp().sum().item() == pytest.approx(1)


def test_a_tree_that_precedence_rules_out_has_no_loss():
    inside = Inside(pcfgc.loads('%left "+"\nE -> E "+" E | "x"'))
    with pytest.raises(pcfgc.PcfgcError, match="tree 1"):
        inside.loss(["x + x + x"], read_trees("(E (E x) + (E (E x) + (E x)))"))


def test_bad_input_is_refused():
    inside = Inside(grammar := pcfgc.loads(CYCLIC))
    (other,) = read_trees("(S (B b) (A a))")
    for message, call in {
        "weights of shape \\(10,\\), not \\(3,\\)": lambda: inside(["a"], torch.zeros(3)),
        "NaN": lambda: inside(["a"], torch.full((10,), math.nan)),
        "spans of shape": lambda: inside(["a b"], spans=torch.zeros(1, 2, 2, 3)),
        "sentence 1 is NaN": lambda: inside(["a"], terminals=torch.full((1, 1, 2), math.inf)),
        "infinite|diverge": lambda: inside(["a"], torch.zeros(len(grammar))),
        "derives itself": lambda: inside(["a"], spans=torch.full((1, 2, 2, 3), 5.0)),
        "tree 1 has weight 0": lambda: inside.loss(["b a"], [other]),
        "no tree that": lambda: inside.loss(["a"], [Tree("X", ("a",))]),
    }.items():
        with pytest.raises(pcfgc.PcfgcError, match=message):
            call()
