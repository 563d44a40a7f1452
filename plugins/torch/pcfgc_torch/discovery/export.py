"""From a neural PCFG's tensors to an ordinary grammar."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from pcfgc.arrays import Floats, offsets_of
from pcfgc.plugin import Grammar, GrammarBuilder, Kind, Reading
from pcfgc_torch.discovery.modules import Rules

_LEAST_USES = 1e-3


def to_grammar(
    rules: Rules, uses: Tensor, words: Sequence[str | None], tokenizer: str = "whitespace"
) -> Grammar:
    """`uses` is how often a corpus uses the root and then each symbol. None is the unknown word.

    Rules that the corpus is expected to use less than a thousandth of a time are left out.
    """
    root, pairs, lexicon, counts = (x.detach().double().cpu().numpy() for x in (*rules, uses))
    phrases, tags, least = len(pairs), len(lexicon), np.log(_LEAST_USES)
    counts = np.log(np.maximum(counts, 1e-30))
    of_words = lexicon + counts[1 + phrases :, None]
    has_word = (of_words >= least) | (of_words == of_words.max(0))
    has_pair, has_root = (
        pairs + counts[1 : 1 + phrases, None, None] >= least,
        root + counts[0] >= least,
    )
    is_useful = _useful(has_root, has_pair, has_word.any(1))
    has_pair &= is_useful[:phrases, None, None] & is_useful[:, None] & is_useful

    builder = GrammarBuilder()
    builder.modes[0] = "counts"
    builder.reading = Reading(tokenizer, ("unknown",) * (None in words))
    builder.start = builder.symbol("S")
    names = [*(f"N{n + 1}" for n in range(phrases)), *(f"T{n + 1}" for n in range(tags))]
    symbols = np.array(
        [builder.symbol(n) if own else -1 for n, own in zip(names, is_useful, strict=True)]
    )
    terminals = np.array(
        [
            builder.symbol("unk", Kind.CLASS) if w is None else builder.symbol(w, Kind.WORD)
            for w in words
        ]
    )

    def add(weights: Floats, *columns: np.ndarray) -> None:
        """Each left side's rules, the likeliest first."""
        order = np.lexsort((-weights, columns[0]))
        bounds, rows = offsets_of([len(columns)] * len(order)), np.stack(columns, 1)[order]
        builder.add_rows(bounds, rows.ravel(), weights[order], np.zeros((len(order), 4), np.int64))

    children = np.flatnonzero(has_root & is_useful)
    add(root[children], np.full(len(children), builder.start), symbols[children])
    add(pairs[has_pair], *symbols[np.stack(has_pair.nonzero())])
    owners, leaves = (has_word & is_useful[phrases:, None]).nonzero()
    add(lexicon[owners, leaves], symbols[phrases + owners], terminals[leaves])
    return builder.finish()


def example(words: Sequence[str | None], tokenizer: str) -> Grammar:
    """The smallest such grammar, to try a format on."""
    rules = Rules(torch.zeros(2), torch.zeros(1, 2, 2), torch.zeros(1, len(words)))
    return to_grammar(rules, torch.ones(3), words, tokenizer)


def _useful(has_root: np.ndarray, has_pair: np.ndarray, has_words: np.ndarray) -> np.ndarray:
    """The symbols that derive some words, and that the root reaches through such symbols."""
    phrases = len(has_pair)
    ends = np.append(np.zeros(phrases, bool), has_words)
    while (more := (has_pair & ends[:, None] & ends).any((1, 2)) & ~ends[:phrases]).any():
        ends[:phrases] |= more
    live = has_pair & ends[:, None] & ends
    below, reached = live.any(1) | live.any(2), has_root & ends
    while (more := below[reached[:phrases]].any(0) & ~reached).any():
        reached |= more
    return np.asarray(reached)
