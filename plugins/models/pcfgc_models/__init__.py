"""Treebank models beyond a plain PCFG, and the head words of trees."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from attrs import define, field, frozen, validators

from pcfgc.plugin import Backend, Grammar, Model, OutputFormat, Training, hookimpl

if TYPE_CHECKING:
    from pcfgc import Tree
    from pcfgc.render import Answer, Layout

MOST_CYCLES, MOST_GRAMMARS = 7, 32

_HEADS = "Head rules: a file, penn, generic, or auto to suit the labels."
_PRUNE = "The least posterior that the small grammar lets through; 0 prunes nothing."
_PROBABILITY = [validators.ge(0.0), validators.lt(1.0)]


class _Compiled(Model):
    @classmethod
    def warm_up(cls) -> None:
        from pcfgc import Parser
        from pcfgc.treebank import induce, read_trees

        model = induce(read_trees("(S (A a) (S (A a) (B b)))"), model=cls())
        result = Parser(model).parse("a a b")
        result.k_best(1)
        result.mbr()


@frozen(kw_only=True)
class Latent(_Compiled):
    """A PCFG whose symbols are split into latent states by split-merge EM, or a product of such."""

    grammars: int = field(
        default=1,
        validator=[validators.ge(1), validators.le(MOST_GRAMMARS)],
        metadata={"help": "How many grammars to train, and to multiply when parsing."},
    )
    cycles: int = field(
        default=5,
        validator=[validators.ge(0), validators.le(MOST_CYCLES)],
        metadata={"help": "How often to split the states in two."},
    )
    heads: str = field(default="auto", metadata={"help": _HEADS})
    prune: float | None = field(
        default=None,
        validator=validators.optional(_PROBABILITY),
        metadata={"help": f"{_PRUNE} None is 1e-4, or 1e-5 for a product."},
    )

    def induce(self, trees: Sequence["Tree"], training: Training) -> Grammar:
        from pcfgc_models.latent.training import train

        return train(self, trees, training)

    def backend(self, grammar: Grammar) -> Backend:
        from pcfgc_models.latent.parsing import LatentSearch

        return LatentSearch.of(grammar)

    @property
    def is_grammar(self) -> bool:
        return self.grammars == 1

    def as_grammar(self, grammar: Grammar) -> Grammar:
        from pcfgc_models.latent.export import write_out

        return write_out(grammar)


@frozen(kw_only=True)
class Lexicalized(_Compiled):
    """A head-driven generative model, whose rules depend on head words and their tags."""

    heads: str = field(default="auto", metadata={"help": _HEADS})
    prune: float = field(default=3e-4, validator=_PROBABILITY, metadata={"help": _PRUNE})

    def induce(self, trees: Sequence["Tree"], training: Training) -> Grammar:
        from pcfgc_models.lexicalized.training import train

        return train(self, trees, training)

    def backend(self, grammar: Grammar) -> Backend:
        from pcfgc_models.lexicalized.parsing import LexicalizedSearch

        return LexicalizedSearch.of(grammar)


@define(kw_only=True, slots=False)
class Conllu(OutputFormat):
    """Dependencies in CoNLL-U, by head rules."""

    extensions = (".conllu",)

    heads: str = field(
        default="auto",
        metadata={"help": "Head rules: a file, penn, generic, or auto for a model's, else penn."},
    )

    def __attrs_post_init__(self) -> None:
        from pcfgc_models.heads import HeadRules

        # Read once: the rules then travel with the format to a cluster's workers.
        self._rules = None if self.heads == "auto" else HeadRules.load(self.heads)

    def write(self, answer: "Answer", layout: "Layout") -> Iterator[str]:
        from pcfgc_models.heads.conllu import usual_rules, write_conllu

        return write_conllu(answer, self._rules or usual_rules(layout.model))


@hookimpl
def pcfgc_models() -> list[type[Model]]:
    return [Latent, Lexicalized]


@hookimpl
def pcfgc_output_formats() -> list[type[OutputFormat]]:
    return [Conllu]
