"""Arguments that are text, such as sentences, which may start with a dash."""

import re
from itertools import pairwise

import click

_OPTION = re.compile(r"--?|-[A-Za-z]\S*|--[A-Za-z][\w-]*(=.*)?", re.DOTALL)
_MARK = "\0"  # no real argument can hold it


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
