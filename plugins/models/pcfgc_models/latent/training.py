"""Trains a product of latent grammars, each from its own random numbers (Petrov, 2010)."""

import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

import numpy as np

from pcfgc import Tree
from pcfgc.plugin import Grammar, Training
from pcfgc.treebank import binarize
from pcfgc_models.heads import HeadRules
from pcfgc_models.latent.parsing import stored_arrays
from pcfgc_models.latent.split_merge import SplitMerge
from pcfgc_models.latent.tensors import Refinement
from pcfgc_models.stored import require_no_markovization, with_model

if TYPE_CHECKING:
    from pcfgc_models import Latent

_PRUNING_CYCLE = 2  # this cycle's grammar prunes between the X-bar grammar and the last
_PRUNE_ONE, _PRUNE_PRODUCT = 1e-4, 1e-5  # a product is chosen for accuracy, not for speed


def train(model: "Latent", trees: Sequence[Tree], training: Training) -> Grammar:
    require_no_markovization(model.name, training)
    heads = HeadRules.choose(model.heads, trees)
    treebank = binarize(trees, lambda parent, children: 0, training.function_tags)
    trainer, stop = SplitMerge(treebank), threading.Event()
    usual = _PRUNE_ONE if model.grammars == 1 else _PRUNE_PRODUCT
    prune = usual if model.prune is None else model.prune
    histories: list[list[Refinement]] = [[] for _ in range(model.grammars)]

    def so_far() -> Grammar:
        """The grammars that have come farthest."""
        cycles = max(map(len, histories))
        last = [own[cycles - 1] for own in histories if len(own) >= cycles > 0] or [trainer.unsplit]
        between = histories[0][_PRUNING_CYCLE - 1 : min(_PRUNING_CYCLE, cycles - 1)]
        arrays = stored_arrays(between, last)
        return with_model(treebank.grammar, model.name, prune, heads.text, arrays)

    def run(number: int) -> None:
        random, latent = np.random.default_rng([training.seed, number]), trainer.unsplit
        which = f"grammar {number + 1} of {model.grammars}, " * (model.grammars > 1)
        for cycle in range(1, model.cycles + 1):
            latent, likelihood = trainer.cycle(latent, random, stop)
            if stop.is_set():
                return
            histories[number].append(latent)
            training.report(
                f"{which}cycle {cycle} of {model.cycles}: {latent.layout.total:,} states, "
                f"log-likelihood {likelihood:,.0f}"
            )

    training.keep(so_far)
    # Ctrl-C reaches this thread at once, and the others at their next iteration.
    with ThreadPoolExecutor(training.jobs) as threads:
        try:
            list(threads.map(run, range(model.grammars)))
        finally:
            stop.set()
    return so_far()
