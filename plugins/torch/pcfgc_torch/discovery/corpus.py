"""Sentences as batches of word numbers."""

import hashlib
import os
import random
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from pcfgc import PcfgcError, read_lines
from pcfgc.plugin import Tokenizer, composed

Sentences = Iterable[str | Sequence[str]] | str | os.PathLike[str]
"""Texts or lists of tokens, or the name of a file with a sentence on each line."""

_MOST_WORDS = 10_000
_MOST_HELD_OUT = 1_000


class Corpus(NamedTuple):
    words: list[str | None]
    """None stands for all those that are too rare to have rules of their own."""
    training: list[list[int]]
    held_out: list[list[int]]
    skipped: int

    @property
    def digest(self) -> str:
        return hashlib.sha256(ascii(self).encode()).hexdigest()


def tokenized(sentences: Sentences, tokenizer: Tokenizer, encoding: str | None) -> list[list[str]]:
    """Without blank lines. A line that cannot be decoded has no tokens."""
    if isinstance(sentences, str | os.PathLike):
        lines = read_lines(sentences, encoding)
        return [tokenizer.tokenize(own.text) for own in lines if own.problem or own.text.strip()]
    found = (
        tokenizer.tokenize(composed(own)) if isinstance(own, str) else list(map(composed, own))
        for own in sentences
    )
    return list(filter(None, found))


def numbered(
    training: list[list[str]], dev: list[list[str]] | None, longest: int, least_count: int
) -> Corpus:
    """Without `dev`, every tenth sentence is held out, up to a thousand."""
    given = len(training) + len(dev or ())
    training, held_out = (
        [s for s in own if 0 < len(s) <= longest] for own in (training, dev or ())
    )
    if not training or (dev is not None and not held_out):
        which = "held-out sentence" if training else "sentence to train on"
        raise PcfgcError(f"there is no {which} of 1 to {longest} tokens")
    skipped = given - len(training) - len(held_out)
    if dev is None:
        step = max(10, len(training) // _MOST_HELD_OUT)
        held_out = training[step - 1 :: step] or training
        del training[step - 1 :: step]
    counts = Counter(word for sentence in training for word in sentence)
    known = {word for word, count in counts.most_common(_MOST_WORDS) if count >= least_count}
    words: list[str | None] = [*sorted(known)]
    words += [None] * any(word not in known for own in training + held_out for word in own)
    number = {word: place for place, word in enumerate(words)}
    rows = ([[number.get(w, len(known)) for w in s] for s in own] for own in (training, held_out))
    return Corpus(words, next(rows), next(rows), skipped)


def batches(sentences: list[list[int]], size: int, seed: int = 0) -> list[tuple[Tensor, Tensor]]:
    """Padded words and their lengths. Batches of like length would bias the clipped gradients."""
    shuffled = random.Random(seed).sample(sentences, len(sentences))
    groups = (shuffled[low : low + size] for low in range(0, len(shuffled), size))
    return [
        (pad_sequence([*map(torch.tensor, own)], True), torch.tensor([*map(len, own)]))
        for own in groups
    ]
