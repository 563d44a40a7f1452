"""Smoothed rules for words, and for classes of unknown words.

Rare words stand in for unknown ones. Every word's count is shared out again among the tags that it
has and those that words of its class have, so that a word seen once as a noun can still be a verb.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping

from pcfgc.reading.shapes import WordClasses
from pcfgc.symbols import Kind, Symbol
from pcfgc.treebank.nodes import unescaped
from pcfgc.treebank.states import Category, Item, Rules, State

Uses = Counter[tuple[State, str]]
"""How often a tag has each word."""

_RARE = 2
_FREQUENT = 20  # from this count on, a word has a rule for each parent of its tag
_CLASS_PRIOR = 1.0  # how many uses of a word its class is worth,
_CASE_PRIOR = 0.5  # and its lower-case form
_CAPITALISED = 0.3  # the count of a capitalised form that was never seen
_LEAST_CHANCE = 0.01
_LEAST_CLASS_CHANCE = 0.002

_Counts = dict[Symbol, float]


def smoothed_lexicon(uses: Uses, states: Iterable[State]) -> Rules:
    """Rules for these tags, which may stand under parents that the treebank never gave them."""
    seen: dict[str, Counter[Category]] = defaultdict(Counter)
    by_state: dict[State, _Counts] = defaultdict(dict)
    for (state, word), count in uses.items():
        for spelling in (spellings := dict.fromkeys([word, unescaped(word)])):
            seen[spelling][state.category] += count
            own, symbol = by_state[state], Symbol(spelling, Kind.WORD)
            own[symbol] = own.get(symbol, 0) + count / len(spellings)
    by_tag: dict[Category, _Counts] = defaultdict(dict)
    for tag, terminal, share in _shared_out(seen):
        by_tag[tag][terminal] = share
    variants = defaultdict(list)
    for state in states:
        variants[state.category].append(state)
    rules: Rules = {}
    for tag, members in variants.items():
        rules |= _tag_rules(tag, by_tag[tag], {state: by_state[state] for state in members})
    return rules


def _shared_out(seen: Mapping[str, Counter[Category]]) -> Iterator[tuple[Category, Symbol, float]]:
    totals: dict[str, float] = {word: tags.total() for word, tags in seen.items()}
    classes = WordClasses(_rare_uses(seen), seen)
    for name, chances in classes.chances.items():
        least = min(_LEAST_CLASS_CHANCE, max(chances.values()))
        for tag, chance in chances.items():
            if chance >= least:
                yield tag, Symbol(name, Kind.CLASS), chance * classes.sizes[name]

    likely = {
        name: {tag: chance for tag, chance in chances.items() if chance >= _LEAST_CHANCE}
        for name, chances in classes.chances.items()
    }
    capitalised = {word[0].upper() + word[1:] for word in seen if totals[word] > _RARE}
    for word in [*seen, *sorted(capitalised - seen.keys())]:
        shares: dict[Category, float] = dict(seen.get(word, ()))
        priors = [(likely[classes.of(word)], _CLASS_PRIOR)]
        if (small := word.lower()) != word and small in seen:
            priors.append((seen[small], _CASE_PRIOR / totals[small]))  # type: ignore[arg-type]
        # A word with a split of its own never takes the rest of that tag.
        own = {tag.label: tag for tag in (*shares, *seen.get(small, ())) if tag.mark == small}
        for prior, weight in priors:
            for tag, chance in prior.items():
                tag = own.get(tag.label, tag) if own else tag
                shares[tag] = shares.get(tag, 0.0) + weight * chance
        mass, terminal = sum(shares.values()), Symbol(word, Kind.WORD)
        for tag, share in shares.items():
            if share >= 1 or share >= _LEAST_CHANCE * mass:
                yield tag, terminal, share / mass * totals.get(word, _CAPITALISED)


def _rare_uses(seen: Mapping[str, Counter[Category]]) -> list[tuple[str, Category]]:
    """The rarest words with their tags; if possible, not those that a tag was split by."""
    uses = [(word, tag) for word, tags in seen.items() for tag in tags]
    uses = [(word, tag) for word, tag in uses if not tag.mark] or uses
    rare = max(_RARE, min(seen[word].total() for word, _ in uses))
    return [(word, tag) for word, tag in uses if seen[word].total() <= rare]


def _tag_rules(tag: Category, counts: _Counts, variants: dict[State, _Counts]) -> Rules:
    """Under each parent a tag has its own frequent words. It shares the rest through a helper."""
    if len(variants) == 1:
        return {state: {(terminal,): n for terminal, n in counts.items()} for state in variants}
    helper, total = State(tag, is_helper=True), sum(counts.values())
    usual: dict[Item, float] = {
        terminal: count
        for terminal, count in counts.items()
        if count >= _FREQUENT and terminal.kind is Kind.WORD
    }
    rules: Rules = {}
    if len(usual) < len(counts):
        rules[helper] = {(terminal,): n for terminal, n in counts.items() if terminal not in usual}
        usual[helper] = sum(rules[helper].values())
    for state, found in variants.items():
        doubt = (len(found) + 1) / total
        own = rules[state] = {(item,): doubt * count for item, count in usual.items()}
        for terminal, count in found.items():
            own[(terminal if terminal in usual else helper,)] += count
    return rules
