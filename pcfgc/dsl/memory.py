"""Statements kept from one reading to the next, so that an editor parses only what has changed."""

from collections.abc import Callable

from pcfgc.dsl.statements import Alternative, Group, Item, Line, Name, Number, Repeat, Statement

_MOST_STATEMENTS = 200_000
_MOST_GROUPS = 50  # in a statement that is kept, since moving it recurses


class ParsedLines:
    """Give the same one to each `read_grammar` of a text that is being edited."""

    def __init__(self) -> None:
        self._known: dict[str, Statement] = {}

    def recall(self, text: str, number: int, parse: Callable[[], list[Line]]) -> list[Line]:
        """What `parse` would make of a text that begins in the line of that number."""
        if known := self._known.get(text):
            if by := number - known.line:
                left = known.left and _name(known.left, by)
                alternatives = [_alternative(each, by) for each in known.alternatives]
                known = self._known[text] = Statement(left, alternatives, number)
            return [known]
        match lines := parse():
            case [Statement() as rule] if rule.line == number and text.count("(") <= _MOST_GROUPS:
                if len(self._known) == _MOST_STATEMENTS:
                    self._known.clear()
                self._known[text] = rule
        return lines


def _alternative(alternative: Alternative, by: int) -> Alternative:
    """The same, that many lines further down."""
    items, weights, (line, column, length), names, precs = alternative
    return Alternative(
        [_item(item, by) for item in items],
        [_number(weight, by) for weight in weights],
        (line and line + by, column, length),
        names and tuple([_name(name, by) for name in names]),
        precs and tuple([_name(name, by) for name in precs]),
    )


def _item(item: Item, by: int) -> Item:
    if isinstance(item, Name):
        return _name(item, by)
    at = (item.at[0] + by, *item.at[1:])
    if isinstance(item, Group):
        return Group([_alternative(each, by) for each in item.alternatives], at, item.depth)
    body, chance = _item(item.item, by), item.chance and _number(item.chance, by)
    assert not isinstance(body, Repeat)
    return Repeat(body, item.quantifier, chance, at, item.depth, item.counts)


def _name(name: Name, by: int) -> Name:
    text, kind, arguments, (line, column, length), depth = name
    return Name(text, kind, arguments, (line + by, column, length), depth)


def _number(number: Number, by: int) -> Number:
    text, (line, column, length) = number
    return Number(text, (line + by, column, length))
