"""All the checks together."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from pcfgc.checks.allowed import may_allow, not_allowed
from pcfgc.checks.masses import missed_sums, misses_one, runaway_recursion
from pcfgc.checks.terminals import reading_faults
from pcfgc.checks.useless import unproductive_symbols, unreachable_symbols
from pcfgc.extension.registry import Plugins
from pcfgc.ir.diagnostic_order import in_order
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.validity.cycles import Cycles
from pcfgc.ir.validity.errors import MeaninglessGrammarError, find_errors
from pcfgc.ir.validity.places import Definitions, once_a_place
from pcfgc.ir.validity.undefined import is_undefined, undefined_symbols
from pcfgc.loading import format_of, load
from pcfgc.parsing.settings import with_settings
from pcfgc.support.diagnostics import Diagnostic, GrammarError, LimitError, PcfgcError
from pcfgc.support.files import FilePath


class Checked(NamedTuple):
    grammar: Grammar | None
    """None if the file could not be read."""
    diagnostics: list[Diagnostic]
    format: str | None = None
    """The reader that was chosen, if it came to that."""


def check(grammar: Grammar, *, plugins: Plugins | None = None) -> list[Diagnostic]:
    """What is wrong, or probably wrong, with a grammar's source: errors first, then by line."""
    source = grammar.source
    places = Definitions(source)
    errors = list(find_errors(places))
    undefined = is_undefined(places)
    undefined[source.start] = False
    is_plain = not source.written.states_weights  # a plain CFG may have cycles, and has no mass
    found = chain(
        errors,
        undefined_symbols(places, undefined),
        unreachable_symbols(places),
        unproductive_symbols(places),
        missed_sums(places),
        () if is_plain else Cycles(places).warnings(),
        () if is_plain or errors or source.awaits_precedence else runaway_recursion(places),
    )
    others = reading_faults(source, plugins or Plugins())
    kept = not_allowed(source, [*source.written.notes, *once_a_place(found), *others])
    return in_order(list(kept), source.written.files)


def check_file(
    path: FilePath,
    format: str | None = None,
    *,
    encoding: str | None = None,
    lexicon: FilePath | None = None,
    unweighted: bool = False,
    start: str | None = None,
    tokenizer: str | None = None,
    plugins: Plugins | None = None,
) -> Checked:
    """Load and check a grammar. Whatever `load` would raise comes back as diagnostics."""
    plugins = plugins or Plugins()
    try:
        grammar = load(
            path, format, encoding=encoding, lexicon=lexicon, unweighted=unweighted, plugins=plugins
        )
        grammar = with_settings(grammar, start, tokenizer, plugins)
    except MeaninglessGrammarError as error:
        grammar = error.grammar
    except GrammarError as error:
        chosen = format_of(path, format, encoding=encoding, lexicon=lexicon, plugins=plugins)
        return Checked(None, list(error.diagnostics), chosen)
    except LimitError as error:
        return Checked(None, [Diagnostic("error", "limit", str(error))])
    except PcfgcError as error:
        return Checked(None, [Diagnostic("error", "unreadable", str(error))])
    return Checked(grammar, check(grammar, plugins=plugins), grammar.written.format)


def quick_warnings(grammar: Grammar) -> tuple[dict[str, int], Iterator[Diagnostic]]:
    """The warnings that cost next to nothing to count: how many of each code, and they, lazily."""
    places, notes = Definitions(grammar.source), grammar.written.notes
    counts = {
        "undefined-symbol": int(is_undefined(places).sum()),
        "weight-sum": int(misses_one(places).sum()),
    }
    for note in notes:
        counts[note.code] = counts.get(note.code, 0) + 1
    found = chain(once_a_place(chain(undefined_symbols(places), missed_sums(places))), notes)
    if any(counts.values()) and may_allow(grammar):
        kept = list(not_allowed(grammar, found))
        return Counter(warning.code for warning in kept), iter(kept)
    return {code: count for code, count in counts.items() if count}, found
