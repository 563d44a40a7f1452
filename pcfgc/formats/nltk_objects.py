"""To and from NLTK's grammar objects. NLTK is imported only to make one."""

import math
from typing import Any

from pcfgc.formats.exporting import as_probabilities, require_double
from pcfgc.formats.nltk_text import nltk_word
from pcfgc.plugin import Grammar, GrammarBuilder, Kind, PcfgcError, composed, require_meaning


def grammar_from_nltk(grammar: Any) -> Grammar:
    if not (hasattr(grammar, "productions") and hasattr(grammar, "start")):
        raise PcfgcError(f"expected an nltk.CFG or nltk.PCFG, not a {type(grammar).__name__}")
    builder = GrammarBuilder("nltk")

    def symbol(item: Any) -> int:
        if isinstance(item, str):
            return nltk_word(builder, composed(item))
        if not hasattr(item, "symbol") or isinstance(item.symbol(), dict):
            raise PcfgcError(f"{item!r} is neither a word nor a nonterminal without features")
        return builder.symbol(composed(str(item.symbol())))

    builder.start = symbol(grammar.start())
    for rule in grammar.productions():
        weight = builder.weight(str(rule.prob())) if hasattr(rule, "prob") else None
        builder.add(symbol(rule.lhs()), list(map(symbol, rule.rhs())), weight)
    return require_meaning(builder.finish())


def grammar_to_nltk(grammar: Grammar) -> Any:
    try:
        import nltk
    except ImportError:
        raise PcfgcError("this needs NLTK: pip install nltk") from None
    exported = as_probabilities(grammar, "nltk", tolerance=0.005)
    items = [
        nltk.Nonterminal(symbol.name) if symbol.kind is Kind.NONTERMINAL else symbol.name
        for symbol in exported.symbols
    ]
    productions = [
        nltk.ProbabilisticProduction(
            items[lhs], [items[child] for child in rhs], prob=math.exp(require_double(log, "nltk"))
        )
        for lhs, alternatives in exported.rules.items()
        for rhs, log in alternatives
    ]
    return nltk.PCFG(items[next(iter(exported.rules))], productions)
