"""Head rules, the head words of a tree's nodes, and the dependencies that follow from them."""

from pcfgc_models.heads.dependencies import Dependency, HeadedTree, dependencies, with_heads
from pcfgc_models.heads.rules import HeadRules

__all__ = ["Dependency", "HeadRules", "HeadedTree", "dependencies", "with_heads"]
