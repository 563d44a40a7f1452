"""Cuts the lines of a file into rules, by the layout that the whole file has."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pcfgc.formats.common import enough_errors
from pcfgc.formats.lines.layout import (
    BRACKETS,
    FIRST,
    LAST,
    NONE,
    NUMBER,
    QUOTED,
    Layout,
    head_pattern,
    is_comment,
)
from pcfgc.plugin import GrammarBuilder, Place

_NUMBERING = re.compile(r"\s*\(?([0-9]+)[.)]\s+")
_ITEM = re.compile(rf"{QUOTED.pattern}|\S+")
_WEIGHT_NAMES = {"p", "P", "w", "prob", "probability", "weight", "count"}
_COMMENT = re.compile(r"(?:^|\s)(?:#|//)")


class BareRule(NamedTuple):
    """Its names are as written: which of them are words is settled later."""

    left: str
    right: list[str]
    weight: float | None
    place: Place


class Line(NamedTuple):
    text: str
    place: Place


def content_lines(text: str, file: int = 0) -> list[Line]:
    """Without blank lines and comments, nor the numbers of a list: `1.`, `2.` and so on."""
    lines = [
        Line(stripped, (file, number, line.find(stripped[0]) + 1, len(stripped)))
        for number, line in enumerate(text.split("\n"), 1)
        if (stripped := line.strip()) and not is_comment(stripped)
    ]
    if len(lines) < 2 or not _NUMBERING.match(lines[0].text):
        return lines
    numbered = [_NUMBERING.match(line.text) for line in lines]
    if len({found[1] for found in numbered if found}) < 2:  # `1.` can also be a weight
        return lines
    return [
        Line(text[cut:], (file, number, column + cut, length - cut))
        for (text, (_, number, column, length)), found in zip(lines, numbered, strict=True)
        for cut in [found.end() if found else 0]
    ]


class Splitter:
    """`rules` and `starts` are what the lines say. A line that does not fit is an error."""

    def __init__(
        self, builder: GrammarBuilder, lines: list[Line], layout: Layout, has_comments: bool
    ) -> None:
        """Only a file that people write `has_comments` after its rules."""
        self._has_comments = has_comments
        self.rules: list[BareRule] = []
        self.starts: list[BareRule] = []
        self._builder, self._layout = builder, layout
        self._weight = _weight_pattern(layout.weights)
        heads = list(self._heads(lines))
        self._lefts = {left for _, left, _, _ in heads}
        ends = {body[-1:] for _, _, body, _ in heads}
        has_stops = ends == {"."} and len(self._lefts) > 1 and all(h[2] != "." for h in heads)
        cut = -1 if has_stops or (len(heads) > 1 and ends == {";"}) else None
        text = builder.files[0].text
        self._has_commas = bool(re.search(r"\b0,[0-9]", text)) and not re.search(
            r"\b0\.[0-9]", text
        )
        for weight, left, body, place in heads:
            for right, own in self._alternatives(body[:cut], place):
                if own and weight:
                    builder.error("bad-weight", "one alternative has two weights", place)
                self.rules.append(BareRule(left, right, self._log(own or weight, place), place))
            if builder.diagnostics and enough_errors(builder):
                break
        if layout.weights == "=":
            self._drop_name_of_weight()

    def _drop_name_of_weight(self) -> None:
        """Where every rule ends as in `p=0.7`, the `p` belongs to the weight."""
        lasts = {" ".join(rule.right[-1:]) for rule in self.rules}
        if len(self.rules) > 1 and len(lasts) == 1 and lasts <= _WEIGHT_NAMES - self._lefts:
            for rule in self.rules:
                rule.right.pop()

    def _heads(self, lines: list[Line]) -> Iterator[tuple[str | None, str, str, Place]]:
        """Each line's leading weight, left side and body. A bar carries a rule over lines."""
        head = head_pattern(self._layout.arrows, self._layout.weights).match
        left, is_open = None, False
        for (text, place), after in zip(lines, [*lines[1:], None], strict=False):
            if found := head(text):
                weight, left, body = found.groups()
            elif left and (is_open or text[0] == "|"):
                body = text.removeprefix("|")
            else:
                self._other_line(text, place)
                continue
            if is_open := body.endswith("|") and bool(after and not head(after.text)):
                body = body[:-1]
            yield weight, left, body, place

    def _other_line(self, text: str, place: Place) -> None:
        """A name alone, with a weight or after `%start`, is a start symbol."""
        builder = self._builder
        name, weight = re.sub(r"^%\s*start\s+", "", text), None
        if self._weight and (found := self._weight.search(name)) and found.end() == len(name):
            name, weight = name[: found.start()].strip(), found[1]
        if len(name.split()) == 1 and not re.search(r"->|[→|]", name):
            log = None if weight is None else builder.weight(weight, place)
            self.starts.append(BareRule(name, [], log, place))
        elif not enough_errors(builder):
            hint = f"the other lines have {self._layout}; --from names another format"
            builder.error("bad-line", "this line is not a rule like the others", place, hint)

    def _alternatives(self, body: str, place: Place) -> Iterator[tuple[list[str], str | None]]:
        """Quoted words are masked, so that no sign in them is taken for the file's own."""
        masked, start = body, 0
        if self._layout.is_quoted:
            masked = QUOTED.sub(lambda found: "x" * len(found[0]), body)
        while self._weight and (found := self._weight.search(masked, start)):
            *others, last = self._between_bars(body, masked, start, found.start())
            yield from self._unweighted(others, place)
            yield last, found[1]
            if not found[2]:
                return
            start = found.end()
        end = self._comment_start(masked, start)
        yield from self._unweighted(self._between_bars(body, masked, start, end), place)

    def _unweighted(self, rights: list[list[str]], place: Place) -> list[tuple[list[str], None]]:
        if rights and self._layout.weights not in (NONE, FIRST, *BRACKETS):
            message = f"a weight is missing here, in a file that has {self._layout}"
            hint = "add it; or, if the numbers are words, say --from 'rules(weights=none)'"
            self._builder.error("bad-line", message, place, hint)
        return [(right, None) for right in rights]

    def _between_bars(self, body: str, masked: str, start: int, end: int) -> list[list[str]]:
        """A bar is part of a name that has rules, as in `S|<VP>`, and of a weighted word."""
        split = _ITEM.findall if self._layout.is_quoted else str.split
        if "|" not in (part := masked[start:end]):
            return [split(body[start:end])]
        is_weighted = self._layout.weights not in (NONE, "[")
        if is_weighted and (part.strip() == "|" or "|" not in part.split()):
            return [split(body[start:end])]
        cuts = [start - 1]
        for token in re.finditer(r"\S+", part):
            if token[0] not in self._lefts:
                cuts += [start + token.start() + at for at, c in enumerate(token[0]) if c == "|"]
        return [
            split(body[low + 1 : high]) for low, high in zip(cuts, [*cuts[1:], end], strict=True)
        ]

    def _comment_start(self, masked: str, start: int) -> int:
        """Without a weight before it, `#` is a terminal unless prose follows it."""
        found = _COMMENT.search(masked, start) if "#" in masked or "//" in masked else None
        if not found or "#" in self._lefts or not self._has_comments:
            return len(masked)
        if not self._layout.arrows:
            return found.start()
        prose = set(re.findall(r"[^\W\d]{2,}", masked[found.end() :])) - self._lefts
        is_apart = re.match(r"\s+[^\s|]", masked[found.end() :])
        return found.start() if prose and is_apart else len(masked)

    def _log(self, weight: str | None, place: Place) -> float | None:
        if not weight:
            return None
        return self._builder.weight(weight.replace(",", ".") if self._has_commas else weight, place)


def _weight_pattern(where: str) -> re.Pattern[str] | None:
    """A weight that ends an alternative. The groups are the number, and any bar after it."""
    if where in (NONE, FIRST):
        return None
    opener = r"(?<=\S)\s" if where == LAST else re.escape(where)
    closer = re.escape(BRACKETS.get(where, ""))
    comment = r"\s(?:#|//)(?!\s*[0-9.eE-]+$).*"  # in `X -> 5 # 0.1`, the sign is a word
    return re.compile(rf"{opener}\s*+({NUMBER})\s*{closer}(?:\s*(\|)|\s*$|\s*?{comment})")
