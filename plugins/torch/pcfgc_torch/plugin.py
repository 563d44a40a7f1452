"""The command `discover` and the model `neural`. Importing this does not import torch."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from attrs import field, frozen, validators

from pcfgc.plugin import Backend, Command, Grammar, Model, Training, hookimpl
from pcfgc_torch.extras import missing, require

if TYPE_CHECKING:
    import click

    from pcfgc import Tree


class Discover(Command):
    """Find a grammar for raw sentences, by training a neural PCFG."""

    def build(self) -> "click.Command":
        from pcfgc_torch.discovery.command import command

        return command

    @classmethod
    def warm_up(cls) -> None:
        if missing("torch"):
            return
        import torch

        from pcfgc import loads
        from pcfgc_torch import Inside, dense_inside

        dense_inside(torch.zeros(1, 2, 1), torch.zeros(1, 2, 2), torch.zeros(1))
        Inside(loads('S -> S S | "x"')).marginals(["x x"])


@frozen
class Neural(Model):
    """A pretrained encoder scores the spans and tags of a small grammar's trees."""

    encoder: str = field(
        default="FacebookAI/roberta-base",
        metadata={"help": "A text encoder's name on Hugging Face, or its folder."},
    )
    layers: int = field(
        default=8,
        validator=validators.ge(1),
        metadata={"help": "The most layers of the encoder to use."},
    )
    epochs: int = field(
        default=10,
        validator=validators.ge(1),
        metadata={"help": "Passes over the treebank."},
    )

    def induce(self, trees: Sequence["Tree"], training: Training) -> Grammar:
        require("neural", "the neural model")
        from pcfgc_models.stored import require_no_markovization

        from pcfgc_torch.parser.training import train

        require_no_markovization(self.name, training)
        return train(trees, training, self.encoder, self.layers, self.epochs)

    def backend(self, grammar: Grammar) -> Backend:
        require("neural", "the neural model")
        from pcfgc_torch.parser.search import NeuralSearch
        from pcfgc_torch.parser.storage import restore

        return NeuralSearch(restore(grammar))


@hookimpl
def pcfgc_commands() -> list[type[Command]]:
    return [Discover]


@hookimpl
def pcfgc_models() -> list[type[Model]]:
    return [Neural]
