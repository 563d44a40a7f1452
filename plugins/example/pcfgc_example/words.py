"""`pcfgc words GRAMMAR`: a command of a plugin's own."""

import click

from pcfgc.plugin import Command, Kind


class Words(Command):
    """List a grammar's words."""

    def build(self) -> click.Command:
        from pcfgc.cli import GrammarFile, grammar_options, print_text

        @click.command(self.name, help=self.summary())
        @grammar_options
        def words(source: GrammarFile) -> None:
            print_text("".join(f"{word}\n" for word in sorted(source.load().names(Kind.WORD))))

        return words
