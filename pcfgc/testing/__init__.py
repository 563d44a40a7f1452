"""Conformance checks for plugin authors: call `check_pass` or `check_backend` from a test."""

from pcfgc.testing.conformance import check_backend, check_parser, check_pass, check_result
from pcfgc.testing.grammars import random_grammar, random_lattice, random_sentences
from pcfgc.testing.oracle import Oracle

__all__ = [
    "Oracle",
    "check_backend",
    "check_parser",
    "check_pass",
    "check_result",
    "random_grammar",
    "random_lattice",
    "random_sentences",
]
