"""Says why a sentence of known words has no parse."""

from collections.abc import Sequence

from pcfgc.extension.backend import Failure
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.printer import write_symbol

_MOST_SHOWN = 8


def describe_failure(failure: Failure | None, tokens: Sequence[str], grammar: Grammar) -> str:
    if failure is None:
        return f"no parse: the grammar does not derive {'this' if tokens else 'the empty'} sentence"
    symbols = [grammar.symbols[terminal] for terminal in failure.expected[:_MOST_SHOWN]]
    shown = [symbol.alias or write_symbol(symbol) for symbol in symbols]
    if len(failure.expected) > _MOST_SHOWN:
        shown.append(f"{len(failure.expected) - _MOST_SHOWN} more")
    if failure.could_end:
        shown.append("the end of the sentence")
    expected = " or ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
    if failure.position >= len(tokens):
        return f"no parse: the sentence ends too soon; expected {expected}"
    token = tokens[failure.position]
    return f'no parse: unexpected "{token}" at token {failure.position + 1}; expected {expected}'
