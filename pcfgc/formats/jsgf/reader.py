"""Reads a JSGF grammar, and the grammars that it imports."""

import math
from pathlib import Path
from typing import NamedTuple

from pcfgc import limits
from pcfgc.dsl.parameters import Parameters
from pcfgc.dsl.rules import RuleMaker
from pcfgc.dsl.statements import Name, placed
from pcfgc.formats.common import enough_errors, set_starts
from pcfgc.formats.jsgf.syntax import Expansion, Mistake, Token, statements
from pcfgc.plugin import Grammar, GrammarBuilder, Kind, Place, Source, read_text


class _Rule(NamedTuple):
    is_public: bool
    left: Token
    body: list[Token]


def read_jsgf(source: Source) -> Grammar:
    return _Reader(source).finish()


class _Reader:
    """An imported grammar's rules are named `grammar.rule`, and labelled `rule`."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._builder = GrammarBuilder("jsgf")
        self._builder.modes[0] = "counts"
        self._maker = RuleMaker(self._builder, Parameters(self._builder))
        self._public: dict[str, dict[str, Place]] = {}
        self._labels: dict[str, str] = {}
        self._void: int | None = None
        self._read(source.name, source.text, "")

    def finish(self) -> Grammar:
        builder = self._builder
        for name, label in self._labels.items():
            index = builder.symbol(name)
            builder.symbols[index] = builder.symbols[index]._replace(alias=label)
        if public := self._public[""]:
            set_starts(builder, [(builder.symbol(name), None, at) for name, at in public.items()])
        if self._void is not None:
            builder.add(self._void, [], -math.inf)
        return builder.finish()

    def _read(self, name: str, text: str, prefix: str) -> None:
        builder, file = self._builder, self._builder.file(name, text)
        rules, imports, titles = [], [], [""]
        for tokens in statements(text):
            kinds, is_public = [token.kind for token in tokens[:4]], tokens[0].text == "public"
            if kinds[is_public:][:2] == ["name", "="]:
                rules.append(_Rule(is_public, tokens[is_public], tokens[is_public + 2 :]))
            elif tokens[0].text == "import" and kinds[1:] == ["name", ";"]:
                imports.append(tokens[1])
            elif tokens[0].text == "grammar" and kinds[1:] == ["word", ";"]:
                titles += [f"{tokens[1].text}.", f"{tokens[1].text.split('.')[-1]}."]
            elif not enough_errors(builder):
                message = "expected <rule> = ...; or import <grammar.rule>; or grammar name;"
                builder.error("syntax", message, placed(file, tokens[0].at))
        lefts = [rule.left.text[1:-1] for rule in rules]
        self._public[prefix] = {
            left: placed(file, rule.left.at)
            for left, rule in zip(lefts, rules, strict=True)
            if rule.is_public
        }
        if lefts and not prefix:
            builder.start = builder.symbol(lefts[0], place=placed(file, rules[0].left.at))
        self._labels |= {prefix + left: left for left in lefts if prefix}
        known: dict[str, str] = {}
        for token in imports:
            known |= self._import(token, file)
        known |= {title + left: prefix + left for left in lefts for title in titles}
        for left, rule in zip(lefts, rules, strict=True):
            if not enough_errors(builder):
                self._add(
                    Name(prefix + left, Kind.NONTERMINAL, (), rule.left.at), rule, known, file
                )

    def _add(self, left: Name, rule: _Rule, known: dict[str, str], file: int) -> None:
        def resolve(name: str) -> str:
            if name == "VOID":
                self._void = self._builder.symbol(name)
            return known.get(name, name)

        try:
            alternatives = Expansion(rule.body, resolve).alternatives()
        except Mistake as mistake:
            code, message, at, hint = mistake.args
            self._builder.error(code, message, placed(file, at), hint)
            return
        for alternative in alternatives:
            self._maker.alternative(left, alternative, file)

    def _import(self, token: Token, file: int) -> dict[str, str]:
        """The names that an import brings in, in all their spellings."""
        grammar, _, wanted = token.text[1:-1].rpartition(".")
        simple, place = grammar.split(".")[-1], placed(file, token.at)
        if f"{grammar}." not in self._public:
            folder = Path(self._source.name).parent
            stems = (grammar.replace(".", "/"), grammar, simple)
            paths = [folder / f"{stem}{end}" for stem in stems for end in (".gram", ".jsgf")]
            is_name = all(part.isidentifier() for part in grammar.replace("-", "_").split("."))
            path = next(filter(Path.is_file, paths), None) if is_name else None
            if path is None or len(self._public) > limits.NESTING:
                problem = f"more than {limits.NESTING} imports" if path else f"no {paths[-2]}"
                self._builder.error("bad-import", f"cannot import {token.text}: {problem}", place)
                return {}
            self._read(str(path), read_text(path, self._source.encoding), f"{grammar}.")
        names = [name for name in self._public[f"{grammar}."] if wanted in ("*", name)]
        if not names:
            self._builder.error("bad-import", f"{grammar} has no public rule {wanted}", place)
        spellings = ("", f"{simple}.")
        return {spelling + name: f"{grammar}.{name}" for name in names for spelling in spellings}
