"""Smoothed rules for words, and for classes of unknown words.

Rare words stand in for unknown ones. Every word's count is shared out again among the tags that it
has and those that words of its class have, so that a word seen once as a noun can still be a verb.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache

from pcfgc.ir.printer import write_symbol
from pcfgc.ir.symbols import Kind, Symbol
from pcfgc.support.signatures import WordClasses
from pcfgc.treebank.nodes import unescaped
from pcfgc.treebank.states import Category, Names, Rules, State

Uses = Counter[tuple[State, str]]
"""How often a tag has each word."""

_RARE = 2
_FREQUENT = 20  # from this count on, a word has a rule for each parent of its tag
_CLASS_PRIOR = 1.0  # how many uses of a word its class is worth,
_CASE_PRIOR = 0.5  # and its lower-case form
_CAPITALISED = 0.3  # the count of a capitalised form that was never seen
_LEAST_CHANCE = 0.01
_LEAST_CLASS_CHANCE = 0.002

_Tags = dict[Category, float]
_Counts = dict[str, float]
"""By terminal, as the DSL spells it."""


def smoothed_lexicon(uses: Uses, states: Iterable[State], names: Names) -> Rules:
    """Rules for these tags, which may stand under parents that the treebank never gave them."""
    spell = cache(lambda word: write_symbol(Symbol(word, Kind.WORD)))
    seen: dict[str, _Tags] = defaultdict(dict)
    by_state: dict[State, _Counts] = defaultdict(dict)
    for (state, word), count in uses.items():
        spellings = (word,) if (plain := unescaped(word)) == word else (word, plain)
        for spelling in spellings:
            tags, own, symbol = seen[spelling], by_state[state], spell(spelling)
            tags[state.category] = tags.get(state.category, 0) + count
            own[symbol] = own.get(symbol, 0) + count / len(spellings)
    by_tag, variants = _shared_out(seen, spell), defaultdict(list)
    for state in states:
        variants[state.category].append(state)
    rules: Rules = {}
    for tag, members in variants.items():
        rules |= _tag_rules(tag, by_tag[tag], {state: by_state[state] for state in members}, names)
    return rules


def _shared_out(seen: Mapping[str, _Tags], spell: Callable[[str], str]) -> dict[Category, _Counts]:
    by_tag: dict[Category, _Counts] = defaultdict(dict)
    totals = {word: sum(tags.values()) for word, tags in seen.items()}
    classes = WordClasses(_rare_uses(seen, totals), seen)
    for name, chances in classes.chances.items():
        least = min(_LEAST_CLASS_CHANCE, max(chances.values()))
        terminal = write_symbol(Symbol(name, Kind.CLASS))
        for tag, chance in chances.items():
            if chance >= least:
                by_tag[tag][terminal] = chance * classes.sizes[name]

    likely = {
        name: {tag: chance for tag, chance in chances.items() if chance >= _LEAST_CHANCE}
        for name, chances in classes.chances.items()
    }
    marks = {tag.mark for tags in seen.values() for tag in tags}
    capitalised = {word[0].upper() + word[1:] for word in seen if totals[word] > _RARE}
    for word in [*seen, *sorted(capitalised - seen.keys())]:
        shares: dict[Category, float] = dict(seen.get(word, ()))
        priors = [(likely[classes.of(word)], _CLASS_PRIOR)]
        if (small := word.lower()) != word and small in seen:
            priors.append((seen[small], _CASE_PRIOR / totals[small]))
        # A word with a split of its own never takes the rest of that tag.
        tags = (*shares, *seen.get(small, ())) if small in marks else ()
        own = {tag.label: tag for tag in tags if tag.mark == small} if tags else None
        for prior, weight in priors:
            for tag, chance in prior.items():
                tag = own.get(tag.label, tag) if own else tag
                shares[tag] = shares.get(tag, 0.0) + weight * chance
        mass, terminal = sum(shares.values()), spell(word)
        for tag, share in shares.items():
            if share >= 1 or share >= _LEAST_CHANCE * mass:
                by_tag[tag][terminal] = share / mass * totals.get(word, _CAPITALISED)
    return by_tag


def _rare_uses(
    seen: Mapping[str, _Tags], totals: Mapping[str, float]
) -> list[tuple[str, Category]]:
    """The rarest words with their tags; if possible, not those that a tag was split by."""
    uses = [(word, tag) for word, tags in seen.items() for tag in tags]
    uses = [(word, tag) for word, tag in uses if not tag.mark] or uses
    rare = max(_RARE, min(totals[word] for word, _ in uses))
    return [(word, tag) for word, tag in uses if totals[word] <= rare]


def _tag_rules(
    tag: Category, counts: _Counts, variants: dict[State, _Counts], names: Names
) -> Rules:
    """Under each parent a tag has its own frequent words. It shares the rest through a helper."""
    if len(variants) == 1:
        return dict.fromkeys(variants, counts)
    helper, total = State(tag, is_helper=True), sum(counts.values())
    usual = {
        terminal: count
        for terminal, count in counts.items()
        if count >= _FREQUENT and not terminal.startswith("<")
    }
    rules: Rules = {}
    if len(usual) < len(counts):
        rules[helper] = {terminal: n for terminal, n in counts.items() if terminal not in usual}
        usual[names[helper]] = sum(rules[helper].values())
    for state, found in variants.items():
        doubt = (len(found) + 1) / total
        own = rules[state] = {item: doubt * count for item, count in usual.items()}
        for terminal, count in found.items():
            own[terminal if terminal in usual else names[helper]] += count
    return rules
