"""Inside-outside (Lari and Young 1990) as matrix products, in plain numbers with a scale a span.

It costs O(n³ N² + n² N³ + n N (N + T) T): split points are summed before the rules apply, and each
word meets the rules only once. That meeting is here; `chart` and `kernel` do the wider spans.

A tiny floor is added to every item, which outweighs all that underflow can take from it. The total
is then too high by at most the floor times the items' outside weights, and is called sound only if
that is below the rounding error.
"""

import math
from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from pcfgc_torch.dense.chart import Factors, sum_in_tensors
from pcfgc_torch.dense.kernel import sum_in_kernel

_FLOOR = 1e8  # times the least normal number
_BITS = 1 / math.log(2)


def _scaled(logs: Tensor, *axes: int) -> tuple[Tensor, Tensor]:
    """Plain numbers of at most 1, and their log scale. `exp2` is several times as fast as `exp`."""
    scale = logs.amax(axes, keepdim=True).nan_to_num(neginf=0.0)
    return torch.add(scale * -_BITS, logs, alpha=_BITS).exp2_(), scale.squeeze(axes)


def _times(rows: Tensor, matrices: Tensor) -> Tensor:
    """Each sentence's rows times its matrix, or times the one that all share."""
    return rows @ matrices.squeeze(0)


class _Inside(torch.autograd.Function):
    """Takes both passes at once, as it needs the outside weights to know that it is sound."""

    @staticmethod
    def forward(
        ctx: Any, terms: Tensor, rules: Tensor, root: Tensor, lengths: Tensor
    ) -> tuple[Tensor, Tensor]:
        (batch, phrases), precision = root.shape, torch.finfo(terms.dtype)
        floor = precision.tiny * _FLOOR
        (tags, word_scale), (rules, rule_scale) = _scaled(terms, 2), _scaled(rules, 1, 2, 3)
        word = tags + floor
        tag_first = rules[:, :, phrases:, :phrases].transpose(1, 2).flatten(2)
        tag_last = rules.flatten(1, 2)[..., phrases:]
        first = _times(word, tag_first).unflatten(2, (phrases, -1))
        last = _times(word, tag_last.mT).unflatten(2, (phrases, -1))
        after_tag = last[:, 1:, :, phrases:]
        factors = Factors(
            (after_tag * word[:, :-1, None]).sum(3),
            first,
            last[..., :phrases],
            rules[:, :, :phrases, :phrases].expand(batch, -1, -1, -1),
        )
        is_plain = terms.is_cpu and terms.dtype == torch.float32
        sum_chart = sum_in_kernel if is_plain else sum_in_tensors
        totals, outside, root_uses, doubt = sum_chart(factors, root, lengths.clamp(min=2), floor)

        to_first, to_last = outside.first_word.flatten(2), torch.zeros_like(last)
        to_last[..., :phrases] = outside.last_word
        to_last[:, 1:, :, phrases:].addcmul_(outside.two_words[..., None], word[:, :-1, None])
        to_last = to_last.flatten(2)
        to_word = _times(to_first, tag_first.mT) + _times(to_last, tag_last)
        to_word[:, :-1] += (outside.two_words[..., None] * after_tag).sum(2)

        is_sound = ((doubt + to_word.sum((1, 2))) * floor < precision.eps) & totals.isfinite()
        void = (~is_sound | (lengths < 2)).nonzero()[:, 0]
        kept = [to_word * tags, root_uses, outside.no_word, to_first, to_last]
        if len(void):  # whose outside weights may have overflowed
            kept = [x.index_fill(0, void, 0) for x in kept]
        ctx.save_for_backward(rules, word, *kept)
        totals = totals + word_scale.sum(1) + (lengths - 1) * rule_scale
        ctx.mark_non_differentiable(is_sound := is_sound | (lengths < 2))
        return totals.index_fill(0, void, -torch.inf), is_sound

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, weights: Tensor, _: Tensor) -> tuple[Tensor | None, ...]:
        rules, word, tag_uses, root_uses, to_rules, to_first, to_last = ctx.saved_tensors
        by_terms, by_root = tag_uses * weights[:, None, None], root_uses * weights[:, None]
        if not ctx.needs_input_grad[1]:
            return by_terms, None, by_root, None
        word, to_rules = word * weights[:, None, None], to_rules * weights[:, None, None, None]
        if len(rules) == 1:
            word, to_first, to_last = (x.flatten(0, 1)[None] for x in (word, to_first, to_last))
            to_rules = to_rules.sum(0, keepdim=True)
        by_rules, phrases = rules.new_empty(rules.shape), rules.shape[1]
        front, back = slice(phrases), slice(phrases, None)
        with torch.autocast(weights.device.type, enabled=False):
            first, last = word.mT @ to_first, to_last.mT @ word
        by_rules[..., front, front] = to_rules
        by_rules[..., back, front] = first.unflatten(2, (phrases, -1)).transpose(1, 2)
        by_rules[..., back] = last.unflatten(1, (phrases, -1))
        return by_terms, by_rules.mul_(rules), by_root, None


def scaled_inside(
    terms: Tensor, rules: Tensor, root: Tensor, lengths: Tensor
) -> tuple[Tensor, Tensor]:
    """Each sentence's log weight, and whether it can be trusted. Padding must have weight 1."""
    totals, is_sound = _Inside.apply(terms, rules, root, lengths)
    return totals, is_sound
