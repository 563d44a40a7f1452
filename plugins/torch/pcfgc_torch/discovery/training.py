"""Trains a neural PCFG on raw sentences, until their held-out likelihood stops rising."""

import json
import math
import os
from collections import deque
from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import safetensors.torch
import torch
from attrs import asdict, field, frozen, validators
from torch import Tensor

from pcfgc import Grammar, PcfgcError, Plugins
from pcfgc.plugin import Tokenizer, write_file
from pcfgc_torch.discovery.corpus import Corpus, Sentences, batches, numbered, tokenized
from pcfgc_torch.discovery.export import to_grammar
from pcfgc_torch.discovery.modules import NeuralPCFG, Rules

_LEAST_GAIN = 1e-3  # in log perplexity
_TRIAL_STEPS, _TRIAL_PASSES = 200, 4
_SAMPLE = 2_000  # sentences from which the uses of symbols are counted


class Epoch(NamedTuple):
    """One pass over the corpus. Perplexities are per token."""

    number: int
    perplexity: float
    held_out_perplexity: float
    grammar: Grammar | None
    """If no earlier pass did as well on the held-out sentences."""


@frozen(kw_only=True)
class Discovery:
    """How to find a grammar. The fields are the options of `pcfgc discover`."""

    nonterminals: int = field(default=30, validator=[validators.ge(1), validators.le(100)])
    tags: int = field(default=60, validator=[validators.ge(1), validators.le(200)])
    starts: int = field(default=5, validator=validators.ge(1))
    epochs: int = field(default=50, validator=validators.ge(1))
    patience: int = field(default=3, validator=validators.ge(1))
    batch_size: int = field(default=16, validator=validators.ge(1))
    learning_rate: float = field(default=3e-3, validator=[validators.gt(0), validators.le(1)])
    max_length: int = field(default=40, validator=[validators.ge(1), validators.le(300)])
    min_count: int = field(default=2, validator=validators.ge(1))
    seed: int = field(default=0, validator=[validators.ge(0), validators.lt(2**63)])
    tokenizer: str = "whitespace"
    device: str = "cpu"

    def read(
        self, sentences: Sentences, dev: Sentences | None = None, encoding: str | None = None,
        plugins: Plugins | None = None,
    ) -> Corpus:  # fmt: skip
        tokenizer = (plugins or Plugins()).tokenizers.create(self.tokenizer)
        if type(tokenizer).prepare is not Tokenizer.prepare:
            raise PcfgcError(
                f"the tokenizer {self.tokenizer} needs a grammar, and there is none yet"
            )
        held_out = None if dev is None else tokenized(dev, tokenizer, encoding)
        training = tokenized(sentences, tokenizer, encoding)
        return numbered(training, held_out, self.max_length, self.min_count)

    def steps(
        self, corpus: Corpus, checkpoint: str | os.PathLike[str] | None = None,
        on_progress: Callable[[int], None] | None = None,
    ) -> Iterator[Epoch]:  # fmt: skip
        """Each pass as it ends. A run from a checkpoint first gives the best pass so far."""
        seeds = (self.seed * self.starts + start for start in range(self.starts))
        runs = (_Run(self, corpus, seed % 2**63) for seed in seeds)
        if not (checkpoint and Path(checkpoint).exists()):
            run = min(runs, key=_Run.try_out)
        else:
            (run := next(runs)).restore(checkpoint)
            number, perplexity, held_out = run.progress["best"]
            yield Epoch(number, perplexity, held_out, run.grammar())
        while run.progress["epoch"] < self.epochs and run.progress["setbacks"] < self.patience:
            epoch = run.train(on_progress)
            if checkpoint:
                write_file(checkpoint, run.stored())
            yield epoch


def discover(sentences: Sentences, dev: Sentences | None = None, **options: Any) -> Grammar:
    """A grammar for raw sentences, or a file of them. The options are the fields of `Discovery`."""
    discovery = Discovery(**options)
    epochs = discovery.steps(discovery.read(sentences, dev))
    return deque((epoch.grammar for epoch in epochs if epoch.grammar), 1)[0]


class _Run:
    def __init__(self, settings: Discovery, corpus: Corpus, seed: int) -> None:
        self._settings, self._corpus = settings, corpus
        with torch.random.fork_rng([]):
            torch.manual_seed(seed)
            self._model = NeuralPCFG(len(corpus.words), settings.nonterminals, settings.tags)
        try:
            self._model.to(settings.device)
        except (RuntimeError, AssertionError, ImportError) as error:
            reason = str(error).partition("\n")[0]
            raise PcfgcError(f"cannot use the device {settings.device}: {reason}") from None
        self._optimizer = torch.optim.Adam(
            self._model.parameters(), settings.learning_rate, betas=(0.75, 0.999), fused=True
        )
        self._best = Rules(*(x.detach() for x in self._model.rules()))
        self.progress: dict[str, Any] = {"epoch": 0, "setbacks": 0, "halvings": 0, "best": None}
        # A checkpoint fits a run that differs at most in when it stops, and where it runs.
        self._identity = [
            corpus.digest,
            asdict(settings) | dict.fromkeys(["epochs", "patience", "device"]),
        ]

    def _batches(
        self, sentences: list[list[int]], seed: int = 0
    ) -> Iterator[tuple[Tensor, Tensor]]:
        # A small corpus gets smaller batches, so that a pass still takes enough steps.
        size = min(self._settings.batch_size, len(self._corpus.training) // 50 + 1)
        for words, lengths in batches(sentences, size, seed):
            yield words.to(self._settings.device), lengths.to(self._settings.device)

    def _step(self, words: Tensor, lengths: Tensor) -> float:
        """Returns the batch's loss."""
        self._optimizer.zero_grad()
        (loss := -self._model(words, lengths).mean()).backward()
        torch.nn.utils.clip_grad_norm_(self._model.parameters(), 3.0, foreach=True)
        self._optimizer.step()
        return loss.item() * len(words)

    @torch.no_grad()
    def _evaluate(self) -> tuple[Rules, float]:
        """The rules, and their loss on a held-out token."""
        rules, held_out = self._model.rules(), self._corpus.held_out
        total = sum(rules.inside(*batch).sum().item() for batch in self._batches(held_out))
        return rules, -total / sum(map(len, held_out))

    def try_out(self) -> float:
        """The held-out loss after the first steps, by which the local optimum is mostly settled."""
        passes = (self._batches(self._corpus.training, seed) for seed in range(_TRIAL_PASSES))
        for batch in islice(chain.from_iterable(passes), _TRIAL_STEPS):
            self._step(*batch)
        return self._evaluate()[1]

    def train(self, on_progress: Callable[[int], None] | None) -> Epoch:
        """One pass. If it gains little on the held-out sentences, the learning rate is halved."""
        settings, corpus, progress = self._settings, self._corpus, self.progress
        progress["epoch"] += 1
        self._optimizer.param_groups[0]["lr"] = settings.learning_rate / 2 ** progress["halvings"]
        total, done = 0.0, 0
        for words, lengths in self._batches(corpus.training, settings.seed + progress["epoch"]):
            total, done = total + self._step(words, lengths), done + len(words)
            if on_progress:
                on_progress(done)
        rules, held_out = self._evaluate()
        losses = total / sum(map(len, corpus.training)), held_out
        if not all(loss < 700 for loss in losses):
            raise PcfgcError("the training has diverged: give a lower learning rate")
        scores = (progress["epoch"], math.exp(losses[0]), math.exp(losses[1]))
        gain = math.log(progress["best"][2] / scores[2]) if progress["best"] else math.inf
        progress["setbacks"] = 0 if gain > _LEAST_GAIN else progress["setbacks"] + 1
        progress["halvings"] += gain <= _LEAST_GAIN
        if gain > 0:
            progress["best"], self._best = scores, rules
        return Epoch(*scores, self.grammar() if gain > 0 else None)

    def grammar(self) -> Grammar:
        """That of the best pass."""
        training, rules = (
            self._corpus.training,
            Rules(*(x.clone().requires_grad_() for x in self._best)),
        )
        sample = training[:: len(training) // _SAMPLE + 1]
        for words, lengths in self._batches(sample):
            rules.inside(words, lengths).sum().backward()
        root, pairs, lexicon = (torch.zeros_like(x) if x.grad is None else x.grad for x in rules)
        uses = torch.cat([root.sum(0, True), pairs.sum((1, 2)), lexicon.sum(1)])
        uses *= len(training) / len(sample)
        return to_grammar(rules, uses, self._corpus.words, self._settings.tokenizer)

    def stored(self) -> bytes:
        tensors = {f"model.{name}": own for name, own in self._model.state_dict().items()}
        tensors |= {f"best.{name}": own.contiguous() for name, own in self._best._asdict().items()}
        for number, state in self._optimizer.state_dict()["state"].items():
            tensors |= {f"{number}.{name}": own for name, own in state.items()}
        text = json.dumps([self._identity, self.progress]).encode()
        return safetensors.torch.save(
            tensors | {"run.json": torch.tensor([*text], dtype=torch.uint8)}
        )

    def restore(self, path: str | os.PathLike[str]) -> None:
        groups: dict[str, dict[str, Tensor]] = {}
        try:
            for key, tensor in safetensors.torch.load(Path(path).read_bytes()).items():
                group, _, name = key.partition(".")
                groups.setdefault(group, {})[name] = tensor.to(self._settings.device)
            identity, self.progress = json.loads(bytes(groups.pop("run")["json"].tolist()))
            if identity != self._identity:
                raise PcfgcError(f"{path} is the checkpoint of other sentences or options")
            self._model.load_state_dict(groups.pop("model"))
            self._best = Rules(**groups.pop("best"))
            state = {int(number): own for number, own in groups.items()}
            self._optimizer.load_state_dict(self._optimizer.state_dict() | {"state": state})
        except (safetensors.SafetensorError, KeyError, ValueError, TypeError, RuntimeError):
            raise PcfgcError(f"{path} exists, and is not a checkpoint of `discover`") from None
