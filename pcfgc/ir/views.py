"""Facts about a grammar, kept with it."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pcfgc.ir.grammar import Grammar


class View:
    """Its cached properties go into a dictionary that the grammar owns.

    If the grammar kept the view itself, the two would form a cycle, and their arrays would stay
    in memory until Python's collector next came by.
    """

    __slots__ = ("__dict__", "grammar")

    def __init__(self, grammar: "Grammar", known: dict[str, Any]) -> None:
        self.grammar, self.__dict__ = grammar, known
