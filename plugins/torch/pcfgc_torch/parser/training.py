"""Trains the classifier on the frozen encoder's vectors, which are computed once."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, nll_loss

from pcfgc import Grammar, PcfgcError, Tree
from pcfgc.plugin import Training
from pcfgc.treebank import binarize
from pcfgc_torch.parser.classifier import Classifier
from pcfgc_torch.parser.encoder import Encoder
from pcfgc_torch.parser.pretrained import fetch
from pcfgc_torch.parser.processor import quick_type
from pcfgc_torch.parser.skeleton import Example, Outputs, examples, without_lexicon
from pcfgc_torch.parser.storage import stored
from pcfgc_torch.threads import using_threads

Item = TypeVar("Item")

_LONGEST = 300  # words; the memory for a tree's spans grows with the square
_BATCH_WORDS = 400
_LEAST_STEPS = 10  # in an epoch: a tiny treebank is gone through several times
_RATE, _WARMING = 2e-3, 1 / 15


class Encoded(NamedTuple):
    example: Example
    vectors: Tensor


def train(
    trees: Sequence[Tree], training: Training, name: str, layers: int, epochs: int
) -> Grammar:
    binarized = binarize(trees, lambda label, children: 0, training.function_tags)
    grammar = without_lexicon(binarized.grammar)
    usable = [own for own in examples(binarized) if len(own.words) <= _LONGEST]
    if not usable:
        raise PcfgcError(f"the neural model needs trees of at most {_LONGEST} words")
    with using_threads(training.jobs), torch.random.fork_rng([]):
        torch.manual_seed(training.seed % 2**63)
        pretrained = fetch(name, layers)
        encoder = pretrained.encoder()
        training.report(f"encoding {len(usable):,} sentences with {name}")
        encoded = list(_encode(encoder, usable))
        classifier = Classifier(encoder.size, *Outputs.of(grammar).sizes)
        for epoch, loss in enumerate(fit(classifier, encoded, epochs, training.seed), 1):
            training.keep(lambda: stored(grammar, pretrained, classifier))
            training.report(f"epoch {epoch} of {epochs}: loss {loss:.3f} a word")
    return stored(grammar, pretrained, classifier)


def _encode(encoder: Encoder, usable: list[Example]) -> Iterator[Encoded]:
    for batch in _batches(usable, lambda example: len(example.words)):
        vectors = encoder([example.words for example in batch])
        yield from map(Encoded, batch, (own.bfloat16() for own in vectors))


def _batches(items: Sequence[Item], length: Callable[[Item], int]) -> Iterator[list[Item]]:
    """Each of sentences of one length, which need no padding."""
    groups = defaultdict(list)
    for item in items:
        groups[length(item)].append(item)
    for words, group in groups.items():
        size = max(_BATCH_WORDS // words, 1)
        yield from (group[low : low + size] for low in range(0, len(group), size))


def fit(classifier: Classifier, encoded: list[Encoded], epochs: int, seed: int) -> Iterator[float]:
    """The mean loss of each epoch, as it ends."""
    sample = torch.cat([own.vectors for own in encoded[:: len(encoded) // 500 + 1]]).float()
    classifier.mean, classifier.spread = sample.mean(0), sample.std(0, correction=0) + 1e-2
    optimizer = torch.optim.AdamW(
        classifier.parameters(), _RATE, (0.9, 0.98), weight_decay=0.05, fused=True
    )
    rng = random.Random(seed)
    for epoch in range(epochs):
        batches = list(_batches(rng.sample(encoded, len(encoded)), lambda own: len(own.vectors)))
        batches *= -(-_LEAST_STEPS // len(batches))
        total = words = 0.0
        for step, batch in enumerate(rng.sample(batches, len(batches)), 1):
            done = (epoch + step / len(batches)) / epochs
            optimizer.param_groups[0]["lr"] = _RATE * min(done / _WARMING, 1.01 - done)
            optimizer.zero_grad()
            ((loss := _loss(classifier, batch)) / _BATCH_WORDS).backward()
            torch.nn.utils.clip_grad_norm_(classifier.parameters(), 1.0, foreach=True)
            optimizer.step()
            total, words = total + loss.item(), words + len(batch) * len(batch[0].vectors)
        yield total / words


def _loss(classifier: Classifier, batch: list[Encoded]) -> Tensor:
    length = len(batch[0].vectors)
    starts, ends = torch.triu_indices(length + 1, length + 1, 1)
    with torch.autocast("cpu", enabled=quick_type() == torch.bfloat16):
        tags, posts = classifier(torch.stack([own.vectors for own in batch]))
        odds = classifier.spans(posts, starts, ends)
    truths = torch.zeros(len(batch), length + 1, length + 1, odds.shape[2])
    phrases = [(n, *phrase) for n, own in enumerate(batch) for phrase in own.example.phrases]
    truths[tuple(torch.tensor(phrases, dtype=torch.long).view(-1, 4).T)] = 1
    of_tags = nll_loss(tags.mT, torch.tensor([own.example.tags for own in batch]), reduction="sum")
    return of_tags + binary_cross_entropy_with_logits(
        odds, truths[:, starts, ends], reduction="sum"
    )
