"""The dense chart in tensor operations, for any device and precision. See `scaled`."""

from typing import NamedTuple

import torch
from torch import Tensor


class Factors(NamedTuple):
    """What a chart is filled from, in plain numbers, or the gradients of the log totals by that.

    The last axes are a parent, then its nonterminal children.
    """

    two_words: Tensor  # (batch, length - 1, N): the spans of two words
    first_word: Tensor  # (batch, length, N, N): a word as the first child
    last_word: Tensor  # (batch, length, N, N): a word as the last child
    no_word: Tensor  # (batch, N, N, N)


class Sums(NamedTuple):
    totals: Tensor
    outside: Factors
    root_uses: Tensor
    all_outside: Tensor
    """The gradient of each log total by the floor."""


def sum_in_tensors(factors: Factors, root: Tensor, lengths: Tensor, floor: float) -> Sums:
    floors = root.new_full((len(root), 1, 1), floor)
    with torch.inference_mode(False), torch.enable_grad():
        inputs = [x.detach().clone().requires_grad_() for x in (root, floors, *factors)]
        totals = _totals(Factors(*inputs[2:]), inputs[0], lengths.clone(), inputs[1])
        root_uses, by_floor, *outside = torch.autograd.grad(
            totals.sum(), inputs, materialize_grads=True
        )
    return Sums(totals.detach(), Factors(*outside), root_uses, by_floor.flatten())


def _totals(factors: Factors, root: Tensor, lengths: Tensor, floor: Tensor) -> Tensor:
    batch, length = factors.first_word.shape[:2]
    inside: dict[int, Tensor] = {}  # by width: (batch, start, N), with a largest value of 1
    scale = {1: root.new_zeros(batch, length)}
    for width in range(2, length + 1):
        spans, splits = length - width + 1, range(1, width)
        scales = torch.stack([scale[k][:, :spans] + scale[width - k][:, k:] for k in splits], 2)
        peak = scales.amax(2)
        share, cells = (scales - peak[..., None]).exp()[..., None], factors.two_words
        if width > 2:
            rest = inside[width - 1][:, 1:] * share[:, :, 0]
            most = inside[width - 1][:, :-1] * share[:, :, -1]
            cells = (factors.first_word[:, :spans] * rest[:, :, None]).sum(3)
            cells = cells + (factors.last_word[:, -spans:] * most[:, :, None]).sum(3)
        if width > 3:
            left = torch.stack([inside[k][:, :spans] for k in splits[1:-1]], 2)
            right = torch.stack([inside[width - k][:, k:] for k in splits[1:-1]], 2)
            pairs = (left * share[:, :, 1:-1]).mT @ right
            cells = cells + pairs.flatten(2) @ factors.no_word.flatten(2).mT
        cells = cells + floor
        top = cells.detach().amax(2)
        inside[width], scale[width] = cells / top[..., None], peak + top.log()
    prefixes = torch.stack([inside[w][:, 0].log() + scale[w][:, :1] for w in inside])
    return (prefixes[lengths - 2, torch.arange(batch, device=root.device)] + root).logsumexp(1)
