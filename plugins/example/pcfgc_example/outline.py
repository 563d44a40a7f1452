"""`pcfgc parse --format outline`: an output format of a plugin's own."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from pcfgc.plugin import OutputFormat, printable

if TYPE_CHECKING:
    from pcfgc.render import Answer, Layout


class Outline(OutputFormat):
    """A line for each node and word, indented by its depth."""

    extensions = (".outline",)

    def write(self, answer: "Answer", layout: "Layout") -> Iterator[str]:
        for tree, _ in answer.parses:
            depth = 0
            for event in tree.events():
                if event is None:
                    depth -= 1
                elif isinstance(event, str):
                    yield "  " * depth + printable(event) + "\n"
                else:
                    yield "  " * depth + printable(event.label) + "\n"
                    depth += 1
        yield "\n"
