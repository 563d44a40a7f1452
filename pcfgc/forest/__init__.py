"""What a backend takes and gives: a lattice of terminals, and a packed forest."""

from pcfgc.forest.packed import Forest, Item, Marginals, Way, empty_ways, ways_of_rows

__all__ = ["Forest", "Item", "Marginals", "Way", "empty_ways", "ways_of_rows"]
