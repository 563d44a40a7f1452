"""Usage: python -m tests.benchmarks.questions wsj|parent|induced. Each question beside its peer."""

import sys
import tempfile
from pathlib import Path

import pcfgc
from tests.benchmarks.__main__ import least_seconds
from tests.benchmarks.harness import DATA
from tests.benchmarks.outside_peers import c_cky, yardstick, yardstick_here
from tests.benchmarks.rows_backends import (
    WSJ,
    WSJ_SENTENCES,
    best_trees,
    each,
    parent_annotated_gum,
    read_sentences,
)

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
        "sentence weights": each(parser, sentences, lambda result: result.inside),
        "MBR trees": each(parser, sentences, lambda result: result.mbr()),
        "posteriors": each(parser, sentences, lambda result: result.posteriors_above(1e-4)),
        "surprisal": lambda: list(map(model.score, sentences)),
    }
    if name == "wsj":
        inside = yardstick(WSJ, WSJ_SENTENCES, "--inside")
    else:
        inside = yardstick_here(parser, sentences, folder, inside=True)()
    print(f"{len(sentences)} sentences, {sum(map(len, sentences)):,} tokens")
    for question, job in jobs.items():
        report(question, job, "yardstick --inside", inside.seconds)
    if name != "induced":  # the C parser has no classes for unknown words
        (file := folder / "in.txt").write_text("".join(" ".join(s) + "\n" for s in sentences))
        job = best_trees(parser, sentences)
        peer = c_cky(grammar, file, [best.logprob for best in job()], folder)
        report("best trees", job, "C CKY", peer.seconds)


def report(question, job, peer, theirs):
    ours = least_seconds(job)
    print(f"{question}: {ours * 1000:,.0f} ms; {peer}: {theirs:.2f} s, {theirs / ours:.1f} times")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(sys.argv[1], Path(temporary))
