"""The parsers and the queries."""

import functools
import itertools
import operator
import os
import random
import subprocess
import sys
from collections import deque

import pcfgc
from pcfgc.loading import locate
from tests.benchmarks.harness import DATA, Job, row
from tests.benchmarks.outside_peers import c_cky, marpa, yardstick, yardstick_here

WSJ = DATA / "wsj" / "markov2.pcfg"
WSJ_SENTENCES = DATA / "wsj" / "sentences.txt"


def read_sentences(path):
    return [line.split() for line in path.read_text(encoding="utf-8").splitlines()]


def best_trees(parser, sentences):
    return lambda: [result.best for result in parser.parse_many(sentences)]


def each(parser, sentences, query):
    return lambda: deque((query(parser.parse(sentence)) for sentence in sentences), 0)


def wsj(backend="auto"):
    return pcfgc.Parser(pcfgc.load(WSJ), backend), read_sentences(WSJ_SENTENCES)


def one_long_sentence(sentences, length):
    return list(itertools.chain(*sentences))[:length]


@row("wsj, best trees", scales=(1,))
def wsj_best(scale, folder):
    peers = {"yardstick": lambda: yardstick(WSJ, WSJ_SENTENCES)}
    return Job("200 sentences", best_trees(*wsj()), ["parse", WSJ, "-i", WSJ_SENTENCES], peers)


@row("wsj, against C CKY", scales=(1,))
def wsj_c_cky(scale, folder):
    parser, sentences = wsj()
    parse = best_trees(parser, sentences)
    logprobs = [best.logprob for best in parse()]
    peers = {"C CKY": lambda: c_cky(parser.grammar, WSJ_SENTENCES, logprobs, folder)}
    return Job("200 sentences", parse, ["parse", WSJ, "-i", WSJ_SENTENCES], peers)


@row("wsj, sentence weights", scales=(1,))
def wsj_inside(scale, folder):
    peers = {"yardstick": lambda: yardstick(WSJ, WSJ_SENTENCES, "--inside")}
    command = ["parse", WSJ, "-i", WSJ_SENTENCES, "--inside", "--format", "jsonl"]
    return Job("200 sentences", each(*wsj(), lambda result: result.inside), command, peers)


def compiled_for(processor, job, scale, folder):
    """The yardstick too is compiled for that processor."""
    os.environ.update(NUMBA_CPU_NAME=processor, NUMBA_CPU_FEATURES="")
    return job(scale, folder)


for name, job in [("best trees", wsj_best), ("sentence weights", wsj_inside)]:
    for vectors, processor in [("AVX2", "haswell"), ("SSE2", "generic")]:
        row(f"wsj, {name}, {vectors} only", (1,))(functools.partial(compiled_for, processor, job))


@row("wsj, pruned-cyk", scales=(1, 40))
def wsj_pruned(shortest, folder):
    parser, sentences = wsj("pruned-cyk")
    sentences = [sentence for sentence in sentences if len(sentence) >= shortest]
    peers = {"cyk": best_trees(pcfgc.Parser(parser.grammar, "cyk"), sentences)}
    if shortest == 1:
        peers["yardstick"] = lambda: yardstick(WSJ, WSJ_SENTENCES)
    size = f"{len(sentences)} sentences" + f" of {shortest}+ words" * (shortest > 1)
    return Job(size, best_trees(parser, sentences), (), peers)


@row("wsj, earley", scales=(1,))
def wsj_earley(scale, folder):
    parser, sentences = wsj("earley")
    peers = {"yardstick": yardstick_here(parser, sentences[:40], folder)}
    return Job("40 sentences", best_trees(parser, sentences[:40]), (), peers)


@row("wsj, k best")
def wsj_k_best(scale, folder):
    parser, sentences = wsj()
    k = 50 * scale
    command = ["parse", WSJ, "-i", WSJ_SENTENCES, "-k", k, "--format", "brackets"]
    peers = {"the best tree alone": best_trees(parser, sentences)}
    return Job(
        f"200 sentences, k = {k}", each(parser, sentences, lambda r: r.k_best(k)), command, peers
    )


@row("wsj, posteriors")
def wsj_posteriors(scale, folder):
    parser, sentences = wsj()
    chosen = sentences[: 20 * scale]
    return Job(f"{len(chosen)} sentences", each(parser, chosen, lambda r: r.posteriors_above(1e-4)))


def atis_query(query, flag, scale, folder):
    path, sentences = DATA / "atis/atis.cfg", read_sentences(DATA / "atis/sentences.txt") * scale
    (folder / "in.txt").write_text("".join(" ".join(tokens) + "\n" for tokens in sentences))
    command = ["parse", path, "-i", folder / "in.txt", flag, "--format", "jsonl"]
    parser = pcfgc.Parser(pcfgc.load(path))
    return Job(f"{len(sentences)} sentences", each(parser, sentences, query), command)


for name in ["count", "posteriors", "expected-counts"]:
    query = operator.attrgetter(name.replace("-", "_"))
    row(f"atis, {name}")(functools.partial(atis_query, query, f"--{name}"))


@row("wsj, one long sentence", scales=(100, 250))
def wsj_long(length, folder):
    parser, sentences = wsj()
    long = [one_long_sentence(sentences, length)]
    return Job(
        f"{length} words",
        best_trees(parser, long),
        (),
        {"yardstick": yardstick_here(parser, long, folder)},
    )


@row("wsj, one sentence on two threads", scales=(200,))
def wsj_shared(length, folder):
    parser, sentences = wsj()
    long = one_long_sentence(sentences, length)
    peers = {"one thread": lambda: parser.parse(long).best}
    return Job(f"{length} words", lambda: parser.parse(long, jobs=2).best, (), peers)


def beside_the_yardstick(grammar, sentences, folder):
    parser = pcfgc.Parser(grammar, "cyk")
    peers = {"yardstick": yardstick_here(parser, sentences, folder)}
    return Job(f"{len(sentences)} sentences", best_trees(parser, sentences), (), peers)


@row("cyk, every rule over 30 symbols", scales=(1,))
def dense(scale, folder):
    rng, names = random.Random(0), [f"N{n}" for n in range(30)]
    sides = [f"{b} {c}" for b in names for c in names] + [f'"w{n}"' for n in range(100)]
    text = "".join(f"{a} -> {side} [{rng.randint(1, 99)}]\n" for a in names for side in sides)
    sentences = [[f"w{rng.randrange(100)}" for _ in range(rng.randint(10, 40))] for _ in range(20)]
    return beside_the_yardstick(pcfgc.loads("%weights counts\n" + text), sentences, folder)


@row("cyk, induced from GUM", scales=(1,))
def induced(scale, folder):
    subprocess.run(
        [sys.executable, "-m", "pcfgc", "induce", DATA / "gum/train.mrg", "-o", folder / "g.pcfg"],
        check=True,
    )
    return beside_the_yardstick(
        pcfgc.load(folder / "g.pcfg"), read_sentences(DATA / "gum/dev.txt")[:60], folder
    )


def parent_annotated_gum():
    """NLTK's grammar, which branches to the right, and 62 of its own sentences."""
    import nltk

    lines = (DATA / "gum/train.mrg").read_text(encoding="utf-8").splitlines()
    trees = list(map(nltk.Tree.fromstring, lines))
    for tree in trees:
        tree.chomsky_normal_form(horzMarkov=2, vertMarkov=1)
    rules = [rule for tree in trees for rule in tree.productions()]
    grammar = pcfgc.Grammar.from_nltk(nltk.induce_pcfg(nltk.Nonterminal("ROOT"), rules))
    return grammar, [tree.leaves() for tree in trees[::60]]


@row("cyk, parent-annotated GUM", scales=(1,))
def parent_annotated(scale, folder):
    return beside_the_yardstick(*parent_annotated_gum(), folder)


@row("cyk, atis", scales=(1,))
def atis_cyk(scale, folder):
    return beside_the_yardstick(
        pcfgc.load(DATA / "atis/atis.cfg"), read_sentences(DATA / "atis/sentences.txt"), folder
    )


def large_grammar(name, backend, scale, folder):
    path, sentence_file = DATA / name / f"{name}.cfg", DATA / name / "sentences.txt"
    parser, sentences = pcfgc.Parser(pcfgc.load(path), backend), read_sentences(sentence_file)
    parsed = sum(count != "0" for count in (DATA / name / "counts.txt").read_text().split())

    @functools.cache
    def nltk_parser():
        import nltk

        return nltk.LeftCornerChartParser(nltk.CFG.fromstring(path.read_text(encoding="latin-1")))

    def with_nltk():
        for sentence in sentences:
            if set(sentence) <= set(nltk_parser().grammar()._lexical_index):
                nltk_parser().chart_parse(sentence)

    peers = {"Marpa": lambda: marpa(parser.grammar, sentences, parsed, folder), "NLTK": with_nltk}
    command = ["parse", path, "-i", sentence_file, "--backend", backend, "--format", "brackets"]
    return Job(f"{len(sentences)} sentences", best_trees(parser, sentences), command, peers)


for name, backend in itertools.product(["atis", "commandtalk"], ["auto", "earley"]):
    row(f"{name}, {backend}", scales=(1,))(functools.partial(large_grammar, name, backend))


def long_input(text, make, scale, folder):
    tokens = make(10_000 * scale)
    (folder / "g.pcfg").write_text(text)
    (folder / "input.txt").write_text(" ".join(tokens))
    parser = pcfgc.Parser(pcfgc.loads(text))
    command = ["parse", folder / "g.pcfg", "-i", folder / "input.txt"]
    return Job(f"{len(tokens):,} tokens", lambda: str(parser.parse(tokens).best.tree), command)


for name, text, make in [
    ("right recursion", 'S -> "a" S | "a"', lambda n: ["a"] * n),
    ("left recursion", 'S -> S "a" | "a"', lambda n: ["a"] * n),
    ("nested brackets", 'S -> "[" S "]" | "[" "]"', lambda n: ["["] * (n // 2) + ["]"] * (n // 2)),
]:
    row(name, scales=(1, 10, 100))(functools.partial(long_input, text, make))


@row("arithmetic")
def arithmetic(scale, folder):
    text = " + ".join(["2 * ( 3 - - 4.5 ) / 7"] * 10 * scale)
    parser = pcfgc.Parser(pcfgc.load("arithmetic"))

    @functools.cache
    def lark_parser():
        import lark

        return lark.Lark(
            'start: start ("+" | "-") product | product\n'
            'product: product ("*" | "/") factor | factor\n'
            'factor: NUMBER | "(" start ")" | "-" factor\n'
            'NUMBER: /[0-9]+(\\.[0-9]+)?/\n%ignore " "',
            lexer="basic",
        )

    peers = {"Lark (Earley)": lambda: [lark_parser().parse(text) for _ in range(20)]}
    return Job(f"20 × {len(text.split())} tokens", best_trees(parser, [text] * 20), (), peers)


def telescope(query, nltk_class, scale, folder):
    tokens = ("I saw the man" + " with the telescope" * scale).split()
    parser = pcfgc.Parser(pcfgc.load("telescope"))

    def with_nltk():
        import nltk

        peer = getattr(nltk, nltk_class)(nltk.PCFG.fromstring(locate("telescope").read_text()))
        return [list(peer.parse(tokens)) for _ in range(100)]

    return Job(
        f"100 × {len(tokens)} words", each(parser, [tokens] * 100, query), (), {"NLTK": with_nltk}
    )


row("telescope, best tree")(functools.partial(telescope, lambda r: r.best, "ViterbiParser"))
row("telescope, all trees", (1, 5))(
    functools.partial(telescope, lambda r: list(r.parses()), "InsideChartParser")
)
row("telescope, count", (1, 5))(functools.partial(telescope, lambda r: r.count, "ChartParser"))


@row("telescope, best tree, uncompiled", scales=(1,))
def uncompiled(scale, folder):
    os.environ["PCFGC_JIT"] = "never"
    return telescope(lambda r: r.best, "ViterbiParser", scale, folder)


@row("telescope, a whole script")
def whole_script(scale, folder):
    """From a cold start, with the imports."""
    loop = f"for _ in range({100 * scale}): "
    tokens, path = ["I", "saw", "the", "man", "with", "the", "telescope"], str(locate("telescope"))
    ours = f"import pcfgc; p = pcfgc.Parser(pcfgc.load({path!r}))\n{loop}p.parse({tokens}).best"
    theirs = (
        f"import nltk; p = nltk.ViterbiParser(nltk.PCFG.fromstring(open({path!r}).read()))\n"
        f"{loop}list(p.parse({tokens}))"
    )
    ours, theirs = (
        functools.partial(subprocess.run, [sys.executable, "-c", code], check=True)
        for code in (ours, theirs)
    )
    return Job(f"{100 * scale:,} × 7 words", ours, (), {"NLTK": theirs})


@row("a toy parse from the shell", scales=(1,))
def toy(scale, folder):
    peers = {
        "import nltk": lambda: subprocess.run([sys.executable, "-c", "import nltk"], check=True)
    }
    return Job("7 words", None, ["parse", "telescope", "I saw the man with the telescope"], peers)
