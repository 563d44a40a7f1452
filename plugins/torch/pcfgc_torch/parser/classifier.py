"""Scores for tags and labelled spans, from the vectors of words.

A span is known by its two fenceposts, as in Stern, Andreas and Klein (2017). Each of its labels is
a yes-or-no question of its own, and the grammar sees to it that the answers make a tree.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, gelu

_STATE, _SPAN, _LAYERS, _DROPOUT = 320, 256, 2, 0.2


class Classifier(nn.Module):
    mean: Tensor
    spread: Tensor

    def __init__(self, size: int, tags: int, labels: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("spread", torch.ones(size))
        self.entry = nn.Linear(size, _STATE)
        self.edges = nn.Parameter(torch.zeros(2, 1, 1, _STATE))
        self.layers = nn.ModuleList(
            nn.LSTM(_STATE, _STATE // 2, bidirectional=True, batch_first=True)
            for _ in range(_LAYERS)
        )
        self.tags = nn.Linear(_STATE, tags)
        self.posts = nn.Linear(2 * _STATE, 2 * _SPAN)
        self.labels = nn.Linear(_SPAN, labels)
        nn.init.constant_(self.labels.bias, -6.0)  # most spans are no phrase

    def forward(self, words: Tensor) -> tuple[Tensor, Tensor]:
        """For sentences of one length: log probabilities of tags, and a vector a fencepost."""
        kept = dropout(torch.ones_like(words[:, :1], dtype=torch.float32), _DROPOUT, self.training)
        states = gelu(self.entry((words - self.mean) * (kept / self.spread)))
        before, after = self.edges.expand(-1, len(words), -1, -1).to(states.dtype)
        states = torch.cat([before, states, after], 1)
        for layer in self.layers:
            states = states + layer(dropout(states, _DROPOUT, self.training))[0]
        states = dropout(states, _DROPOUT, self.training)
        tags = self.tags(states[:, 1:-1]).float().log_softmax(2)
        return tags, self.posts(torch.cat([states[:, :-1], states[:, 1:]], 2))

    def spans(self, posts: Tensor, starts: Tensor, ends: Tensor) -> Tensor:
        """The log odds of each label, for these spans of each sentence."""
        opening, closing = posts.chunk(2, 2)
        left, right = opening.index_select(1, starts), closing.index_select(1, ends)
        return self.labels(torch.addcmul(left + right, left, right).relu()).float()
