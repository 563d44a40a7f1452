"""Prints the figures in docs/how-to/english.md: `python -m tests.benchmarks.english_accuracy`."""

import re
from difflib import SequenceMatcher

import pcfgc
from pcfgc.repair import Corrector
from tests.benchmarks.harness import DATA


def blimp_share(parser, lines):
    """The share of pairs in which the first sentence parses and the second does not."""
    pairs = [[bool(parser.parse(side).best) for side in line.split("\t")] for line in lines]
    return pairs.count([True, False]) / len(pairs)


def differences(*texts):
    """Each as (start, end, new words), whatever the case and spacing. Replacements count singly."""
    old, new = (re.findall(r"\w+(?=n't)|n't|'\w+|\w+|\S", text.lower()) for text in texts)
    for kind, i, j, k, m in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if kind == "replace" and j - i == m - k:
            yield from ((n, n + 1, (word,)) for n, word in enumerate(new[k:m], i))
        elif kind != "equal":
            yield i, j, tuple(new[k:m])


def edit_counts(corrector, rows):
    """The edits made to JFLEG's sentences, and those that one of its annotators made too."""
    made = confirmed = 0
    for typed, *references in (row.split("\t") for row in rows):
        ours = set(differences(typed, corrector.correct(typed).repaired))
        theirs = {edit for other in references for edit in differences(typed, other)}
        made, confirmed = made + len(ours), confirmed + len(ours & theirs)
    return made, confirmed


def main():
    parser = pcfgc.Parser(pcfgc.load("english"))
    corrector = Corrector(parser)
    rows, pairs, sentences, trees = (
        (DATA / name).read_text(encoding="utf-8").splitlines()
        for name in ("jfleg/sentences.tsv", "blimp/pairs.tsv", "gum/dev.txt", "gum/dev.mrg")
    )
    for name, lines in (("all", rows), ("odd lines", rows[::2]), ("even lines", rows[1::2])):
        made, confirmed = edit_counts(corrector, lines)
        print(f"JFLEG, {name}: {confirmed} of {made} edits confirmed ({confirmed / made:.1%})")
    print(f"BLiMP: {blimp_share(parser, pairs):.1%} of {len(pairs)} pairs")
    changed = sum(bool(corrector.correct(line).edits) for line in sentences)
    print(f"GUM: {changed} of {len(sentences)} lines changed ({changed / len(sentences):.1%})")
    clauses = [s for s, tree in zip(sentences, trees, strict=True) if tree.startswith("(ROOT (S")]
    # Words in reverse order are not English, so whatever parses there is the grammar's laxity.
    backwards = [" ".join([*s.split()[-2::-1], s.split()[-1]]) for s in clauses]
    for name, lines in (("all", sentences), ("clauses", clauses), ("reversed", backwards)):
        parsed = sum(bool(parser.parse(line).best) for line in lines)
        print(f"GUM, {name}: {parsed / len(lines):.1%} of {len(lines)} lines parse")


if __name__ == "__main__":
    main()
