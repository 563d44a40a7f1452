"""Options that several commands share. Each group reaches the command as one object."""

import functools
from collections.abc import Callable
from typing import Any

import attrs
import click

from pcfgc import limits
from pcfgc.cli.arguments import WithTextArguments, plugins_of
from pcfgc.cli.report import warn_briefly
from pcfgc.extension.registry import Catalogue, Plugins
from pcfgc.ir.grammar import Grammar
from pcfgc.loading import load
from pcfgc.parsing.auto import Auto
from pcfgc.parsing.parser import Parser
from pcfgc.parsing.settings import with_settings

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]

# Keys of click's `meta`.
PLUGIN_OPTIONS = "plugin options"
_PLUGIN_FLAGS = "plugin flags"


def gathered(name: str, record: type, *parameters: Decorator) -> Decorator:
    """Adds click parameters, and passes them on as one `record`, whose fields they name."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def wrapper(**given: Any) -> Any:
            own = {
                field.name: given.pop(field.name)
                for field in attrs.fields(record)
                if field.name in given
            }
            return command(**given, **{name: record(**own)})

        decorated: Command = wrapper
        for add in reversed(parameters):
            decorated = add(decorated)
        return decorated

    return decorate


plugin_option = click.option(
    "--plugin",
    "plugin_files",
    multiple=True,
    metavar="FILE",
    help="Load a plugin from a Python file.",
)


@attrs.frozen
class GrammarFile:
    path: str
    read_as: str | None
    encoding: str | None
    lexicon: str | None
    plugin_files: tuple[str, ...]
    start: str | None = None
    tokenizer: str | None = None
    unweighted: bool = False

    @functools.cached_property
    def plugins(self) -> Plugins:
        return Plugins(self.plugin_files)

    def load(self) -> Grammar:
        """The grammar. Its quickly found warnings go to standard error."""
        grammar = load(
            self.path,
            self.read_as,
            encoding=self.encoding,
            lexicon=self.lexicon,
            unweighted=self.unweighted,
            plugins=self.plugins,
        )
        grammar = with_settings(grammar, self.start, self.tokenizer, self.plugins)
        warn_briefly(grammar)
        click.get_current_context().meta["grammar"] = grammar  # for --resume
        return grammar


grammar_options = gathered(
    "source",
    GrammarFile,
    click.argument("path", metavar="GRAMMAR"),
    click.option(
        "--from", "read_as", metavar="FORMAT", help="The grammar's format, if not evident."
    ),
    click.option("--encoding", help="The encoding of the files read, if not evident."),
    click.option("--lexicon", metavar="FILE", help="The lexicon, for formats that keep it apart."),
    click.option("--start", metavar="SYMBOL", help="Start from this symbol, not the grammar's."),
    click.option(
        "--tokenizer", metavar="NAME", help="Split text with this one, not the grammar's."
    ),
    click.option("--unweighted", is_flag=True, help="Read a plain CFG, and show no weights."),
    plugin_option,
)


@attrs.frozen
class ParserSettings:
    backend: str
    passes: str
    memory_limit: int | None

    def parser(self, source: GrammarFile, grammar: Grammar | None = None) -> Parser:
        options: dict[str, Any] = options_for(self.backend, source.plugins.backends)
        return Parser(
            source.load() if grammar is None else grammar,
            self.backend,
            self.passes,
            plugins=source.plugins,
            memory_limit=self.memory_limit,
            **options,
        )


memory_option = click.option(
    "--memory-limit",
    type=click.IntRange(1),
    callback=lambda context, option, mebibytes: mebibytes and mebibytes << 20,
    metavar="MIB",
    help="The most that one sentence's chart may take.  "
    f"[default: a share of this machine's memory, up to {limits.CHART_BYTES >> 20}]",
)

parser_options = gathered(
    "settings",
    ParserSettings,
    click.option(
        "--backend",
        default=Auto.name,
        metavar="NAME",
        help=f"{', '.join(Plugins().backends.classes)}.",
    ),
    click.option(
        "--passes", default="", metavar="LIST", help="Passes to run before the backend's own."
    ),
    memory_option,
)


class WithBackendOptions(WithTextArguments):
    """A command that also takes the options that backends declare, such as `--beam`."""

    kinds: tuple[str, ...] = ("backends",)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        taken = {flag for parameter in self.params for flag in parameter.opts}
        declared = ctx.meta[_PLUGIN_FLAGS] = []
        catalogues = plugins_of(ctx, args).catalogues
        for offer in (offer for kind in self.kinds for offer in catalogues[kind]):
            for option in offer.options().values():
                if (flag := "--" + option.name.replace("_", "-")) not in taken:
                    taken.add(flag)
                    text = f"{offer.name}: {option.help} [default: {option.default}]"
                    settings = {"metavar": "VALUE", "expose_value": False, "callback": _remember}
                    declared.append(click.Option([flag], help=text, **settings))  # type: ignore[arg-type]
        return super().parse_args(ctx, args)

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        return [*super().get_params(ctx), *ctx.meta.get(_PLUGIN_FLAGS, ())]


def _remember(ctx: click.Context, parameter: click.Parameter, value: str | None) -> None:
    if value is not None:
        ctx.meta.setdefault(PLUGIN_OPTIONS, {})[parameter.name] = value


def options_for(chosen: str | None, catalogue: Catalogue[Any]) -> dict[str, str]:
    """The values of these plugins' flags, all of which the chosen one must take."""
    options: dict[str, str] = {}
    for name, value in click.get_current_context().meta.get(PLUGIN_OPTIONS, {}).items():
        if not (owners := [offer.name for offer in catalogue if name in offer.options()]):
            continue
        options[name] = value
        if (chosen or "").partition("(")[0].strip() not in owners:
            flag = "--" + name.replace("_", "-")
            raise click.UsageError(
                f"{flag} needs --{catalogue.kind.split()[-1]} {' or '.join(owners)}"
            )
    return options
