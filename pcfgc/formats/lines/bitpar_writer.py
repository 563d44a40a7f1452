"""Writes bitpar's two files: rules over symbols alone, and a lexicon."""

from collections import defaultdict

from pcfgc.formats import exporting
from pcfgc.formats.lines.bare_names import TREEBANK_ROOTS, guess_start
from pcfgc.plugin import Grammar, Kind


def write_bitpar(grammar: Grammar) -> tuple[str, str]:
    exported = exporting.as_probabilities(grammar, "bitpar")
    symbols, names = exported.symbols, exporting.legal_names(exported, r"\s|^ε$")
    weights = exporting.decimals(exported, "bitpar")
    rules: list[tuple[str, str, list[str]]] = []
    lexicon: dict[int, list[str]] = defaultdict(list)
    for lhs, alternatives in exported.rules.items():
        for rhs, log in alternatives:
            if len(rhs) == 1 and symbols[rhs[0]].kind is Kind.WORD:
                lexicon[rhs[0]].append(f"{names[lhs]} {weights[log]}")
            elif rhs and all(child in names for child in rhs):
                rules.append((weights[log], names[lhs], [names[child] for child in rhs]))
            else:
                what = "a word beside other symbols" if rhs else "an empty rule"
                hint = "the passes terminals and epsilon remove all but an empty sentence"
                span = grammar.span_of(lhs)
                raise exporting.inexpressible("bitpar", f"{what}, as {names[lhs]} has", span, hint)
    for word in lexicon:
        text = symbols[word].name
        if text != text.strip() or set(text) & set("\t\n\r"):
            raise exporting.inexpressible("bitpar", f"the word {text!r}", grammar.span_of(word))
    _require_start([names[lhs] for lhs in exported.rules], rules)
    return (
        "".join(f"{weight} {lhs} {' '.join(rhs)}\n" for weight, lhs, rhs in rules),
        "".join("\t".join([symbols[word].name, *tags]) + "\n" for word, tags in lexicon.items()),
    )


def _require_start(lefts: list[str], rules: list[tuple[str, str, list[str]]]) -> None:
    """The files do not name the start symbol, so it has to be the one that a reader takes."""
    sides = [[lhs, *rhs] for _, lhs, rhs in rules]
    first = sides[0][0] if sides else lefts[0]
    if (taken := guess_start(first, sides, set(lefts), (), TREEBANK_ROOTS)) != lefts[0]:
        what = f"the start symbol {lefts[0]}: {taken} would be taken for it"
        raise exporting.inexpressible("bitpar", what, None, f"trim the grammar, or rename {taken}")
