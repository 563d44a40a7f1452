"""A grammar with another start symbol or tokenizer than its file names."""

from attrs import evolve

from pcfgc.extension.registry import Plugins
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.origins import Derived
from pcfgc.ir.validity.errors import require_meaning
from pcfgc.pipeline import compile, reweighting_passes
from pcfgc.support.diagnostics import PcfgcError
from pcfgc.support.files import composed
from pcfgc.support.spelling import nearest


def with_settings(
    grammar: Grammar, start: str | None, tokenizer: str | None, plugins: Plugins
) -> Grammar:
    if start is not None:
        grammar = _with_start(grammar, composed(start), plugins)
    if tokenizer is not None:
        plugins.tokenizers.create(tokenizer)  # a wrong name fails now
        source, *later = grammar.stages
        reading = evolve(grammar.reading, tokenizer=tokenizer)
        grammar = evolve(source, reading=reading)
        for stage in later:
            assert isinstance(stage.origin, Derived)
            grammar = evolve(stage, reading=reading, origin=evolve(stage.origin, parent=grammar))
    return grammar


def _with_start(grammar: Grammar, name: str, plugins: Plugins) -> Grammar:
    """Passes drop what the old start cannot reach, so this goes back to the source."""
    source = grammar.source
    names = source.names()
    if name not in names or names[name] not in source.lhs:
        defined = {source.symbols[symbol].name for symbol in source.lhs.tolist()}
        if instances := sorted(own for own in defined if own.startswith(name + "{")):
            raise PcfgcError(f"cannot start from {name}: give its parameters, as in {instances[0]}")
        near = nearest(name, sorted(defined), 0.5)
        hint = f"; did you mean {near}?" if near else ""
        raise PcfgcError(f"cannot start from {name}: the grammar has no rule for it{hint}")
    if names[name] == source.start:
        return grammar
    grammar.refuse_model("another start symbol")
    source = require_meaning(evolve(source, start=names[name], scale=0.0))
    passes = reweighting_passes(grammar)
    return compile(source, passes, plugins=plugins) if passes else source
