"""Grammars as language models: prefix weights, next-token distributions and samples."""

from pcfgc.lm.distribution import Distribution
from pcfgc.lm.model import LanguageModel, Scores
from pcfgc.lm.prefix.state import State
from pcfgc.lm.sampling.sampler import Sample, Sampler
from pcfgc.lm.vocabulary import END, Placeholder

__all__ = [
    "END",
    "Distribution",
    "LanguageModel",
    "Placeholder",
    "Sample",
    "Sampler",
    "Scores",
    "State",
]
