import json

import pytest

import pcfgc


@pytest.mark.parametrize("name", ["arithmetic", "json", "voice", "brackets"])
def test_samples_parse_again_to_the_same_tree(name):
    grammar = pcfgc.load(name)
    sampler, parser = pcfgc.Sampler(grammar), pcfgc.Parser(grammar)
    samples = list(sampler.samples(25, seed=4, max_length=15))
    assert [own.tokens for own in samples[:9]] == list(sampler.sentences(9, seed=4, max_length=15))
    for sample in [*samples, *sampler.shortest_samples(5)]:
        best = parser.parse(sample.text).best
        assert (best.tree, best.logprob) == (sample.tree, pytest.approx(sample.logprob))
        ours, theirs = (
            [(n.name, n.end, n.span) for n in t.subtrees()] for t in (best.tree, sample.tree)
        )
        assert ours == theirs


def test_a_pattern_is_not_filled_with_a_keyword_and_no_space_is_added_that_is_not_skipped():
    sampler = pcfgc.Sampler(pcfgc.loads('%tokenizer grammar\n%skip\nS -> "a" re"[abc]"'))
    assert {sample.text for sample in sampler.samples(30, seed=0)} == {"ab", "ac"}


def test_classes_are_filled_with_words_that_the_tagger_puts_in_them():
    grammar = pcfgc.loads('%unknown 0.9\nS -> "the" N\nN -> "dog" | "cats" | "Rex"')
    parser, samples = pcfgc.Parser(grammar), list(pcfgc.Sampler(grammar).samples(20, seed=1))
    assert len({sample.text for sample in samples}) > 10
    for sample in samples:
        assert "<" not in sample.text
        assert parser.parse(sample.text).best.logprob == pytest.approx(sample.logprob)


def test_a_pattern_without_a_token_is_refused():
    with pytest.raises(pcfgc.GrammarError, match="found no token"):
        pcfgc.Sampler(pcfgc.loads('S -> re"a b"'))


def test_jsonl_labels_the_slots(run):
    for line in run("sample", "voice", "--format", "jsonl", "--seed", 1).stdout.splitlines():
        record = json.loads(line)
        (command,) = [node for node in record["tree"]["children"] if node.get("name")]
        assert record["logprob"] < 0
        words = record["tokens"][command["start"] : command["end"]]
        assert record["text"][slice(*command["span"])] == " ".join(words)
