"""A progress bar on standard error, where that is a terminal and the job takes a while."""

import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from rich.progress import Progress

DELAY_SECONDS = 1.0
_REDRAW_SECONDS = 0.1


class Bar:
    """A context manager that leaves nothing on the screen. `total` is called only if it shows."""

    def __init__(
        self, total: Callable[[], int | None], wanted: bool = True, unit: str = "sentences"
    ) -> None:
        self._unit = unit
        self._total = total
        self._is_shown = wanted and sys.stderr.isatty()
        self._due = time.monotonic() + DELAY_SECONDS
        self._progress: Progress | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.clear()

    def clear(self) -> None:
        """Make way for a message. The next `update` brings the bar back."""
        if self._progress:
            self._progress.stop()

    def update(self, sentences: int) -> None:
        if not self._is_shown or time.monotonic() < self._due:
            return
        self._progress = self._progress or self._create(sentences)
        self._progress.update(self._progress.task_ids[0], completed=sentences)
        self._progress.start()
        self._progress.refresh()
        self._due = time.monotonic() + _REDRAW_SECONDS

    def _create(self, sentences: int) -> "Progress":
        from rich import progress
        from rich.console import Console

        bar = progress.Progress(
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            self._unit,
            progress.TimeRemainingColumn(),
            console=Console(stderr=True),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        bar.add_task("", total=self._total(), completed=sentences)
        return bar
