"""Inducing grammars, scoring parses and MBR decoding."""

import functools

import pcfgc
from pcfgc.treebank import Induction, evaluate, read_treebank
from tests.benchmarks.harness import DATA, Job, row

GUM = DATA / "gum"


def _first_trees(folder, count):
    lines = (GUM / "train.mrg").read_text(encoding="utf-8").splitlines(keepends=True)
    (folder / "trees.mrg").write_text("".join(lines[:count]), encoding="utf-8")
    return folder / "trees.mrg"


def _nltk_trees(path):
    import nltk

    return [nltk.Tree.fromstring(line) for line in path.read_text(encoding="utf-8").splitlines()]


def _nltk_grammar(path, markov):
    """NLTK has no smoothing, splits or unknown words, so it does less than the default does."""
    import nltk

    rules = []
    for tree in _nltk_trees(path):
        if markov:
            tree.chomsky_normal_form(horzMarkov=1, vertMarkov=1)
        rules += tree.productions()
    return str(nltk.induce_pcfg(nltk.Nonterminal("ROOT"), rules))


def _induce_job(scale, folder, plain):
    path = _first_trees(folder, count := 3707 * scale // 10)
    return Job(
        f"{count:,} trees",
        lambda: Induction(plain=plain).text(path),
        ["induce", path, "-o", folder / "g.pcfg", *["--plain"] * plain],
        {"NLTK": lambda: _nltk_grammar(path, markov=not plain)},
    )


row("induce")(functools.partial(_induce_job, plain=False))
row("induce-plain")(functools.partial(_induce_job, plain=True))


@row("read-treebank")
def read(scale, folder):
    path = _first_trees(folder, count := 3707 * scale // 10)
    peers = {"NLTK": lambda: _nltk_trees(path)}
    return Job(f"{count:,} trees", lambda: read_treebank(path), peers=peers)


@row("eval")
def score(scale, folder):
    path = _first_trees(folder, count := 3707 * scale // 10)
    return Job(f"{count:,} trees", lambda: evaluate(path, path), ["eval", path, path])


@row("mbr")
def mbr(scale, folder):
    Induction().save(GUM / "train.mrg", folder / "g.pcfg")
    parser = pcfgc.Parser(pcfgc.load(folder / "g.pcfg"))
    lines = (GUM / "dev.txt").read_text(encoding="utf-8").splitlines()[: 10 * scale]
    (folder / "in.txt").write_text("\n".join(lines), encoding="utf-8")
    options = ["--decode", "mbr", "--format", "brackets"]
    return Job(
        f"{len(lines)} sentences",
        lambda: [parser.parse(line).mbr() for line in lines],
        ["parse", folder / "g.pcfg", "-i", folder / "in.txt", *options],
    )
