"""The language server, from an edit to its diagnostics as a client sees them, and `fmt`."""

import atexit
from itertools import cycle

import pcfgc
from tests.benchmarks.harness import DATA, Job, row
from tests.benchmarks.rows_diagnostics import grammar_file


def typing(text, folder, added):
    """Each edit puts in or takes out a first line, so that every other line moves."""
    from tests.plugins.lsp.editor import Editor

    editor = Editor(folder)
    atexit.register(editor.quit)
    editor.type("g.pcfg", text)
    versions = cycle([f"{added}\n{text}", f"\n\n{added}\n{text}"])
    return lambda: editor.type("g.pcfg", next(versions))


def with_groups(rules):
    """A rule a line, none of them plain enough to be read in bulk."""
    count = rules // 2
    lines = [
        f'N{n} -> "a{n}" N{(n + 1) % count}? ("," N{n * 7 % count})*:0.1 [0.3] @more\n'
        f'{" " * len(str(n))}   | re"b{n % 10}+" [0.7] @end'
        for n in range(count)
    ]
    return "\n".join(lines)


@row("diagnostics after an edit")
def plain(scale, folder):
    text = grammar_file(rules := 1000 * scale, folder).read_text()
    return Job(f"{rules:,} rules", typing(text, folder, "# a note"))


@row("diagnostics after an edit, with a syntax error")
def broken(scale, folder):
    text = grammar_file(rules := 1000 * scale, folder).read_text()
    return Job(f"{rules:,} rules", typing(text, folder, 'N0 -> N1 "unfinished'))


@row("diagnostics after an edit, groups in every rule")
def groups(scale, folder):
    return Job(f"{1000 * scale:,} rules", typing(with_groups(1000 * scale), folder, "# a note"))


@row("diagnostics after an edit, CommandTalk", scales=(1,))
def commandtalk(scale, folder):
    text = (DATA / "commandtalk" / "commandtalk.cfg").read_text(encoding="latin-1")
    return Job("28,851 rules", typing(text, folder, 'SIGMA -> "unfinished'))


@row("fmt")
def fmt(scale, folder):
    path = grammar_file(rules := 10_000 * scale, folder)
    pcfgc.format_file(path)
    return Job(f"{rules:,} rules", cli=["fmt", "--check", path])
