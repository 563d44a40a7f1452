"""The base classes of the plugins that read and rewrite: passes, formats, tokenizers, taggers."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import ClassVar, NamedTuple

from attrs import frozen

from pcfgc.extension.component import Component
from pcfgc.extension.error_model import ErrorModel
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.properties import Property
from pcfgc.support.diagnostics import PcfgcError
from pcfgc.support.files import decode


class Pass(Component):
    """A step from grammar to grammar, which builds its output with a `Rewrite`."""

    needs: ClassVar[tuple[Property, ...]] = ()
    """What the pipeline must make of a grammar first."""

    ensures: ClassVar[tuple[Property, ...]] = ()
    """The properties that the output has. The pipeline checks them.

    Where a property is needed, the pipeline runs the first registered pass that lists it first.
    """

    keeps_weights: ClassVar[bool] = True
    """False if the pass changes the weight of some tree on purpose."""

    proofread: ClassVar[bool] = True
    """Whether to check that the recipes spell derivations. A well-tested pass can save the time."""

    def apply(self, grammar: Grammar) -> Grammar:
        """The rewritten grammar, from `Rewrite.finish`, or `grammar` itself if nothing changes."""
        raise NotImplementedError


@frozen
class Source:
    """A grammar file on its way to a reader."""

    name: str
    data: bytes
    encoding: str | None = None
    lexicon: "Source | None" = None
    unweighted: bool = False
    """True if the weights will be dropped, so that a reader need not mind wrong ones."""

    @cached_property
    def text(self) -> str:
        """The content, decoded."""
        return decode(self.data, self.name, self.encoding)


class Format(Component):
    """A way to store grammars. It may read, write, or both."""

    extensions: ClassVar[tuple[str, ...]] = ()

    companions: ClassVar[tuple[str, ...]] = ()
    """The suffixes of the other files that `write` makes, to be checked before any work."""

    is_default: ClassVar[bool] = False
    """True for the format that is read and written where nothing points to another."""

    default_passes: ClassVar[str | None] = None
    """What `pcfgc compile` runs before it writes this format, if not the passes to CNF."""

    answers_in_kind: ClassVar[bool] = False
    """True if `pcfgc compile` prints a grammar that came in this format in it too."""

    stores_stages: ClassVar[bool] = False
    """True if it keeps a grammar's source, passes and model, and not just its last rules."""

    states_precedence: ClassVar[bool] = False
    """Whether `write` can say `%left` and the like. If not, it gets them already applied."""

    def likeness(self, source: Source) -> float:
        """From 0 to 1, how much the content looks like this format."""
        return 0.0

    def read(self, source: Source) -> Grammar:
        """The grammar in a file. Errors in it raise a `GrammarError`."""
        raise PcfgcError(f"the format {self.name} cannot be read")

    def write(self, grammar: Grammar) -> dict[str, str | bytes]:
        """The contents of each file, by the suffix to add to its name: `""` for the main one."""
        raise PcfgcError(f"the format {self.name} cannot be written")


class Tokenizer(Component):
    """Splits a line of text into tokens. A grammar names one with `%tokenizer`."""

    def tokenize(self, text: str) -> list[str]:
        """The tokens of one line."""
        raise NotImplementedError

    def prepare(self, grammar: Grammar) -> "Tokenizer":
        """The tokenizer to use for this grammar, if it depends on the grammar's words."""
        return self

    def join(self, tokens: Sequence[str]) -> str:
        """Text that splits into these tokens again."""
        return " ".join(tokens)


class Tag(NamedTuple):
    """`tokens[start:end]` may be the terminal `<name>`, with this weight (not a logarithm)."""

    start: int
    end: int
    name: str
    weight: float = 1.0


class Tagger(Component):
    """Puts tokens in classes such as `<noun>`. A grammar names one with `%tagger`."""

    only_unread: ClassVar[bool] = False
    """True to tag only the tokens that no word, phrase, pattern or earlier tagger has covered."""

    def prepare(self, grammar: Grammar) -> Callable[[Sequence[str]], Iterable[Tag]]:
        """A thread-safe function that tags a sentence. Classes the grammar lacks are ignored."""
        raise NotImplementedError

    def suggest(self, name: str, typed: str | None) -> Iterable[tuple[str, float]]:
        """For `correct`: a few weighted words of a class, to replace `typed` or insert."""
        return ()

    def error_model(self) -> ErrorModel | None:
        """For `correct`: what each edit costs, so that the likeliest repair wins, not the least."""
        return None
