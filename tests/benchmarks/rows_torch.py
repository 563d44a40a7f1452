"""Gradients with PyTorch, forward and backward."""

import functools
import runpy
import warnings

import pcfgc
from tests.benchmarks.harness import DATA, PEERS, Job, row


def _gradients(function, inputs):
    import torch

    return torch.autograd.grad(function(*inputs).sum(), inputs)


def _torch_struct(*inputs):
    from torch_struct import SentCFG

    with warnings.catch_warnings(action="ignore"):
        return SentCFG(inputs).partition


@functools.cache
def _yardstick():
    return runpy.run_path(str(PEERS.parent / "torch_yardstick.py"))["inside"]


def dense_inputs(length):
    """Four sentences, each with its own rules for 30 nonterminals and 60 tags."""
    import torch

    torch.set_num_threads(1)
    torch.manual_seed(0)
    rules = torch.randn(4, 30, 90 * 90).log_softmax(2).view(4, 30, 90, 90)
    inputs = torch.randn(4, length, 60) - 9, rules, torch.randn(4, 30).log_softmax(1)
    return [own.requires_grad_() for own in inputs]


@row("dense_inside", scales=(10, 20, 40))
def dense(length, folder):
    from pcfgc_torch import dense_inside

    inputs = dense_inputs(length)
    peers = {
        "PyTorch yardstick": lambda: _gradients(_yardstick(), inputs),
        "torch-struct": lambda: _gradients(_torch_struct, inputs),
    }
    return Job(f"4 × {length} words", lambda: _gradients(dense_inside, inputs), peers=peers)


@row("Inside on wsj, weights for each sentence", scales=(20,))
def sparse(count, folder):
    import torch
    from pcfgc_torch import Inside

    torch.set_num_threads(1)
    grammar = pcfgc.load(DATA / "wsj" / "markov2.pcfg")
    lines = (DATA / "wsj" / "sentences.txt").read_text(encoding="utf-8").splitlines()
    sentences = [line for line in lines if 18 <= len(line.split()) <= 22][:count]
    inside, parser = Inside(grammar), pcfgc.Parser(grammar)
    weights = torch.tensor(grammar.weights).repeat(count, 1).requires_grad_()

    def reweigh():
        return [parser.with_weights(grammar.weights).parse(s).expected_counts for s in sentences]

    return Job(
        f"{count} × 20 words",
        lambda: _gradients(functools.partial(inside, sentences), [weights]),
        peers={"Parser.with_weights": reweigh},
    )
