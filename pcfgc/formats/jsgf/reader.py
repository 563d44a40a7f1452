"""Reads a JSGF grammar, and the grammars that it refers to. Names resolve as in section 2.2."""

import math
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from attrs import Factory, define

from pcfgc import limits
from pcfgc.formats.common import set_starts
from pcfgc.formats.jsgf.syntax import Definition, Import, statements
from pcfgc.plugin import Grammar, GrammarBuilder, Kind, Name, Place, RuleMaker, Source, read_bytes

_HEADER = re.compile(rb"\s*#JSGF[ \t]+[^\s;]+[ \t]+([\w.:-]+)")
_JAVA_ENCODINGS = {"JIS": "iso2022_jp", "GB2312": "gb18030", "EUC_CN": "gb18030"}


def read_jsgf(source: Source) -> Grammar:
    return _Reader(source).finish()


def _text(source: Source) -> str:
    """In the header's encoding, unless the file has plainly been saved in another since."""
    if not source.encoding and (header := _HEADER.match(source.data)):
        name, as_utf8 = header[1].decode(), source.data.decode(errors="ignore")
        if as_utf8.isascii() or as_utf8.encode() != source.data:
            with suppress(LookupError, UnicodeError):
                text = source.data.decode(_JAVA_ENCODINGS.get(name.upper(), name))
                if text.lstrip().startswith("#JSGF"):
                    return Source(source.name, text.encode(), "utf-8").text
    return source.text


@define
class _Module:
    """One file. The symbols of all but the main one are named `grammar.rule`."""

    prefix: str
    title: str = ""
    rules: dict[str, Definition] = Factory(dict)
    imports: list[Name] = Factory(list)
    imported: dict[str, list["_Module"]] = Factory(dict)
    """The grammars from which each rule name is imported."""

    def is_named(self, grammar: str) -> bool:
        return grammar in (self.title, self.title.rpartition(".")[2])


class _Reader(RuleMaker):
    def __init__(self, source: Source) -> None:
        self.builder = GrammarBuilder("jsgf")
        self.builder.modes[0] = "counts"
        super().__init__(self.builder)
        self._source = source
        self._modules: list[_Module] = []  # by file
        self._void: int | None = None
        self._load(source, "")

    def finish(self) -> Grammar:
        builder, main = self.builder, self._modules[0].rules.values()
        for file, module in enumerate(self._modules):  # which grows meanwhile
            for name in module.imports:
                self._import(name, file)
            for rule in module.rules.values():
                for alternative in rule.alternatives:
                    self.alternative(rule.left, alternative, file)
        if public := [rule.left for rule in main if rule.is_public] or [r.left for r in main][:1]:
            set_starts(builder, [(self.symbol(n, {}, 0), None, (0, *n.at)) for n in public])
        if self._void is not None:
            builder.add(self._void, [], -math.inf)
        return builder.finish()

    def symbol(self, name: Name, binding: Any, file: int) -> int:
        builder, place = self.builder, (file, *name.at)
        if name.kind is not Kind.NONTERMINAL:
            return super().symbol(name, binding, file)
        if name.text == "VOID":
            self._void = builder.symbol(name.text, place=place)
            return self._void
        owner, rule = self._resolve(name.text, place)
        symbol = builder.symbol(owner.prefix + rule, place=place)
        if owner.prefix:
            builder.symbols[symbol] = builder.symbols[symbol]._replace(alias=rule)
        return symbol

    def _load(self, source: Source, title: str) -> _Module:
        builder, module = self.builder, _Module(title and f"{title}.", title)
        self._modules.append(module)
        file = builder.file(source.name, _text(source))
        for statement in statements(builder, file):
            if isinstance(statement, str):
                module.title = title or statement
            elif isinstance(statement, Import):
                module.imports.append(statement.name)
            elif first := module.rules.get((left := statement.left).text):
                message, hint = f"<{left.text}> is defined twice", "join the two with |"
                hint += f"; the first is on line {first.left.at[0]}"
                builder.error("repeated-rule", message, (file, *left.at), hint)
            else:
                module.rules[left.text] = statement
        return module

    def _resolve(self, name: str, place: Place) -> tuple[_Module, str]:
        """A grammar's own rules come before imported ones. A full name needs no import."""
        module, (grammar, _, rule) = self._modules[place[0]], name.rpartition(".")
        if name in module.rules:
            return module, name
        if grammar and module.is_named(grammar):
            return module, rule
        owners = [m for m in module.imported.get(rule, ()) if not grammar or m.is_named(grammar)]
        if len(owners) > 1:
            choices = " or ".join(f"<{owner.title}.{rule}>" for owner in owners)
            self.builder.error("ambiguous-name", f"<{name}> could be {choices}", place)
        if not owners and grammar and (owner := self._find(grammar, place)):
            self._public(owner, rule, place)
            return owner, rule
        return (owners[0], rule) if owners else (module, name)

    def _import(self, name: Name, file: int) -> None:
        (grammar, _, wanted), place = name.text.rpartition("."), (file, *name.at)
        if owner := self._find(grammar, place):
            for rule in self._public(owner, wanted, place):
                owners = self._modules[file].imported.setdefault(rule, [])
                owners += [owner] * all(owner is not other for other in owners)

    def _public(self, owner: _Module, wanted: str, place: Place) -> list[str]:
        rules = owner.rules.keys() if wanted == "*" else owner.rules.keys() & {wanted}
        names = [name for name in rules if owner.rules[name].is_public]
        if not names:
            self.builder.error("bad-import", f"{owner.title} has no public rule {wanted}", place)
        return names

    def _find(self, grammar: str, place: Place) -> _Module | None:
        """Beside the main file, or from the root of the package that the main file declares."""
        if known := [module for module in self._modules if module.title == grammar]:
            return known[0]
        folders = [Path(self._source.name).parent]
        package = tuple(self._modules[0].title.split(".")[:-1])
        if package and (whole := folders[0].resolve()).parts[-len(package) :] == package:
            folders.append(whole.parents[len(package) - 1])
        stems = (grammar.replace(".", "/"), grammar, grammar.split(".")[-1])
        paths = [f / f"{s}{end}" for s in stems for f in folders for end in (".gram", ".jsgf")]
        is_name = all(part.isidentifier() for part in grammar.replace("-", "_").split("."))
        path = next(filter(Path.is_file, paths), None) if is_name else None
        if path and len(self._modules) <= limits.NESTING:
            return self._load(Source(str(path), read_bytes(path), self._source.encoding), grammar)
        problem = f"more than {limits.NESTING} imports" if path else f"there is no {paths[0]}"
        self.builder.error("bad-import", f"cannot import {grammar}: {problem}", place)
        return None
