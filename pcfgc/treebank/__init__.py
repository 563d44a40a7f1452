"""Grammars from treebanks, and scores against them."""

from pcfgc.treebank.binarization import Binarized, binarize
from pcfgc.treebank.evaluation import Scores, evaluate
from pcfgc.treebank.induction import Induction, induce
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
]
