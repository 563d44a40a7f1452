"""Prints the figures in docs/how-to/english.md: `python -m tests.benchmarks.english_accuracy`."""

import pcfgc
from tests.benchmarks.harness import DATA


def blimp_share(parser, lines):
    """The share of pairs in which the first sentence parses and the second does not."""
    pairs = [[bool(parser.parse(side).best) for side in line.split("\t")] for line in lines]
    return pairs.count([True, False]) / len(pairs)


def main():
    parser = pcfgc.Parser(pcfgc.load("english"))
    pairs, sentences, trees = (
        (DATA / name).read_text(encoding="utf-8").splitlines()
        for name in ("blimp/pairs.tsv", "gum/dev.txt", "gum/dev.mrg")
    )
    for name, lines in (("all", pairs), ("odd lines", pairs[::2]), ("even lines", pairs[1::2])):
        print(f"BLiMP, {name}: {blimp_share(parser, lines):.1%} of {len(lines)} pairs")
    clauses = [s for s, tree in zip(sentences, trees, strict=True) if tree.startswith("(ROOT (S")]
    # Words in reverse order are not English, so whatever parses there is the grammar's laxity.
    backwards = [" ".join([*s.split()[-2::-1], s.split()[-1]]) for s in clauses]
    for name, lines in (("all", sentences), ("clauses", clauses), ("reversed", backwards)):
        parsed = sum(bool(parser.parse(line).best) for line in lines)
        print(f"GUM, {name}: {parsed / len(lines):.1%} of {len(lines)} lines parse")


if __name__ == "__main__":
    main()
