"""What is read from the arguments before click sees them: plugin files, and text with a dash."""

import re
from collections.abc import Sequence
from itertools import pairwise

import click

from pcfgc.extension.registry import Plugins

_OPTION = re.compile(r"--?|-[A-Za-z]\S*|--[A-Za-z][\w-]*(=.*)?", re.DOTALL)
_MARK = "\0"  # no real argument can hold it


def plugins_of(ctx: click.Context, args: Sequence[str] = ()) -> Plugins:
    """For the whole run, as plugins add commands and options. The first call's arguments count."""
    if "plugins" not in ctx.meta:
        words = [w for word in args for w in (word.split("=", 1) if word[:2] == "--" else [word])]
        ctx.meta["plugins"] = Plugins(file for flag, file in pairwise(words) if flag == "--plugin")
    plugins: Plugins = ctx.meta["plugins"]
    return plugins


class WithTextArguments(click.Command):
    """A command for which `- 1`, `-LRB- a -RRB-` and `-ing is a suffix` are no options."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options = (p for p in self.get_params(ctx) if isinstance(p, click.Option))
        take_values = {flag for option in options if not option.is_flag for flag in option.opts}
        marked = [
            _MARK + word if _is_dashed_text(word) and before not in take_values else word
            for before, word in pairwise(["", *args])
        ]
        rest = super().parse_args(ctx, marked)
        ctx.params = {name: _unmarked(value) for name, value in ctx.params.items()}
        return rest


def _is_dashed_text(word: str) -> bool:
    return word.startswith("-") and not _OPTION.fullmatch(word)


def _unmarked(value: object) -> object:
    if isinstance(value, tuple):
        return tuple(map(_unmarked, value))
    return value.removeprefix(_MARK) if isinstance(value, str) else value
