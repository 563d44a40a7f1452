"""What a tagger tells `correct` about the mistakes that writers make."""

import math
from collections.abc import Iterable, Sequence
from typing import ClassVar, NamedTuple

from pcfgc.ir.symbols import Symbol
from pcfgc.trees.tree import Tree


class Change(NamedTuple):
    """`tokens[start:end]` may be a mistake for `text`. An empty span inserts; empty text deletes.

    `cost` is taken from the log weight of the tree. A change that costs `-math.inf` is always made.
    """

    start: int
    end: int
    text: str
    cost: float
    reason: str = ""


class ErrorModel:
    """Prices the ways to mend a sentence, and the ways to leave it as it is.

    Costs are in the units of a tree's log weight. Methods are called from any thread.
    """

    unanalysed_cost: ClassVar[float] = 10.0
    """What it costs to read a sentence in pieces, on top of what each piece costs."""

    dearest_in_pieces: ClassVar[float] = math.inf
    """A change that costs more than this is made only if the repair then parses as a whole."""

    def changes(self, tokens: Sequence[str]) -> Iterable[Change]:
        """The changes worth trying. No others are made."""
        raise NotImplementedError

    def piece_cost(self, symbol: Symbol) -> float:
        """What a phrase costs as a piece of a sentence; `math.inf` if it cannot be one."""
        return math.inf if symbol.hidden else 5.0

    def token_cost(self, token: str) -> float:
        """What a token costs that belongs to no piece."""
        return 15.0

    def explain(self, change: Change, tree: Tree, place: int) -> str:
        """The reason to report, given the tree of the repair, where the change is at `place`."""
        return change.reason
