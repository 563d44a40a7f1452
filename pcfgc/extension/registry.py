"""Finds plugins. One that is broken is reported by name, and the rest keep working."""

import hashlib
import importlib.metadata
import importlib.util
import logging
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any, Generic, TypeVar

import pluggy

from pcfgc.extension import hookspecs
from pcfgc.extension.backend import Backend
from pcfgc.extension.bases import Format, Pass, Tagger, Tokenizer
from pcfgc.extension.component import Component, parse_calls
from pcfgc.extension.frontends import Command, OutputFormat
from pcfgc.extension.models import Model
from pcfgc.support.diagnostics import PcfgcError
from pcfgc.support.guard import note_input
from pcfgc.support.spelling import nearest

Offer = TypeVar("Offer", bound=Component)
Offers = list[tuple[str, object]]

_KINDS = (
    "passes",
    "backends",
    "formats",
    "tokenizers",
    "taggers",
    "output_formats",
    "models",
    "commands",
)


class Catalogue(Generic[Offer]):
    """The classes of one kind, by name."""

    def __init__(self, kind: str, base: type[Offer]) -> None:
        self.kind = kind
        self.base = base
        self.classes: dict[str, type[Offer]] = {}
        self.packages: dict[str, str] = {}

    def __iter__(self) -> Iterator[type[Offer]]:
        return iter(self.classes.values())

    def __getitem__(self, name: str) -> type[Offer]:
        if name not in self.classes:
            near = nearest(name, self.classes)
            hint = f"did you mean {near}?" if near else f"there are: {', '.join(self.classes)}"
            raise PcfgcError(f"there is no {self.kind} named {name!r}; {hint}")
        return self.classes[name]

    def create(self, call: str, /, **options: Any) -> Offer:
        """An instance from `name` or `name(option=value)`."""
        calls = parse_calls(call)
        if len(calls) != 1:
            raise PcfgcError(f"expected the name of one {self.kind}, not {call!r}")
        return self[calls[0][0]].create(calls[0][1] | options)


class Plugins:
    """The installed plugins, and any `extra` ones: modules, objects, or paths of Python files."""

    def __init__(self, extra: Iterable[object] = ()) -> None:
        self.extra = tuple(extra)
        # Another process may have another working folder.
        self._sendable = [
            Path(p).resolve() if isinstance(p, str | os.PathLike) else p for p in self.extra
        ]
        self.passes = Catalogue("pass", Pass)
        self.backends = Catalogue("backend", Backend)
        self.formats = Catalogue("format", Format)
        self.tokenizers = Catalogue("tokenizer", Tokenizer)
        self.taggers = Catalogue("tagger", Tagger)
        self.output_formats = Catalogue("output format", OutputFormat)
        self.models = Catalogue("model", Model)
        self.commands = Catalogue("command", Command)
        self.problems: list[str] = []
        for point, package in _entry_points():
            self._register(point.name, package, partial(_installed_offers, point))
        for plugin in self.extra:
            if isinstance(plugin, str | os.PathLike):
                if not Path(plugin).is_file():
                    raise PcfgcError(f"there is no plugin file {plugin}")
                note_input(plugin, plugin)
                self._register(
                    str(plugin), str(plugin), partial(_file_offers, Path(plugin).resolve())
                )
            else:
                name = getattr(plugin, "__name__", type(plugin).__name__)
                self._register(name, name, partial(_offers, plugin))

    def __reduce__(self) -> tuple[Any, ...]:
        return Plugins, (self._sendable,)

    @property
    def catalogues(self) -> dict[str, Catalogue[Any]]:
        """What is on offer, by kind: passes, backends, formats and so on."""
        return {kind: getattr(self, kind) for kind in _KINDS}

    def _register(self, name: str, package: str, find: Callable[[], Offers]) -> None:
        try:
            offers = find()
        except (Exception, SystemExit) as error:
            self._report(name, package, f"failed to load: {type(error).__name__}: {error}")
            return
        if not offers:
            self._report(name, package, "offers nothing: is @hookimpl missing?")
        for kind, offer in offers:
            self._offer(getattr(self, kind), offer, package, name)

    def _offer(self, catalogue: Catalogue[Any], offer: Any, package: str, plugin: str) -> None:
        if not (isinstance(offer, type) and issubclass(offer, catalogue.base)):
            self._report(
                plugin, package, f"offers {offer!r}, not a {catalogue.base.__name__} class"
            )
        elif (name := vars(offer)["name"]) in catalogue.classes:
            owner = catalogue.packages[name]
            self._report(plugin, package, f"offers the {catalogue.kind} {name!r}, taken by {owner}")
        else:
            catalogue.classes[name], catalogue.packages[name] = offer, package

    def _report(self, plugin: str, package: str, problem: str) -> None:
        source = "" if package == plugin else f" (from {package})"
        self.problems.append(f"the plugin {plugin}{source} {problem}")
        _warn_once(self.problems[-1])


def _offers(plugin: object) -> Offers:
    # A manager for each plugin: pluggy's own loop would stop at the first one that fails.
    manager = pluggy.PluginManager("pcfgc")
    manager.add_hookspecs(hookspecs)
    manager.register(plugin)
    manager.check_pending()
    hooks = {kind: getattr(manager.hook, f"pcfgc_{kind}") for kind in _KINDS}
    return [(kind, offer) for kind, hook in hooks.items() for answer in hook() for offer in answer]


@cache
def _installed_offers(point: importlib.metadata.EntryPoint) -> Offers:
    return _offers(point.load())


@cache
def _warn_once(problem: str) -> None:
    logging.getLogger("pcfgc").warning("%s", problem)


@cache
def _entry_points() -> list[tuple[importlib.metadata.EntryPoint, str]]:
    """With their packages; pcfgc's own first, so that nothing can take a built-in's name."""
    points = importlib.metadata.entry_points(group="pcfgc")
    packages = {dist: dist.name for dist in {point.dist for point in points} if dist}
    found = [(point, packages[point.dist] if point.dist else point.module) for point in points]
    return sorted(found, key=lambda pair: (pair[1] != "pcfgc", pair[1], pair[0].name))


def _file_offers(path: Path) -> Offers:
    name = f"pcfgc_plugin_{hashlib.sha256(bytes(path) + path.read_bytes()).hexdigest()[:12]}"
    if name not in sys.modules:
        specification = importlib.util.spec_from_file_location(name, path)
        if specification is None or specification.loader is None:
            raise ImportError("not a .py file")
        sys.modules[name] = importlib.util.module_from_spec(specification)
        try:
            specification.loader.exec_module(sys.modules[name])
        except BaseException:
            del sys.modules[name]
            raise
    return _offers(sys.modules[name])
