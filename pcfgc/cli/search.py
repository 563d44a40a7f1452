"""What `ambiguity` and `compare` share: the bounds of a search, and its progress bar."""

import attrs
import click

from pcfgc.authoring.budget import SECONDS_FOR_A_LENGTH, USUAL_LENGTH
from pcfgc.cli.options import Decorator, gathered
from pcfgc.cli.run.progress import Bar


@attrs.frozen
class Search:
    max_length: int | None
    seconds: float | None
    style: str

    def bar(self) -> Bar:
        return Bar(lambda: self.max_length or USUAL_LENGTH, unit="tokens searched")


def search_options(usual_seconds: float) -> Decorator:
    return gathered(
        "search",
        Search,
        click.option(
            "--max-length",
            type=click.IntRange(0),
            metavar="N",
            help=f"The longest sentences to try, in tokens.  [default: {USUAL_LENGTH}]",
        ),
        click.option(
            "--seconds",
            type=click.FloatRange(0, min_open=True),
            metavar="S",
            help="How long a search may take.  "
            f"[default: {usual_seconds:g}, or {SECONDS_FOR_A_LENGTH:g} with --max-length]",
        ),
        click.option("--format", "style", type=click.Choice(["text", "jsonl"]), default="text"),
    )
