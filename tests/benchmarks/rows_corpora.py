"""Training, long streams and threads."""

import itertools
from collections import deque

import pcfgc
from tests.benchmarks.harness import DATA, Job, Timed, row
from tests.benchmarks.outside_peers import yardstick

GRAMMAR, SENTENCES = DATA / "wsj" / "markov2.pcfg", DATA / "wsj" / "sentences.txt"


def wsj(scale, folder):
    """Copies differ in their spaces, so that training cannot merge them."""
    texts = SENTENCES.read_text(encoding="utf-8").splitlines()
    sentences = [text + " " * copy for copy in range(scale) for text in texts]
    (path := folder / "in.txt").write_text("\n".join(sentences), encoding="utf-8")
    return pcfgc.Parser(pcfgc.load(GRAMMAR)), sentences, path


@row("train: one EM iteration on wsj, one core")
def one_iteration(scale, folder):
    parser, sentences, path = wsj(scale, folder)

    def peer():
        """By its own clock, on one copy: it does each sentence afresh."""
        return Timed(scale * yardstick(GRAMMAR, SENTENCES, "--inside").seconds)

    def iterate():
        """With new weights, as every iteration after the first has."""
        return pcfgc.train(parser.with_weights(parser.grammar.weights), sentences, 1, jobs=1)

    cli = ["train", GRAMMAR, "-i", path, "-o", folder / "out.pcfg", "--iterations", 1, "-j1"]
    return Job(f"{len(sentences):,} sentences", iterate, cli, {"yardstick --inside": peer})


@row("train: 20 iterations on wsj, one core", scales=(1,))
def many_iterations(scale, folder):
    parser, sentences, _ = wsj(scale, folder)
    return Job(f"{len(sentences):,} sentences", lambda: pcfgc.train(parser, sentences, 20, jobs=1))


@row("threads: wsj on two")
def two_threads(scale, folder):
    parser, sentences, path = wsj(2 * scale, folder)

    def parse(jobs):
        return lambda: deque(parser.parse_many(sentences, jobs), 0)

    cli = ["parse", GRAMMAR, "-i", path, "--format", "brackets", "-j2"]
    return Job(f"{len(sentences):,} sentences", parse(2), cli, {"one thread": parse(1)})


@row("stream: short lines, in flat memory")
def stream(scale, folder):
    nouns = itertools.cycle(["man", "dog", "park", "telescope"])
    with (path := folder / "in.txt").open("w") as file:
        file.writelines(f"I saw the {noun}\n" for noun in itertools.islice(nouns, 100_000 * scale))
    return Job(
        f"{100_000 * scale:,} lines", cli=["parse", "telescope", "-i", path, "--format", "jsonl"]
    )
