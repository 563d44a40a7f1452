"""Grammars from treebanks, and scores against them."""

from pcfgc.treebank.binarization import Binarized, binarize
from pcfgc.treebank.evaluation import evaluate
from pcfgc.treebank.induction import Induction, induce
from pcfgc.treebank.nodes import unescaped
from pcfgc.treebank.scores import Scores
from pcfgc.trees.brackets import read_treebank, read_trees

__all__ = [
    "Binarized",
    "Induction",
    "Scores",
    "binarize",
    "evaluate",
    "induce",
    "read_treebank",
    "read_trees",
    "unescaped",
]
