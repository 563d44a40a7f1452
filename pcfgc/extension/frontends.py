"""The base classes of the plugins that users meet at the command line: commands and output."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, ClassVar

from pcfgc.extension.component import Component

if TYPE_CHECKING:
    import click

    from pcfgc.render.answers import Answer, Layout


class Command(Component):
    """A subcommand of `pcfgc`."""

    def build(self) -> "click.Command":
        """The command. This is called only to run or describe it, so import what it needs here."""
        raise NotImplementedError


class OutputFormat(Component):
    """A format for `parse --format` and `render`: a header, each sentence's record, a footer."""

    extensions: ClassVar[tuple[str, ...]] = ()
    """Those of the output files that choose this format."""

    shows_errors: ClassVar[bool] = False
    """Whether a reader of a record sees at once why there is no parse."""

    shows_remarks: ClassVar[bool] = False
    """Whether a record holds the other answers, such as the count. If not, they go to stderr."""

    shows_charts: ClassVar[bool] = False
    """Whether `--chart` and `--trace` can be shown."""

    nests: ClassVar[bool] = False
    """Whether it can give trees as objects, for `--nested`."""

    streams: ClassVar[bool] = True
    """False if nothing can be written until `finish` has seen all the records."""

    usual_trees: ClassVar[int] = 1
    """How many trees to show where `-k` does not say."""

    def write(self, answer: "Answer", layout: "Layout") -> Iterable[str]:
        """The pieces of one sentence's record, with its line ends. It is called from any thread."""
        raise NotImplementedError

    def header(self, layout: "Layout") -> str:
        """What comes before the first record."""
        return ""

    def footer(self, layout: "Layout") -> str:
        """What comes after the last."""
        return ""

    def finish(self, text: str) -> str:
        """For a format that does not stream: the file, made from all that was written."""
        return text
