"""Terminals that no sentence can match, given how the grammar reads sentences."""

import re
from collections.abc import Iterator

from pcfgc.extension.bases import Tokenizer
from pcfgc.extension.registry import Plugins
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.symbols import Kind
from pcfgc.support.diagnostics import Diagnostic, PcfgcError, Span


def reading_faults(grammar: Grammar, plugins: Plugins) -> Iterator[Diagnostic]:
    for name in grammar.reading.taggers:
        try:
            plugins.taggers.create(name)
        except PcfgcError as error:
            yield _unknown_plugin(error, _directive(grammar, "tagger", name))
    if not grammar.reading.taggers:
        yield from _untagged_classes(grammar)
    try:
        tokenizer = plugins.tokenizers.create(grammar.reading.tokenizer)
    except PcfgcError as error:
        yield _unknown_plugin(error, _directive(grammar, "tokenizer", grammar.reading.tokenizer))
    else:
        yield from _unmatchable_words(grammar, tokenizer)


def _unknown_plugin(error: PcfgcError, span: Span | None) -> Diagnostic:
    message, _, hint = str(error).partition("; ")
    return Diagnostic("error", "unknown-plugin", message, span, hint or None)


def _untagged_classes(grammar: Grammar) -> Iterator[Diagnostic]:
    for name, symbol in grammar.names(Kind.CLASS).items():
        message = f"no tagger puts words in the class <{name}>"
        hint = "name one with %tagger, or give tagged input; a symbol's name has no angle brackets"
        span = grammar.written.symbol_span(symbol)
        yield Diagnostic("warning", "untagged-class", message, span, hint)


def _unmatchable_words(grammar: Grammar, tokenizer: Tokenizer) -> Iterator[Diagnostic]:
    """A word that is split into several tokens is fine: it matches them in a row."""
    for word, symbol in grammar.names(Kind.WORD).items():
        if len(tokens := tokenizer.tokenize(word)) < 2 and tokens != [word]:
            message = f'the tokenizer {tokenizer.name} never makes the token "{word}"'
            hint = f'it reads that as "{tokens[0]}"' if tokens else "it drops that altogether"
            span = grammar.written.symbol_span(symbol)
            yield Diagnostic("warning", "unmatchable-word", message, span, hint)


def _directive(grammar: Grammar, kind: str, name: str) -> Span | None:
    pattern = re.compile(rf"^[ \t]*%[ \t]*{kind}\b.*?({re.escape(name)})", re.MULTILINE)
    for file in grammar.written.files:
        if found := pattern.search(file.text):
            line = file.text.count("\n", 0, found.start()) + 1
            return file.span(line, found.start(1) - found.start() + 1, len(name))
    return None
