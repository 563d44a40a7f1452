"""Terminals that no sentence can match, given how the grammar reads sentences."""

import re
from collections.abc import Iterator
from functools import partial

from pcfgc.extension.bases import Tokenizer
from pcfgc.extension.lexer import Lexer
from pcfgc.extension.registry import Plugins
from pcfgc.ir.grammar import Grammar, Reading
from pcfgc.ir.printer import write_symbol
from pcfgc.ir.symbols import Kind
from pcfgc.support.diagnostics import Diagnostic, PcfgcError, Span
from pcfgc.support.pattern_examples import never_matches, sample_of
from pcfgc.support.patterns import compile_pattern

_LOOKS_AROUND = re.compile(r"\(\?<?[=!]|\\[bB]")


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
        tokenizer = tokenizer.prepare(grammar)
        yield from _unmatchable_words(grammar, tokenizer)
        yield from _unmatchable_patterns(grammar, tokenizer)
        yield from _skipped_line_breaks(grammar, tokenizer)
        yield from _idle_directives(grammar, tokenizer)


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


def _unmatchable_patterns(grammar: Grammar, tokenizer: Tokenizer) -> Iterator[Diagnostic]:
    """It looks for a token that the pattern reads, and warns only if the search ran its course."""
    for text, symbol in grammar.names(Kind.PATTERN).items():
        is_lexer = isinstance(tokenizer, Lexer)
        if is_lexer and _LOOKS_AROUND.search(text):  # what it matches depends on its neighbours
            continue
        pattern = compile_pattern(text, grammar.reading.ignore_case)
        if not never_matches(pattern, partial(_reads_as, tokenizer, symbol)):
            continue
        example = sample_of(pattern, bool)
        hint = "it matches no text, or only the empty one"
        if example and is_lexer:
            hint = f"a word, a priority or %skip wins over it, as on {example!r}"
        elif example:
            hint = f"the tokenizer {tokenizer.name} splits what it matches, such as {example!r}; "
            hint += "%tokenizer grammar would not"
        message = f"the pattern {write_symbol(grammar.symbols[symbol])} can never match a token"
        span = grammar.written.symbol_span(symbol)
        yield Diagnostic("warning", "unmatchable-pattern", message, span, hint)


def _skipped_line_breaks(grammar: Grammar, tokenizer: Tokenizer) -> Iterator[Diagnostic]:
    """The longest match drops a line break together with any space beside it."""
    if not isinstance(tokenizer, Lexer) or tokenizer.offers_choices:
        return
    for symbol in grammar.names(Kind.PATTERN).values():
        if tokenizer.reads_as("\n", symbol) and not tokenizer.tokenize(" \n"):
            shown = write_symbol(grammar.symbols[symbol])
            message = f"{shown} misses a line break after a space, because both are skipped"
            span, hint = grammar.written.symbol_span(symbol), 'say %skip re"[ \\t\\r]+"'
            yield Diagnostic("warning", "unmatchable-pattern", message, span, hint)


def _reads_as(tokenizer: Tokenizer, terminal: int, text: str) -> bool:
    if isinstance(tokenizer, Lexer):
        return tokenizer.reads_as(text, terminal)
    return tokenizer.tokenize(text) == [text]


def _idle_directives(grammar: Grammar, tokenizer: Tokenizer) -> Iterator[Diagnostic]:
    reading = grammar.reading
    for name, is_set in (
        ("skip", reading.skip != Reading().skip),
        ("priority", reading.priorities),
    ):
        if is_set and not isinstance(tokenizer, Lexer):
            message = f"%{name} has no effect under the tokenizer {tokenizer.name}"
            span, hint = _directive(grammar, name, name), "add %tokenizer grammar"
            yield Diagnostic("warning", "idle-directive", message, span, hint)


def _directive(grammar: Grammar, kind: str, name: str) -> Span | None:
    before = "" if name == kind else rf"{kind}\b.*?"
    pattern = re.compile(rf"^[ \t]*%[ \t]*{before}({re.escape(name)})", re.MULTILINE)
    for file in grammar.written.files:
        if found := pattern.search(file.text):
            line = file.text.count("\n", 0, found.start()) + 1
            return file.span(line, found.start(1) - found.start() + 1, len(name))
    return None
