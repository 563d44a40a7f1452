"""Everything that a plugin needs. docs/how-to/plugins.md shows how to use it."""

from pcfgc.dsl.directives import DIRECTIVES
from pcfgc.dsl.lexemes import LexedLine, Lexeme, lex
from pcfgc.dsl.memory import ParsedLines
from pcfgc.dsl.reader import read_grammar
from pcfgc.dsl.rules import RuleMaker
from pcfgc.dsl.statements import Alternative, Group, Name, Number, Repeat, unquote
from pcfgc.extension.backend import Backend, Chart, Failure
from pcfgc.extension.bases import Format, Pass, Source, Tag, Tagger, Tokenizer
from pcfgc.extension.error_model import Change, ErrorModel
from pcfgc.extension.frontends import Command, OutputFormat
from pcfgc.extension.hookspecs import hookimpl
from pcfgc.extension.lexer import Lexer, Scan
from pcfgc.extension.models import Model, Training
from pcfgc.extension.shortcuts import (
    Abstaining,
    Backtracing,
    Batching,
    Best,
    Bidding,
    Counting,
    Decoding,
    Delegating,
    Filtering,
    LeftCorners,
    Prefixing,
)
from pcfgc.forest.lattice import Arc, Lattice
from pcfgc.forest.packed import Forest, Item, Marginals, Way
from pcfgc.ir.binary import BinaryView
from pcfgc.ir.builder import GrammarBuilder
from pcfgc.ir.grammar import Grammar, Reading
from pcfgc.ir.models import ModelData
from pcfgc.ir.origins import (
    NOWHERE,
    Associativity,
    Derived,
    Example,
    Level,
    Mark,
    Place,
    SourceFile,
    WeightMode,
    Written,
)
from pcfgc.ir.printer import write_symbol
from pcfgc.ir.properties import Property
from pcfgc.ir.recipes import LEAF, NODE, Recipes
from pcfgc.ir.rewrite import CHILD, Helper, Part, Rewrite
from pcfgc.ir.symbols import Kind, Rule, Symbol, fresh_name
from pcfgc.ir.unknown_words import with_fallback
from pcfgc.ir.validity.errors import require_meaning
from pcfgc.ir.verify import find_flaw
from pcfgc.pipeline import CHART_NEEDS, supply
from pcfgc.support.diagnostics import Diagnostic, GrammarError, LimitError, PcfgcError, Span
from pcfgc.support.escaping import one_line, printable
from pcfgc.support.files import (
    claim_output,
    clean,
    composed,
    decode_as_typed,
    read_bytes,
    read_text,
    write_file,
)
from pcfgc.support.memory import memory_budget
from pcfgc.support.patterns import compile_pattern
from pcfgc.support.signatures import most_specific
from pcfgc.support.weight_text import read_weight, write_weight
from pcfgc.trees.tree import Phrase, Tree

__all__ = [
    "CHART_NEEDS",
    "CHILD",
    "DIRECTIVES",
    "LEAF",
    "NODE",
    "NOWHERE",
    "Abstaining",
    "Alternative",
    "Arc",
    "Associativity",
    "Backend",
    "Backtracing",
    "Batching",
    "Best",
    "Bidding",
    "BinaryView",
    "Change",
    "Chart",
    "Command",
    "Counting",
    "Decoding",
    "Delegating",
    "Derived",
    "Diagnostic",
    "ErrorModel",
    "Example",
    "Failure",
    "Filtering",
    "Forest",
    "Format",
    "Grammar",
    "GrammarBuilder",
    "GrammarError",
    "Group",
    "Helper",
    "Item",
    "Kind",
    "Lattice",
    "LeftCorners",
    "Level",
    "LexedLine",
    "Lexeme",
    "Lexer",
    "LimitError",
    "Marginals",
    "Mark",
    "Model",
    "ModelData",
    "Name",
    "Number",
    "OutputFormat",
    "ParsedLines",
    "Part",
    "Pass",
    "PcfgcError",
    "Phrase",
    "Place",
    "Prefixing",
    "Property",
    "Reading",
    "Recipes",
    "Repeat",
    "Rewrite",
    "Rule",
    "RuleMaker",
    "Scan",
    "Source",
    "SourceFile",
    "Span",
    "Symbol",
    "Tag",
    "Tagger",
    "Tokenizer",
    "Training",
    "Tree",
    "Way",
    "WeightMode",
    "Written",
    "claim_output",
    "clean",
    "compile_pattern",
    "composed",
    "decode_as_typed",
    "find_flaw",
    "fresh_name",
    "hookimpl",
    "lex",
    "memory_budget",
    "most_specific",
    "one_line",
    "printable",
    "read_bytes",
    "read_grammar",
    "read_text",
    "read_weight",
    "require_meaning",
    "supply",
    "unquote",
    "with_fallback",
    "write_file",
    "write_symbol",
    "write_weight",
]
