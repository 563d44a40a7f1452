"""Whether a kernel is compiled depends on time, so no answer may depend on it."""

import os
import subprocess
import sys

import pcfgc
from pcfgc.testing import random_grammar, random_sentences


def answers(grammar, sentences):
    for backend in ["cyk", "earley", "pruned-cyk"]:
        for result in pcfgc.Parser(grammar, backend).parse_many(sentences):
            yield backend, result.k_best(4), result.inside, result.count, result.error
            yield backend, result.expected_counts.tolist(), result.posteriors
    yield from map(pcfgc.LanguageModel(grammar).score, sentences)
    yield from map(pcfgc.Corrector(pcfgc.Parser(grammar)).correct, sentences[:2])
    sampler = pcfgc.Sampler(grammar)
    yield from map(str, sampler.trees(3, seed=0))
    yield from sampler.sentences(3, seed=0, max_length=12)


def test_compiled_and_uncompiled_kernels_give_the_same_bits():
    compiled, uncompiled = (
        subprocess.check_output(
            [sys.executable, __file__], text=True, env=os.environ | {"PCFGC_JIT": mode}
        ).splitlines()
        for mode in ["always", "never"]
    )
    assert compiled == uncompiled
    assert len(compiled) > 100


if __name__ == "__main__":
    for seed in range(3):
        grammar = random_grammar(seed)
        # The second set of weights is past the range of plain sums.
        for logs in [grammar.weights, grammar.weights * 300]:
            sentences = random_sentences(grammar, seed, count=2, longest=10)
            for answer in answers(grammar.with_weights(logs), sentences):
                print(seed, ascii(answer))
