"""The inside algorithm in logarithms: slow, but right for weights of any size.

It takes O(n³ (N + T)² + n² N (N + T)²) exponentials, and recomputes each width for its gradient.
"""

import torch
from torch import Tensor
from torch.utils.checkpoint import checkpoint


def log_sum(logs: Tensor, axis: int) -> Tensor:
    """`logsumexp`, but the gradient of an empty sum is 0 and not NaN."""
    is_empty = logs.detach().amax(axis, keepdim=True) == -torch.inf
    total = logs.masked_fill(is_empty, 0).logsumexp(axis)
    return total.masked_fill(is_empty.squeeze(axis), -torch.inf)


def inside_in_logs(terms: Tensor, rules: Tensor, root: Tensor, lengths: Tensor) -> Tensor:
    rules = rules.expand(len(terms), -1, -1, -1)
    sentences = zip(terms, rules, root, lengths.tolist(), strict=True)
    return torch.stack([_total(words[:size], own, top) for words, own, top, size in sentences])


def _total(terms: Tensor, rules: Tensor, root: Tensor) -> Tensor:
    chart = [terms]  # `chart[w - 1][i]` is the span of width w from i
    while len(chart) < len(terms):
        chart.append(checkpoint(_next_width, rules, *chart, use_reentrant=False))
    return log_sum(chart[-1][0] + root, 0)


def _next_width(rules: Tensor, *chart: Tensor) -> Tensor:
    phrases, spans = len(rules), len(chart[-1]) - 1
    halves = [(chart[k][:spans], chart[-1 - k][k + 1 :]) for k in range(len(chart))]
    pairs = [left[:, :, None] + right[:, None] for left, right in halves]
    if len(pairs) == 1:
        blocks = [(rules[:, phrases:, phrases:], pairs[0])]
    else:
        blocks = [(rules[:, phrases:, :phrases], pairs[0])]
        blocks.append((rules[:, :phrases, phrases:], pairs[-1]))
    if len(pairs) > 2:
        blocks.append((rules[:, :phrases, :phrases], log_sum(torch.stack(pairs[1:-1]), 0)))
    sums = [log_sum((block + pair[:, None]).flatten(2), 2) for block, pair in blocks]
    return log_sum(torch.stack(sums), 0)
