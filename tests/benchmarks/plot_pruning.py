"""Usage: python -m tests.benchmarks.plot_pruning. Redraws docs/images/pruning.png."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import pcfgc
from tests.benchmarks.__main__ import least_seconds
from tests.benchmarks.harness import DATA
from tests.benchmarks.rows_backends import best_trees, wsj


def main():
    exact, sentences = wsj("cyk")
    right = np.loadtxt(DATA / "wsj" / "expected.tsv")[:, 0]
    figure, axes = plt.subplots(figsize=(6.4, 3.8), layout="constrained")
    for shortest in (1, 40):
        chosen = [n for n, sentence in enumerate(sentences) if len(sentence) >= shortest]
        lines, points = [sentences[n] for n in chosen], []
        baseline = least_seconds(best_trees(exact, lines))
        for threshold in (7, 8, 9, 10, 11, 12, 14):
            run = best_trees(pcfgc.Parser(exact.grammar, "pruned-cyk", threshold=threshold), lines)
            share = 100 * np.mean(right[chosen] - [parse.logprob for parse in run()] < 1e-4)
            points.append((baseline / least_seconds(run), share))
            axes.annotate(threshold, points[-1], xytext=(4, 4), textcoords="offset points", size=8)
            print(
                f"{shortest}+ words, threshold {threshold}: {points[-1][0]:.2f} times, {share:.1f}%"
            )
        label = f"{len(lines)} sentences" + f" of {shortest} words or more" * (shortest > 1)
        axes.plot(*zip(*points, strict=True), marker="o", label=label)
    axes.set(xlabel="speed, over exact cyk", ylabel="sentences with the best score (%)")
    axes.set_title("pruned-cyk on wsj, by --threshold")
    axes.legend()
    axes.grid(alpha=0.3)
    figure.savefig(Path(__file__).parents[2] / "docs" / "images" / "pruning.png", dpi=100)


if __name__ == "__main__":
    main()
