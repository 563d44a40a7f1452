"""`pcfgc plugins`."""

import click

from pcfgc.cli.options import plugin_option
from pcfgc.cli.report import printable
from pcfgc.extension.registry import Plugins


@click.command("plugins")
@plugin_option
def command(plugin_files: tuple[str, ...]) -> None:
    """List the passes, backends, formats and all else that plugins offer, with their packages."""
    for kind, catalogue in Plugins(plugin_files).catalogues.items():
        click.echo(f"{kind.replace('_', ' ')}:")
        for name, offer in catalogue.classes.items():
            click.echo(printable(f"  {name:<14} {catalogue.packages[name]:<14} {offer.summary()}"))
            for option in offer.options().values():
                click.echo(
                    printable(f"{'':<34}{option.name}={option.default}  {option.help}".rstrip())
                )
