"""The error model of English: which changes to try in a sentence, and what each costs there.

A cost is roughly minus the log of the chance that a writer who means the new words types the old.
The grammar knows nothing of which words go together, so the counts of pairs add that to the cost.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

from pcfgc.plugin import Change, ErrorModel, Symbol, Tree
from pcfgc_english import prepositions, small_words, verb_rules
from pcfgc_english.context import asides, is_first
from pcfgc_english.neighbours import Neighbours
from pcfgc_english.reasons import reason_for
from pcfgc_english.usage import Usage
from pcfgc_english.word_changes import WordChanges

_PIECE_COSTS = {
    "S": 3.0,
    "Command": 6.0,
    "Question": 5.0,
    **dict.fromkeys(["ThatClause", "Subordinate", "Relative", "WhClause"], 4.5),
    "NP": 5.0,
    "Nominal": 7.0,
    "VP": 6.5,
    "Infinitive": 6.5,
    "PP": 4.5,
    "AP": 6.0,
    "AdvP": 5.0,
    "Conj": 3.5,
}
_STRAY_WORD, _STRAY_MARK = 5.0, 0.5
_PAIR_WEIGHT = 0.7
_BEST_PAIRS = 4.0  # a change that needs more help than this from its neighbours is not tried
_MAY_BE_NAME, _MAY_BE_FOREIGN = 5.0, 3.0
_DEAREST = 4.0  # what a change to a real word may cost in a long sentence
_MARGIN = 1.0  # a real word is left alone in a near tie
_SLIPS_FROM = 5.0  # under a lower limit, a real word is never cheap enough to be respelled
_SURE, _RIVAL, _HOPELESS = 1.5, 3.5, -1.0  # for the gain from a spelling, by the counts alone
_SURE_BONUS = 15.0
_IN_CODE = frozenset("/\\=@#<>{}|~")
_RULES = (*small_words.RULES, *verb_rules.RULES, *prepositions.RULES)


class EnglishMistakes(ErrorModel):
    unanalysed_cost = 4.0
    dearest_in_pieces = 6.0

    def __init__(self, usage: Usage) -> None:
        self._usage, self._single = usage, WordChanges(usage)

    def piece_cost(self, symbol: Symbol) -> float:
        name, _, values = symbol.name.partition("{")
        is_incomplete = "gap" in values or "sel" in values  # it lacks a filler or a subject
        return math.inf if is_incomplete else _PIECE_COSTS.get(name, math.inf)

    def token_cost(self, token: str) -> float:
        is_word = any(map(str.isalnum, token))
        return (_STRAY_WORD if is_word else _STRAY_MARK) - self._usage.log_chance(token)

    def explain(self, change: Change, tree: Tree, place: int) -> str:
        return reason_for(change, tree, place)

    def changes(self, tokens: Sequence[str]) -> Iterator[Change]:
        shouts = len(tokens) > 2 and "".join(tokens).isupper()
        plain = [token.lower() for token in tokens] if shouts else tokens
        words, fixed = Neighbours(self._usage, plain), _fixed(plain)
        dearest = _dearest(len(tokens)) if words.may_be_clause() else _DEAREST
        bracketed = {place for tag in asides(tokens) for place in range(tag.start, tag.end)}
        for place, word in enumerate(words.words):
            if not word[:1].isalpha():
                continue
            is_known = self._usage.is_known(word)
            found = [
                self._in_context(change, words)
                for change in self._at(words, place, is_known and dearest > _SLIPS_FROM)
                if fixed.isdisjoint(range(change.start, max(change.end, change.start + 1)))
                and (change.cost < dearest + _BEST_PAIRS or not is_known)
            ]
            if is_known:
                found = [c._replace(cost=c.cost + _MARGIN) for c in found if c.cost < dearest]
            else:
                found = self._spellings(found, word, place in bracketed)
            yield from (_cased(change, tokens, shouts) for change in found)

    def _at(self, words: Neighbours, place: int, with_slips: bool) -> Iterator[Change]:
        word, after, end, swaps = words[place], words[place + 1], place + 1, self._single.swaps
        slips = self._single.slips(word) if with_slips and word.isalpha() else []
        for text, cost, reason, form in self._single.of(word) + slips:
            surcharge = words.surcharge(form, place) if form else 0.0
            yield Change(place, end, text, cost + surcharge, reason)
        for text, cost, reason, _ in swaps.get(word + " " * (after[:1] != "'") + after, ()):
            yield Change(place, end + 1, text, cost, reason)
        for rule in _RULES if self._usage.is_known(word) else ():
            yield from rule(words, place)

    def _in_context(self, change: Change, words: Neighbours) -> Change:
        start, end, text, cost, _ = change
        attraction, is_known = self._usage.counts.attraction, self._usage.is_known
        old, new = (
            sum(attraction(*pair) for pair in pairwise([words[start - 1], *middle, words[end]]))
            for middle in (words.words[start:end], text.lower().split())
        )
        cost -= _PAIR_WEIGHT * (new - old)
        if words.tokens[start].istitle():  # the rarer a first word, the likelier it is a name
            cost += min(max(-10 - self._usage.log_chance(words[start]), 0.0) * 2, _MAY_BE_NAME)
        if not is_known(words[start]):
            beside = (place for place in (start - 1, start + 1) if words[place].isalpha())
            cost += _MAY_BE_FOREIGN * any(self._is_foreign(words, place) for place in beside)
        return change._replace(cost=cost)

    def _is_foreign(self, words: Neighbours, place: int) -> bool:
        """Whether a word is a name, or neither English nor near it."""
        if self._usage.is_known(word := words[place]):
            return place > 0 and words.tokens[place].istitle() and word != "i"
        return not any(cost < 8 for _, cost, _, _ in self._single.of(word))

    def _spellings(self, found: list[Change], word: str, is_bracketed: bool) -> list[Change]:
        """The counts say whether a string is misspelled, and the grammar picks among the likely.

        An unknown word fits nearly anywhere, so the grammar must not get to prefer it.
        """
        chance = self._usage.log_chance
        gains = {
            change: sum(map(chance, change.text.split())) - change.cost - chance(word)
            for change in found
        }
        best = max(gains.values(), default=0.0)
        if is_bracketed:  # where the grammar does not look
            sure = (change for change, gain in gains.items() if gain == best > _SURE)
            return [change._replace(cost=small_words.REQUIRED) for change in sure]
        bonus = _SURE_BONUS * (best > _SURE)
        likely = (change for change, gain in gains.items() if gain > max(best - _RIVAL, _HOPELESS))
        return [change._replace(cost=change.cost - bonus) for change in likely]


def _dearest(length: int) -> float:
    """The longer a sentence, the likelier it is that the grammar is at fault, not the writer."""
    return max(_DEAREST, 1.0 + 60 / max(length, 6))


def _fixed(tokens: Sequence[str]) -> set[int]:
    """The places of names, abbreviations, parts of compounds and code, which stay as they are."""
    fixed = set()
    for place, (token, after) in enumerate(pairwise([*tokens, ""])):
        is_name = token.istitle() and token != "I" and not is_first(tokens, place)
        if is_name or token[1:] != token[1:].lower():
            fixed.add(place)
        is_extension = token == "." and after.islower() and len(after) < 5
        if token == "-" or token in _IN_CODE or is_extension:
            fixed |= {place - 1, place + 1}
    ticks = [place for place, token in enumerate(tokens) if token == "`"]
    for start, end in zip(ticks[::2], ticks[1::2], strict=False):
        fixed.update(range(start, end))
    return fixed


def _cased(change: Change, tokens: Sequence[str], shouts: bool) -> Change:
    """New words take the case of the old, and a sentence keeps its capital."""
    start, end, text, _, _ = change
    if shouts:
        return change._replace(text=text.upper())
    if not (tokens[start][:1].isupper() and is_first(tokens, start)):
        return change
    if start == end:
        end, text = end + 1, f"{text} {tokens[start].lower()}"
    elif not text and end < len(tokens):
        end, text = end + 1, tokens[end]
    return change._replace(end=end, text=text[:1].upper() + text[1:])
