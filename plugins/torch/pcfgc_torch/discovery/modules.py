"""The neural and the compound PCFG of Kim, Dyer and Rush (2019).

Unlike theirs, the root may be a tag, so that a sentence of one word has a probability.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from pcfgc_torch.dense import dense_inside


class Rules(NamedTuple):
    """Log probabilities, for N nonterminals and then T tags. Each sentence may have its own."""

    root: Tensor  # (N + T,)
    pairs: Tensor  # (N, N + T, N + T)
    words: Tensor  # (T, vocabulary)

    def inside(self, words: Tensor, lengths: Tensor | None = None) -> Tensor:
        """Each sentence's log probability. `words` is (batch, length), padded with any number."""
        (batch, length), phrases = words.shape, self.pairs.shape[-3]
        lengths = torch.as_tensor([length] * batch if lengths is None else lengths).to(words.device)
        words = words.masked_fill(torch.arange(length, device=words.device) >= lengths[:, None], 0)
        if self.words.dim() == 2:
            terms = self.words.T[words]
        else:
            terms = self.words.mT[torch.arange(batch, device=words.device)[:, None], words]
        longer = dense_inside(terms, self.pairs, self.root[..., :phrases], lengths)
        single = (terms[:, 0] + self.root[..., phrases:]).logsumexp(1)
        return torch.where(lengths == 1, single, longer)


class _Residual(nn.Sequential):
    def __init__(self, size: int) -> None:
        super().__init__(nn.Linear(size, size), nn.ReLU(), nn.Linear(size, size), nn.ReLU())

    def forward(self, input: Tensor) -> Tensor:
        return input + super().forward(input)


class _RuleNetwork(nn.Module):
    """Rule probabilities from an embedding of each symbol, and perhaps of the sentence."""

    def __init__(self, vocabulary: int, phrases: int, tags: int, size: int, latent: int) -> None:
        super().__init__()
        symbols, given = phrases + tags, size + latent
        self.counts = [1, phrases, tags]
        self.embeddings = nn.Parameter(torch.empty(1 + symbols, size))
        self.root, self.words = (
            nn.Sequential(
                nn.Linear(given, size), _Residual(size), _Residual(size), nn.Linear(size, n)
            )
            for n in (symbols, vocabulary)
        )
        self.pairs = nn.Linear(given, symbols**2)
        for parameter in self.parameters():
            if parameter.dim() > 1:
                nn.init.xavier_uniform_(parameter)
        # Symbols that start out nearly alike take epochs to part, and many never come into use.
        nn.init.normal_(self.embeddings)

    def forward(self, latent: Tensor | None = None) -> Rules:
        given: Tensor = self.embeddings
        if latent is not None:
            shape = (len(latent), len(given), -1)
            given = torch.cat([given.expand(shape), latent[:, None].expand(shape)], 2)
        start, phrases, tags = given.split(self.counts, -2)
        return Rules(
            self.root(start).log_softmax(-1).squeeze(-2),
            self.pairs(phrases).log_softmax(-1).unflatten(-1, (sum(self.counts[1:]), -1)),
            self.words(tags).log_softmax(-1),
        )


class NeuralPCFG(nn.Module):
    """A PCFG over the words 0 to `vocabulary - 1`, whose probabilities come from a network."""

    def __init__(
        self, vocabulary: int, nonterminals: int = 30, tags: int = 60, size: int = 64
    ) -> None:
        super().__init__()
        self.network = _RuleNetwork(vocabulary, nonterminals, tags, size, 0)

    def rules(self) -> Rules:
        return self.network.forward()

    def forward(self, words: Tensor, lengths: Tensor | None = None) -> Tensor:
        """Each sentence's log probability."""
        return self.rules().inside(words, lengths)


class CompoundPCFG(nn.Module):
    """A mixture of PCFGs: each sentence draws a Gaussian vector, on which its rules depend."""

    def __init__(
        self, vocabulary: int, nonterminals: int = 30, tags: int = 60, size: int = 64,
        latent: int = 64, encoder_size: int = 512,
    ) -> None:  # fmt: skip
        super().__init__()
        self.network = _RuleNetwork(vocabulary, nonterminals, tags, size, latent)
        self.embeddings = nn.Embedding(vocabulary, encoder_size)
        self.encoder = nn.LSTM(encoder_size, encoder_size, batch_first=True, bidirectional=True)
        self.gaussian = nn.Linear(2 * encoder_size, 2 * latent)

    def rules(self, latent: Tensor) -> Rules:
        """The PCFG of each of a batch of vectors."""
        return self.network.forward(latent)

    def posterior(self, words: Tensor, lengths: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """The mean and the log variance of each sentence's vector, as the encoder guesses them."""
        sizes = torch.as_tensor([words.shape[1]] * len(words) if lengths is None else lengths).cpu()
        packed = nn.utils.rnn.pack_padded_sequence(words, sizes, True, enforce_sorted=False)
        states = self.encoder(packed._replace(data=self.embeddings(packed.data)))[0]
        padded = nn.utils.rnn.pad_packed_sequence(states, True, -torch.inf)[0]
        mean, log_variance = self.gaussian(padded.amax(1)).chunk(2, 1)
        return mean, log_variance

    def forward(self, words: Tensor, lengths: Tensor | None = None) -> Tensor:
        """One sample of each sentence's evidence lower bound: its mean is at most log P."""
        mean, log_variance = self.posterior(words, lengths)
        latent = mean + torch.randn_like(mean) * (log_variance / 2).exp()
        divergence = (mean**2 + log_variance.exp() - log_variance - 1).sum(1) / 2
        return self.rules(latent).inside(words, lengths) - divergence
