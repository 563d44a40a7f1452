"""Usage: python -m tests.benchmarks.plot_pruning. Redraws docs/images/pruning.png."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import pcfgc
from pcfgc.plugin import Kind
from tests.benchmarks.__main__ import least_seconds
from tests.benchmarks.harness import DATA
from tests.benchmarks.rows_backends import WSJ, WSJ_SENTENCES, best_trees, read_sentences


def curve(grammar, sentences):
    """For each threshold: the speed over exact CYK's, and the percentage of exact scores."""
    exact = best_trees(pcfgc.Parser(grammar, "cyk"), sentences)
    right, baseline = np.array([parse.logprob for parse in exact()]), least_seconds(exact)
    for threshold in (6, 7, 7.5, 8, 10):
        run = best_trees(pcfgc.Parser(grammar, "pruned-cyk", threshold=threshold), sentences)
        share = np.mean(right - [parse.logprob for parse in run()] < 1e-6)
        yield threshold, baseline / least_seconds(run), 100 * share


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
