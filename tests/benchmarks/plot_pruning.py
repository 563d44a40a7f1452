"""Usage: python -m tests.benchmarks.plot_pruning. Redraws docs/images/pruning.png."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import pcfgc
from pcfgc.plugin import Kind
from tests.benchmarks.harness import DATA
from tests.benchmarks.questions import TURN, processor_seconds
from tests.benchmarks.rows_backends import WSJ, WSJ_SENTENCES, best_trees, read_sentences

THRESHOLDS = (6, 7, 7.5, 8, 10)


def curve(grammar, sentences):
    """For each threshold: the speed over exact CYK's, and the percentage of exact scores."""
    exact = pcfgc.Parser(grammar, "cyk")
    pruned = [pcfgc.Parser(grammar, "pruned-cyk", threshold=t) for t in THRESHOLDS]
    seconds, hits = np.zeros(1 + len(pruned)), np.zeros(len(pruned))
    for low in range(0, len(sentences), TURN):
        jobs = [best_trees(parser, sentences[low : low + TURN]) for parser in (exact, *pruned)]
        right, *found = np.array([[parse.logprob for parse in job()] for job in jobs])
        hits += (right - found < 1e-6).sum(1)
        seconds += [processor_seconds(job, runs=2) for job in jobs]
    return zip(THRESHOLDS, seconds[0] / seconds[1:], 100 * hits / len(sentences), strict=True)


def main():
    wsj, newspaper = pcfgc.load(WSJ), read_sentences(WSJ_SENTENCES)
    gum, texts = pcfgc.induce(DATA / "gum/train.mrg"), read_sentences(DATA / "gum/dev.txt")
    known = wsj.names(Kind.WORD)
    tuning = [
        [word if word in known else "UNK-INITC" if word[0].isupper() else "UNK-LC" for word in line]
        for line in texts
    ]
    figure, axes = plt.subplots(figsize=(6.4, 3.8), layout="constrained")
    for name, grammar, sentences in [
        ("wsj on GUM's sentences, for tuning", wsj, tuning),
        ("wsj", wsj, newspaper),
        ("wsj, 40 words or more", wsj, [line for line in newspaper if len(line) >= 40]),
        ("induced from GUM", gum, texts),
    ]:
        points = list(curve(grammar, sentences))
        for threshold, speed, share in points:
            axes.annotate(threshold, (speed, share), (4, 4), textcoords="offset points", size=8)
            print(f"{name}, threshold {threshold}: {speed:.2f} times as fast, {share:.1f}% exact")
        axes.plot(*np.array(points).T[1:], marker="o", label=f"{name} ({len(sentences)})")
    axes.set(xlabel="speed, over exact cyk", ylabel="sentences with the best score (%)")
    axes.set_title("pruned-cyk, by --threshold")
    axes.legend()
    axes.grid(alpha=0.3)
    figure.savefig(Path(__file__).parents[2] / "docs" / "images" / "pruning.png", dpi=100)


if __name__ == "__main__":
    main()
