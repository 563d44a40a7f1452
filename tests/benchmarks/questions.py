"""Usage: python -m tests.benchmarks.questions wsj|parent|induced. Each question beside its peer."""

import sys
import tempfile
import time
import timeit
from pathlib import Path

import pcfgc
from tests.benchmarks.harness import DATA
from tests.benchmarks.outside_peers import c_cky, yardstick_on
from tests.benchmarks.rows_backends import (
    WSJ,
    WSJ_SENTENCES,
    best_trees,
    each,
    parent_annotated_gum,
    read_sentences,
)

TURN = 10  # sentences
GRAMMARS = {
    "wsj": lambda: (pcfgc.load(WSJ), read_sentences(WSJ_SENTENCES)),
    "parent": parent_annotated_gum,
    "induced": lambda: (
        pcfgc.induce(DATA / "gum/train.mrg"),
        read_sentences(DATA / "gum/dev.txt")[::10],
    ),
}


def main(name, folder):
    grammar, sentences = GRAMMARS[name]()
    parser, model = pcfgc.Parser(grammar), pcfgc.LanguageModel(grammar)
    jobs = {
        "sentence weights": lambda some: each(parser, some, lambda result: result.inside),
        "MBR trees": lambda some: each(parser, some, lambda result: result.mbr()),
        "posteriors": lambda some: each(parser, some, lambda r: r.posteriors_above(1e-4)),
        "surprisal": lambda some: lambda: list(map(model.score, some)),
    }
    ours, theirs = dict.fromkeys(jobs, 0.0), 0.0
    ruler = yardstick_on(WSJ if name == "wsj" else None, parser, folder)
    # The two take turns, as a shared machine's speed changes from second to second.
    for low in range(0, len(sentences), TURN):
        some = sentences[low : low + TURN]
        theirs += processor_seconds(ruler(some, inside=True), runs=2)
        for question, job in jobs.items():
            ours[question] += processor_seconds(job(some))
    print(f"{len(sentences)} sentences, {sum(map(len, sentences)):,} tokens")
    for question, seconds in ours.items():
        report(question, seconds, "yardstick --inside", theirs)
    if name != "induced":  # the C parser has no classes for unknown words
        (file := folder / "in.txt").write_text("".join(" ".join(s) + "\n" for s in sentences))
        job = best_trees(parser, sentences)
        peer = c_cky(grammar, file, [best.logprob for best in job()], folder)
        report("best trees", processor_seconds(job, runs=15), "C CKY", peer.seconds)


def processor_seconds(job, runs=3):
    return min(timeit.repeat(job, "gc.enable()", time.process_time, runs, 1))


def report(question, ours, peer, theirs):
    print(f"{question}: {ours * 1000:,.0f} ms; {peer}: {theirs:.2f} s, {theirs / ours:.1f} times")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(sys.argv[1], Path(temporary))
