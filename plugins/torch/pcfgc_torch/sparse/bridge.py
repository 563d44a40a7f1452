"""Lets autograd pass through functions of NumPy arrays."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from pcfgc.arrays import Floats, floats
from pcfgc.plugin import Grammar, require_meaning

Pullback = Callable[[Floats], Sequence[Floats]]
"""From the gradient by a function's result to those by its arguments."""


def as_array(tensor: Tensor) -> Floats:
    return floats(tensor.detach().cpu().double().numpy())


class _Bridge(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, function: Callable[..., tuple[Any, Pullback]], *tensors: Tensor
    ) -> Tensor:
        value, ctx.pullback = function(*map(as_array, tensors))
        return torch.tensor(value, dtype=torch.float64)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        return None, *map(torch.from_numpy, ctx.pullback(as_array(gradient)))


def total_of(function: Callable[..., Sequence[Any]], *tensors: Tensor) -> Tensor:
    """The function gives a number, and then its gradient by each argument."""

    def with_pullback(*arrays: Floats) -> tuple[float, Pullback]:
        total, *gradients = function(*arrays)
        return total, lambda weight: [gradient * weight[0] for gradient in gradients]

    total: Tensor = _Bridge.apply(with_pullback, *tensors)
    return total


def reweighted(compiled: Grammar, logs: Floats) -> Grammar:
    grammar = compiled.with_weights(logs)
    if (grammar.weights == np.inf).any():
        require_meaning(grammar.source)  # which names the cycle that diverges
    return grammar


def compiled_weights(compiled: Grammar, weights: Tensor) -> Tensor:
    """The log weights of a compiled grammar's rules, given those of its source's. No pass runs."""

    def derive(logs: Floats) -> tuple[Floats, Pullback]:
        grammar = reweighted(compiled, logs)
        return grammar.weights, lambda uses: [grammar.source_uses(uses)]

    derived: Tensor = _Bridge.apply(derive, weights)
    return derived
