"""Peers that run in a process of their own, and time themselves without their loading."""

import functools
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

import pcfgc
from pcfgc.parsing.parser import engine_of
from pcfgc.plugin import Kind
from tests.benchmarks.harness import PEERS, Timed


def c_cky(grammar, sentence_file, logprobs, folder):
    """Mark Johnson's exhaustive CKY, built from source. It must find the same best weights."""
    units = ["llncky", "hash-string", "mmm", "tree", "ledge", "llgrammar", "vindex"]
    sources = [(PEERS / "cky" / f"{unit}.c").resolve(strict=True) for unit in units]
    flags = ["-O3", "-march=native", "-ffast-math", "-fcommon", "-std=gnu89", "-w"]
    subprocess.run(["gcc", *flags, "-o", folder / "cky", *sources, "-lm"], check=True)
    names = [f"_{s.name}_" if s.kind else f"N{n}" for n, s in enumerate(grammar.symbols)]
    weights = np.exp(grammar.weights)
    lines = [
        f"{weights[rule.id]} {names[rule.lhs]} --> {' '.join(names[s] for s in rule.rhs)}\n"
        for rule in sorted(grammar.rules, key=lambda rule: rule.lhs != grammar.start)
    ]
    (folder / "cky.grammar").write_text("".join(lines), encoding="utf-8")
    (folder / "empty.txt").touch()

    def run(sentences):
        command, began = [folder / "cky", sentences, folder / "cky.grammar"], sum(os.times()[2:4])
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        return sum(os.times()[2:4]) - began, done.stdout.splitlines()

    (loading, _), (seconds, printed) = run(folder / "empty.txt"), run(sentence_file)
    found = [float(line.split()[0]) for line in printed]
    np.testing.assert_allclose(found, logprobs, rtol=1e-4)
    return Timed(seconds - loading)


def yardstick_file():
    return (PEERS.parent / "yardstick.py").resolve(strict=True)


def yardstick(grammar_file, sentence_file, *flags):
    command = [sys.executable, yardstick_file(), grammar_file, sentence_file, *flags]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    # It prints its rate to two decimals, which is too coarse for long sentences.
    rate = float(done.stderr.split()[0])
    assert rate >= 0.5, "use yardstick_here"
    return Timed(len(done.stdout.split()) / rate)


def yardstick_here(parser, sentences, folder):
    """The yardstick's own kernel on a parser's compiled grammar, which has the shape it reads."""
    prepared = functools.cache(lambda: yardstick_on(None, parser, folder)(sentences, inside=False))

    def run():
        fill, began = prepared(), time.perf_counter()
        fill()
        return Timed(time.perf_counter() - began)

    return run


def yardstick_on(file, parser, folder):
    """Makes jobs for the yardstick, on a grammar's file or the parser's compiled grammar."""
    sys.path.insert(0, str(yardstick_file().parent))
    import yardstick as ruler

    if file is None:
        grammar, lines = engine_of(parser).compiled, ["UNUSED -> ROOT [1]"]  # it needs a unit rule
        names = [f'"{n}"' if symbol.kind else f"N{n}" for n, symbol in enumerate(grammar.symbols)]
        names[grammar.start] = "ROOT"
        for rule, weight in zip(grammar.rules, np.exp(grammar.best_weights), strict=True):
            lines.append(f"{names[rule.lhs]} -> {' '.join(names[s] for s in rule.rhs)} [{weight}]")
        (folder / "yardstick.pcfg").write_text("\n".join(lines))
    symbols, lexicon, tables = ruler.load(file or folder / "yardstick.pcfg")

    def fill(lattice, length, inside):
        chart = np.zeros((length + 1, length + 1, symbols))
        for arc in (arc for arc in lattice.arcs if arc.end <= length):
            for tag, weight in lexicon[arc.text if file else str(arc.terminal)]:
                chart[arc.start, arc.end, tag] = weight * ruler.WORD_SCALE
        ruler.fill(chart, *tables, inside)

    def job(sentences, inside):
        lattices = [parser.parse(sentence).chart.lattice for sentence in sentences]
        fill(lattices[0], 2, inside)
        return lambda: [fill(lattice, lattice.length, inside) for lattice in lattices]

    return job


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
