"""What the models share: a small grammar prunes the chart, and a richer one scores what is left."""

from pcfgc_models.search.backend import Rescoring, Scored
from pcfgc_models.search.pruned import NOTHING, Pruned, Sums, gold_forest
from pcfgc_models.search.pruning import Pruner, require_room

__all__ = [
    "NOTHING",
    "Pruned",
    "Pruner",
    "Rescoring",
    "Scored",
    "Sums",
    "gold_forest",
    "require_room",
]
