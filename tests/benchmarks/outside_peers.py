"""Peers that run in a process of their own, and time themselves without their loading."""

import subprocess
import sys
from pathlib import Path

import numpy as np

import pcfgc
from pcfgc.plugin import Kind
from tests.benchmarks.harness import SHARED, Timed


def yardstick(grammar_file, sentence_file, *flags):
    command = [sys.executable, SHARED / "yardstick.py", grammar_file, sentence_file, *flags]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    # It prints its rate to two decimals, which is too coarse for long sentences.
    rate = float(done.stderr.split()[0])
    assert rate >= 0.5, "use yardstick_here"
    return Timed(len(done.stdout.split()) / rate)


def yardstick_here(parser, sentences, folder):
    """The yardstick's own kernel on a parser's compiled grammar, which has the shape it reads."""
    sys.path.insert(0, str(SHARED))
    import yardstick as ruler

    grammar, lines = parser.compiled, ["UNUSED -> ROOT [1]"]  # it needs at least one unit rule
    names = [f'"{n}"' if symbol.kind else f"N{n}" for n, symbol in enumerate(grammar.symbols)]
    names[grammar.start] = "ROOT"
    for rule, weight in zip(grammar.rules, np.exp(grammar.best_weights), strict=True):
        lines.append(f"{names[rule.lhs]} -> {' '.join(names[s] for s in rule.rhs)} [{weight}]")
    (folder / "yardstick.pcfg").write_text("\n".join(lines))
    symbols, lexicon, tables = ruler.load(folder / "yardstick.pcfg")
    lattices = [parser.parse(sentence).lattice for sentence in sentences]

    def fill(lattice, length):
        chart = np.zeros((length + 1, length + 1, symbols))
        for arc in (arc for arc in lattice.arcs if arc.end <= length):
            for tag, weight in lexicon[str(arc.terminal)]:
                chart[arc.start, arc.end, tag] = weight * ruler.WORD_SCALE
        ruler.fill(chart, *tables, False)

    fill(lattices[0], 2)
    return lambda: [fill(lattice, lattice.length) for lattice in lattices]


def marpa(grammar, sentences, parsed, folder):
    """Debian's libmarpa-r2-perl, through its thin API. It must parse as many sentences as we do."""
    grammar = pcfgc.compile(grammar, "trim")
    words = {name: word for name, word in grammar.names(Kind.WORD).items() if word in grammar.rhs}
    rules = [
        (len(grammar.symbols), grammar.start),
        *((rule.lhs, *rule.rhs) for rule in grammar.rules),
    ]
    numbered = [[words.get(word, -1) for word in sentence] for sentence in sentences]
    for name, rows in {"rules": rules, "sentences": numbered}.items():
        (folder / name).write_text("".join(" ".join(map(str, row)) + "\n" for row in rows))
    command = ["perl", Path(__file__).with_name("marpa.pl"), folder / "rules", folder / "sentences"]
    done = subprocess.run(command, capture_output=True, text=True)
    if "Can't locate Marpa" in done.stderr:
        raise FileNotFoundError(done.stderr)
    seconds, count = done.stdout.split() or sys.exit(done.stderr)
    assert int(count) == parsed
    return Timed(float(seconds))
