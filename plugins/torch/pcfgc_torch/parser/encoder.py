"""A frozen pretrained encoder, which gives each word a vector."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, chain
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor

from pcfgc.treebank import unescaped
from pcfgc_torch.parser.processor import pack_weights, quick_type

GROUPS = 2
"""A word's vector is the mean of the lower layers beside the mean of the upper ones."""

_MOST_PIECES = 16  # of one word; the middle of a longer one is left out
_QUOTES = {"``": '"', "''": '"'}


class Encoder:
    """`window` is the most pieces that the network takes, with the tokenizer's own marks."""

    def __init__(self, network: Any, tokenizer: Tokenizer, window: int) -> None:
        self._network, self._tokenizer = network.eval().to(quick_type()), tokenizer
        pack_weights(network)
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # so "</s>" in a sentence is only text
        marked = tokenizer.encode("a")
        inner = [place for place, word in enumerate(marked.word_ids) if word is not None]
        self._opening, self._closing = marked.ids[: inner[0]], marked.ids[inner[-1] + 1 :]
        self._room = window - len(self._opening) - len(self._closing)
        self.size = GROUPS * network.config.hidden_size

    def __call__(self, sentences: Sequence[Sequence[str]]) -> list[Tensor]:
        """For each sentence, a vector for each word: the mean of those of its pieces."""
        pieces = list(map(self._pieces, sentences))
        rows = [list(chain.from_iterable(own)) for own in pieces]
        if max(map(len, rows)) <= self._room:
            states = self._states(rows)
        else:
            states = [torch.cat(list(self._in_windows(row))) for row in rows]
        return [
            torch.nn.functional.embedding_bag(
                torch.arange(len(vectors)),
                vectors,
                torch.tensor([0, *accumulate(map(len, own[:-1]))]),
            )
            for own, vectors in zip(pieces, states, strict=True)
        ]

    def _pieces(self, words: Sequence[str]) -> list[list[int]]:
        texts = [_QUOTES.get(word) or unescaped(word) for word in words]
        encoded = self._tokenizer.encode(texts, is_pretokenized=True, add_special_tokens=False)
        pieces: list[list[int]] = [[] for _ in words]
        for piece, word in zip(encoded.ids, encoded.word_ids, strict=True):
            pieces[word or 0].append(piece)
        for own in pieces:
            del own[_MOST_PIECES // 2 : -_MOST_PIECES // 2]
        # A tokenizer drops some characters, such as controls, which may be all that a word has.
        return [own or [0] for own in pieces]

    def _in_windows(self, row: list[int]) -> Iterator[Tensor]:
        """Windows overlap by half, and each piece is taken from the one that it is well inside."""
        margin, done = self._room // 4, 0
        while done < len(row):
            low = max(min(done - margin, len(row) - self._room), 0)
            high = low + self._room
            end = high - margin if high < len(row) else len(row)
            yield self._states([row[low:high]])[0][done - low : end - low]
            done = end

    @torch.no_grad()
    def _states(self, rows: list[list[int]]) -> list[Tensor]:
        marked = [torch.tensor(self._opening + row + self._closing) for row in rows]
        numbers = torch.nn.utils.rnn.pad_sequence(marked, True, -1)
        mask = numbers >= 0 if len(rows) > 1 else None
        output = self._network(numbers.clamp(min=0), attention_mask=mask, output_hidden_states=True)
        layers = torch.stack(output.hidden_states[-max(len(output.hidden_states) - 1, GROUPS) :])
        states = torch.cat([own.float().mean(0) for own in layers.tensor_split(GROUPS)], 2)
        return [
            own[len(self._opening) :][: len(row)] for own, row in zip(states, rows, strict=True)
        ]
