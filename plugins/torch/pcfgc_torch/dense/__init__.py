"""The inside algorithm for dense grammars in Chomsky normal form, on any device."""

import torch
from torch import Tensor

from pcfgc.plugin import PcfgcError
from pcfgc_torch.dense.logs import inside_in_logs
from pcfgc_torch.dense.scaled import scaled_inside


def dense_inside(
    terms: Tensor, rules: Tensor, root: Tensor, lengths: Tensor | list[int] | None = None
) -> Tensor:
    """Each sentence's log weight, under N nonterminals and T tags. All arguments are log weights.

    `terms` is (batch, length, T), `rules` (batch, N, N + T, N + T) with the tags last, and `root`
    (batch, N). Without their first axis, `rules` and `root` are shared by the batch. A sentence
    without a parse gets -inf, and adds nothing to any gradient.
    """
    _check_shapes(terms, rules, root)
    batch, length, _ = terms.shape
    sizes = [length] * batch if lengths is None else torch.as_tensor(lengths).flatten().tolist()
    if len(sizes) != batch or not all(size in range(length + 1) for size in sizes):
        raise PcfgcError(f"expected {batch} lengths, each a whole number from 0 to {length}")
    dtype = torch.float64 if torch.float64 in (terms.dtype, rules.dtype, root.dtype) else None
    terms, rules, root = (x.to(dtype or torch.float32) for x in (terms, rules, root))
    rules, root = rules.reshape(-1, *rules.shape[-3:]), root.expand(batch, -1)
    if length < 2 or not batch:
        empty_sum = terms[:, :0].sum((1, 2)) + rules[:0].sum() + root[:, :0].sum(1)
        return empty_sum - torch.inf
    ends = torch.tensor(sizes, device=terms.device).long()
    if min(sizes) < length:
        is_padding = torch.arange(length, device=terms.device) >= ends[:, None]
        terms = terms.masked_fill(is_padding[..., None], 0)
    with torch.autocast(terms.device.type, enabled=False):
        return _inside(terms, rules, root, ends)


def _inside(terms: Tensor, rules: Tensor, root: Tensor, lengths: Tensor) -> Tensor:
    """In plain numbers; where their range is too narrow, in doubles and then in logarithms."""
    totals, is_sound = scaled_inside(terms, rules, root, lengths)
    if is_sound.all():
        return totals
    again = (~is_sound).nonzero()[:, 0]
    weights = terms[again], rules[again] if len(rules) > 1 else rules, root[again]
    if terms.dtype == torch.float64 or terms.device.type == "mps":  # which has no doubles
        mended = inside_in_logs(*weights, lengths[again])
    else:
        terms, rules, root = (x.double() for x in weights)
        mended = _inside(terms, rules, root, lengths[again])
    return totals.index_put((again,), mended.to(totals.dtype))


def _check_shapes(terms: Tensor, rules: Tensor, root: Tensor) -> None:
    if terms.dim() == 3 and root.dim():
        (batch, _, tags), phrases = terms.shape, root.shape[-1]
        own = (phrases, phrases + tags, phrases + tags)
        fits = rules.shape in (own, (1, *own), (batch, *own))
        if tags and phrases and fits and root.shape[:-1] in ((), (1,), (batch,)):
            return
    raise PcfgcError(
        "expected terms (batch, length, T), rules (batch, N, N + T, N + T) and root (batch, N), "
        f"but got {tuple(terms.shape)}, {tuple(rules.shape)} and {tuple(root.shape)}"
    )
