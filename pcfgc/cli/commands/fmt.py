"""`pcfgc fmt`."""

import click

from pcfgc.authoring.formatting import format_file, formatted
from pcfgc.cli.arguments import plugins_of
from pcfgc.cli.report import report_diagnostics, say
from pcfgc.extension.bases import Source
from pcfgc.support.diagnostics import GrammarError, PcfgcError
from pcfgc.support.escaping import one_line
from pcfgc.support.files import read_bytes


@click.command("fmt")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--check", is_flag=True, help="Change nothing; status 1 if a file would change.")
@click.option("--encoding", help="The files' encoding, if it is not detected rightly.")
@click.pass_context
def command(ctx: click.Context, files: tuple[str, ...], check: bool, encoding: str | None) -> None:
    """Lay out grammar files, in place.

    The FILE - is standard input, which is laid out to standard output.
    """
    status = 0
    for file in files:
        try:
            if file == "-":
                source = Source("<stdin>", read_bytes(file), encoding)
                data = formatted(source, plugins_of(ctx))
                if not check:
                    click.echo(data, nl=False)
                differs = check and data != source.data
            else:
                differs = format_file(file, check=check, encoding=encoding, plugins=plugins_of(ctx))
        except GrammarError as error:
            report_diagnostics(error.diagnostics)
            say(f"{file} is left as it is")
            status = 2
        except PcfgcError as error:
            say(f"error: {error}")
            status = 2
        else:
            if differs:
                click.echo(one_line(f"{'would reformat' if check else 'reformatted'} {file}"))
                status = max(status, int(check))
    ctx.exit(status)
