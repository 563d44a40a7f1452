"""Published answers for large public grammars."""

import numpy as np
import pytest

import pcfgc


def sentences(folder):
    return [line.split() for line in (folder / "sentences.txt").read_text().splitlines()]


@pytest.fixture(scope="module")
def wsj(data):
    folder = data / "wsj"
    return (
        pcfgc.load(folder / "markov2.pcfg"),
        sentences(folder),
        np.loadtxt(folder / "expected.tsv"),
    )


@pytest.mark.parametrize(("backend", "step"), [("cyk", 1), ("earley", 25)])
def test_wsj_scores(wsj, backend, step):
    grammar, lines, expected = wsj
    results = list(pcfgc.Parser(grammar, backend).parse_many(lines[::step], jobs=2))
    found = [(result.best.logprob, result.inside) for result in results]
    assert found == pytest.approx(expected[::step], abs=1e-5)
    for result in results:
        assert result.best.tree.leaves() == result.tokens
        assert grammar.weights[result.best.rules].sum() == pytest.approx(result.best.logprob)


def test_wsj_pruning_mostly_finds_the_best_and_always_a_tree(wsj):
    grammar, lines, expected = wsj
    for options, share in [({}, 0.95), ({"beam": 2, "threshold": 1}, 0)]:
        results = pcfgc.Parser(grammar, "pruned-cyk", **options).parse_many(lines)
        losses = expected[:, 0] - [result.best.logprob for result in results]
        assert losses.min() > -1e-5
        assert share <= (losses < 1e-5).mean()
    assert losses.max() > 1


def test_wsj_backends_agree_on_k_best_and_posteriors(wsj):
    grammar, lines, _ = wsj
    line = next(line for line in lines if len(line) == 11)
    cyk, earley = (pcfgc.Parser(grammar, name).parse(line) for name in ("cyk", "earley"))
    assert [p.logprob for p in cyk.k_best(200)] == pytest.approx(
        [p.logprob for p in earley.k_best(200)]
    )
    assert np.allclose(cyk.expected_counts, earley.expected_counts)
    assert cyk.posteriors == pytest.approx(earley.posteriors)


def test_wsj_long_sentence_on_two_threads(wsj):
    grammar, lines, _ = wsj
    tokens = [word for line in lines[:5] for word in line][:110]
    parser = pcfgc.Parser(grammar)
    alone, shared = parser.parse(tokens), parser.parse(tokens, jobs=2)
    assert (alone.best, alone.inside, alone.backend) == (shared.best, shared.inside, "cyk")


@pytest.mark.parametrize("backend", ["cyk", "earley"])
@pytest.mark.parametrize("name", ["atis", "commandtalk"])
def test_published_tree_counts(data, name, backend):
    parser = pcfgc.Parser(pcfgc.load(data / name / f"{name}.cfg"), backend)
    published = list(map(int, (data / name / "counts.txt").read_text().split()))
    assert [parser.parse(line).count for line in sentences(data / name)] == published


def test_commandtalk_cnf_is_no_larger_than_pyformlangs(data):
    cnf = pcfgc.compile(pcfgc.load(data / "commandtalk" / "commandtalk.cfg"))
    assert cnf.properties.cnf
    assert len(cnf) <= 133_428


def test_wsj_int16_batches_give_the_float64_charts_trees(wsj):
    grammar, lines, _ = wsj
    parser = pcfgc.Parser(grammar)
    found = [result.best for result in parser.parse_many(lines)]
    assert found == [parser.parse(line).k_best(2)[0] for line in lines]
