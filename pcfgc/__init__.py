"""A compiler for weighted context-free grammars, with fast, exact parsers."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pcfgc.batch import ordered_map as ordered_map
    from pcfgc.checks.report import check as check
    from pcfgc.checks.report import check_file as check_file
    from pcfgc.diagnostics import Diagnostic as Diagnostic
    from pcfgc.diagnostics import GrammarError as GrammarError
    from pcfgc.diagnostics import LimitError as LimitError
    from pcfgc.diagnostics import PcfgcError as PcfgcError
    from pcfgc.diagnostics import PluginError as PluginError
    from pcfgc.grammar import Grammar as Grammar
    from pcfgc.inspection.explain import explain as explain
    from pcfgc.inspection.stats import stats as stats
    from pcfgc.lattice import Arc as Arc
    from pcfgc.lattice import Lattice as Lattice
    from pcfgc.lines import read_lines as read_lines
    from pcfgc.lm import END as END
    from pcfgc.lm import LanguageModel as LanguageModel
    from pcfgc.lm import Sampler as Sampler
    from pcfgc.loading import dumps as dumps
    from pcfgc.loading import load as load
    from pcfgc.loading import loads as loads
    from pcfgc.loading import save as save
    from pcfgc.parser import Parser as Parser
    from pcfgc.pipeline import compile as compile
    from pcfgc.queries.parses import Parse as Parse
    from pcfgc.registry import Plugins as Plugins
    from pcfgc.repair import Corrector as Corrector
    from pcfgc.repair import partial_parse as partial_parse
    from pcfgc.result import Result as Result
    from pcfgc.scanner import Tagged as Tagged
    from pcfgc.training import train as train
    from pcfgc.training import train_steps as train_steps
    from pcfgc.tree import Tree as Tree
    from pcfgc.treebank import evaluate as evaluate
    from pcfgc.treebank import induce as induce
    from pcfgc.treebank import read_treebank as read_treebank

# Imported on first use, so that a command pays only for what it runs.
_EXPORTS = {
    "batch": ["ordered_map"],
    "checks.report": ["check", "check_file"],
    "diagnostics": ["Diagnostic", "GrammarError", "LimitError", "PcfgcError", "PluginError"],
    "grammar": ["Grammar"],
    "inspection.explain": ["explain"],
    "inspection.stats": ["stats"],
    "lattice": ["Arc", "Lattice"],
    "lines": ["read_lines"],
    "lm": ["END", "LanguageModel", "Sampler"],
    "loading": ["dumps", "load", "loads", "save"],
    "parser": ["Parser"],
    "pipeline": ["compile"],
    "registry": ["Plugins"],
    "repair": ["Corrector", "partial_parse"],
    "queries.parses": ["Parse"],
    "result": ["Result"],
    "scanner": ["Tagged"],
    "training": ["train", "train_steps"],
    "tree": ["Tree"],
    "treebank": ["evaluate", "induce", "read_treebank"],
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}

if not TYPE_CHECKING:
    __all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("pcfgc")
    if name not in _HOMES:
        raise AttributeError(f"module 'pcfgc' has no attribute {name!r}")
    return getattr(import_module(f"pcfgc.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
