"""Everything that a plugin needs. docs/plugins.md shows how to use it."""

from pcfgc.backend import Backend, Best, Chart, Failure
from pcfgc.builder import GrammarBuilder
from pcfgc.diagnostics import Diagnostic, GrammarError, LimitError, PcfgcError, Span
from pcfgc.extensions import Format, Pass, Source, Tag, Tagger, Tokenizer
from pcfgc.forest import Forest, Item, Marginals, Way
from pcfgc.grammar import Grammar, Reading
from pcfgc.hookspecs import hookimpl
from pcfgc.lattice import Arc, Lattice
from pcfgc.pipeline import CHART_NEEDS
from pcfgc.properties import Property
from pcfgc.recipes import LEAF
from pcfgc.rewrite import CHILD, Helper, Part, Rewrite
from pcfgc.symbols import Kind, Rule, Symbol

__all__ = [
    "CHART_NEEDS",
    "CHILD",
    "LEAF",
    "Arc",
    "Backend",
    "Best",
    "Chart",
    "Diagnostic",
    "Failure",
    "Forest",
    "Format",
    "Grammar",
    "GrammarBuilder",
    "GrammarError",
    "Helper",
    "Item",
    "Kind",
    "Lattice",
    "LimitError",
    "Marginals",
    "Part",
    "Pass",
    "PcfgcError",
    "Property",
    "Reading",
    "Rewrite",
    "Rule",
    "Source",
    "Span",
    "Symbol",
    "Tag",
    "Tagger",
    "Tokenizer",
    "Way",
    "hookimpl",
]
