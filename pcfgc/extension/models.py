"""The base class of models: parsers that are learned from a treebank, and richer than a grammar."""

from collections.abc import Callable, Sequence

from attrs import frozen

from pcfgc.extension.backend import Backend
from pcfgc.extension.component import Component
from pcfgc.ir.grammar import Grammar
from pcfgc.trees.tree import Tree


def _ignore(*arguments: object) -> None:
    pass


@frozen(kw_only=True)
class Training:
    """What `induce` gives a model to train with."""

    induce: Callable[[Sequence[Tree]], Grammar]
    """Makes a plain grammar of some trees, with the options that the user gave."""
    function_tags: bool = False
    """Whether `NP-SBJ` stays a label of its own."""
    shapes_rules: bool = False
    """Whether the user gave other options, which only `induce` heeds."""
    jobs: int = 1
    seed: int = 0
    report: Callable[[str], None] = _ignore
    """Takes a line that says how the training goes."""
    keep: Callable[[Callable[[], Grammar]], None] = _ignore
    """Takes a function that gives the best model so far, to save if the run is stopped."""


class Model(Component):
    """A kind of model, for `induce --model`. Its options become flags of that command."""

    def induce(self, trees: Sequence[Tree], training: Training) -> Grammar:
        """A small grammar whose `model` holds the rest, with this class's name as its `kind`."""
        raise NotImplementedError

    def backend(self, grammar: Grammar) -> Backend:
        """What parses with such a grammar. Its `model` may come from a file: check it here."""
        raise NotImplementedError

    @property
    def is_grammar(self) -> bool:
        """Whether `as_grammar` can write out what `induce` makes with these options."""
        return False

    def as_grammar(self, grammar: Grammar) -> Grammar:
        """An ordinary grammar that weighs trees as the model does, for formats that hold rules."""
        grammar.refuse_model("writing rules")
        return grammar
