"""A compiler for weighted context-free grammars, with fast, exact parsers."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pcfgc.diagnostics import Diagnostic as Diagnostic
    from pcfgc.diagnostics import GrammarError as GrammarError
    from pcfgc.diagnostics import LimitError as LimitError
    from pcfgc.diagnostics import PcfgcError as PcfgcError
    from pcfgc.diagnostics import PluginError as PluginError
    from pcfgc.grammar import Grammar as Grammar
    from pcfgc.lattice import Arc as Arc
    from pcfgc.lattice import Lattice as Lattice
    from pcfgc.loading import dumps as dumps
    from pcfgc.loading import load as load
    from pcfgc.loading import save as save
    from pcfgc.loading import loads as loads
    from pcfgc.parser import Parser as Parser
    from pcfgc.pipeline import compile as compile
    from pcfgc.registry import Plugins as Plugins
    from pcfgc.result import Parse as Parse
    from pcfgc.result import Result as Result
    from pcfgc.scanner import Tagged as Tagged
    from pcfgc.tree import Tree as Tree

# Imported on first use, so that a command pays only for what it runs.
_EXPORTS = {
    "diagnostics": ["Diagnostic", "GrammarError", "LimitError", "PcfgcError", "PluginError"],
    "grammar": ["Grammar"],
    "lattice": ["Arc", "Lattice"],
    "loading": ["dumps", "load", "loads", "save"],
    "parser": ["Parser"],
    "pipeline": ["compile"],
    "registry": ["Plugins"],
    "result": ["Parse", "Result"],
    "scanner": ["Tagged"],
    "tree": ["Tree"],
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}

if not TYPE_CHECKING:
    __all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'pcfgc' has no attribute {name!r}")
    return getattr(import_module(f"pcfgc.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
