"""Loading the DSL, `check`, `explain` and `stats`."""

import math
import random

import pcfgc
from pcfgc.checks import check_file
from pcfgc.inspection.explain import explain
from pcfgc.inspection.stats import stats
from tests.benchmarks.harness import Job, row


def grammar_file(rules, folder):
    """A recursive grammar shaped like a treebank's, in text that NLTK reads too."""
    draw, lines = random.Random(0), []
    symbols = [f"N{number}" for number in range(rules // 50)]
    for number, left in enumerate(symbols):
        near = symbols[:20] + symbols[number : number + 20]
        sides = {" ".join(draw.choices(near, k=draw.randint(2, 4))) for _ in range(10)}
        lines += [f"{left} -> {side} [{0.2 / len(sides):.12f}]" for side in sorted(sides)]
        words = (f'"w{word}" [0.02]' for word in draw.sample(range(rules // 2), 40))
        lines.append(f"{left} -> {' | '.join(words)}")
    path = folder / "g.pcfg"
    path.write_text("\n".join(lines))
    return path


@row("load the DSL")
def load(scale, folder):
    path = grammar_file(rules := 10_000 * scale, folder)

    def nltk():
        import nltk

        return nltk.PCFG.fromstring(path.read_text())

    return Job(f"{rules:,} rules", lambda: pcfgc.load(path), peers={"NLTK": nltk})


@row("check")
def check(scale, folder):
    path = grammar_file(rules := 10_000 * scale, folder)

    def pyformlang():
        """Only two of the checks, on a text without weights."""
        import re

        from pyformlang.cfg import CFG, Variable

        grammar = CFG.from_text(re.sub(r'\[.*?\]|"', "", path.read_text()), Variable("N0"))
        return grammar.get_generating_symbols(), grammar.get_reachable_symbols()

    peers = {"pyformlang (useless symbols only)": pyformlang}
    return Job(f"{rules:,} rules", lambda: check_file(path), ["check", path], peers)


@row("explain")
def explain_symbol(scale, folder):
    path = grammar_file(rules := 10_000 * scale, folder)
    return Job(f"{rules:,} rules", lambda: explain(pcfgc.load(path), "N0"), ["explain", path, "N0"])


@row("stats")
def statistics(scale, folder):
    path = grammar_file(rules := 10_000 * scale, folder)

    def genlm():
        from genlm.grammar import CFG, Float

        source = pcfgc.load(path)
        names = [symbol.name for symbol in source.symbols]
        grammar = CFG(Float, "N0", {name for name in names if name[0] == "w"})
        for rule, weight in zip(source.rules, source.weights.tolist(), strict=True):
            grammar.add(math.exp(weight), *(names[symbol] for symbol in (rule.lhs, *rule.rhs)))
        return grammar.expected_length

    peers = {"genlm-grammar (expected length only)": genlm} if scale == 1 else {}
    return Job(f"{rules:,} rules", lambda: stats(pcfgc.load(path)), ["stats", path], peers)
