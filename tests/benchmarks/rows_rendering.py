"""Writing trees in each output format. The API rows leave parsing out; the CLI rows include it."""

from functools import cache, partial

import pcfgc
from pcfgc.render import CykChart, earley_trace, render
from pcfgc.render.answers import Answer, Layout, Query, Scored
from pcfgc.render.documents import choose_format
from tests.benchmarks.harness import DATA, Job, row

WSJ = DATA / "wsj" / "markov2.pcfg"


def pretty(tree):
    from nltk.tree import TreePrettyPrinter

    return TreePrettyPrinter(tree)


NLTK = {
    "text": lambda tree: pretty(tree).text(unicodelines=True),
    "brackets": lambda tree: tree.pformat(margin=10**9),
    "svg": lambda tree: pretty(tree).svg(),
    "latex": lambda tree: tree.pformat_latex_qtree(),
}


@cache
def newspaper():
    sentences = (DATA / "wsj" / "sentences.txt").read_text(encoding="utf-8").splitlines()
    parser = pcfgc.Parser(pcfgc.load(WSJ))
    return parser, list(parser.parse_many(sentences))


def saved(folder, sentences):
    (path := folder / "sentences.txt").write_text("\n".join(map(" ".join, sentences)) + "\n")
    return path


def declare_format(format):
    @row(f"write {format}")
    def write_trees(scale, folder):
        parser, results = newspaper()
        results, query = results[: 20 * scale], Query()
        writer = choose_format(format, pcfgc.Plugins())
        write, finish = partial(writer.write, layout=Layout(parser.grammar, 100)), writer.finish
        answers = [
            Answer(query, 1, result.tokens, True, parses=[Scored(*result.best[:2])])
            for result in results
        ]
        peers = {}
        if format in NLTK:
            trees = [result.best.tree.to_nltk() for result in results]
            peers["NLTK"] = lambda: list(map(NLTK[format], trees))
        path = saved(folder, [result.tokens for result in results])
        return Job(
            f"{len(results)} newspaper trees",
            lambda: (finish or str)("".join(text for answer in answers for text in write(answer))),
            ["parse", WSJ, "-i", path, "--format", format],
            peers,
        )

    @row(f"parse and write a deep tree as {format}")
    def deep_tree(scale, folder):
        (grammar := folder / "list.pcfg").write_text('S -> "a" S | "a"')
        parser, tokens = pcfgc.Parser(pcfgc.load(grammar)), ["a"] * 10_000 * scale
        return Job(
            f"{len(tokens):,} tokens",
            lambda: render(parser.parse(tokens), format),
            ["parse", grammar, "-i", saved(folder, [tokens]), "--format", format],
        )


for name in ("text", "brackets", "jsonl", "svg", "dot", "latex"):
    declare_format(name)


def attachments(count):
    return ("I saw the man" + " with a dog" * count).split()


@row("write html")
def page(scale, folder):
    parser, sentences = pcfgc.Parser(pcfgc.load("telescope")), [attachments(3)] * 10 * scale
    return Job(
        f"{len(sentences)} sentences, with 3 trees and a chart each",
        lambda: render(parser.parse_many(sentences), "html", k=3, chart=True),
        ["parse", "telescope", "-i", saved(folder, sentences), "--format", "html", "--chart"],
    )


@row("draw the chart")
def chart(scale, folder):
    parser, tokens = pcfgc.Parser(pcfgc.load("telescope")), attachments(2 * scale - 2)
    return Job(
        f"{len(tokens)} tokens",
        lambda: str(CykChart(parser.parse(tokens))),
        ["parse", "telescope", " ".join(tokens), "--chart"],
    )


@row("trace Earley's sets")
def trace(scale, folder):
    grammar, tokens = pcfgc.load("telescope"), attachments(4 * scale - 3)
    parser, theirs = pcfgc.Parser(grammar), grammar.to_nltk()

    def with_nltk():
        from nltk.parse import EarleyChartParser

        filled = EarleyChartParser(theirs).chart_parse(tokens)
        return "\n".join(map(str, filled.edges()))

    return Job(
        f"{len(tokens)} tokens",
        lambda: str(earley_trace(parser.parse(tokens))),
        ["parse", "telescope", " ".join(tokens), "--trace"],
        {"NLTK": with_nltk},
    )
