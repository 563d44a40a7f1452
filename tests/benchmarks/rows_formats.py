"""Reading and writing each format, and starting from a stored grammar."""

import math

import pcfgc
from pcfgc.loading import save
from pcfgc.pipeline import supply
from tests.benchmarks.harness import DATA, Job, row
from tests.benchmarks.rows_diagnostics import grammar_file


def grammar_of(scale, folder):
    """With no word beside a symbol, so that every format can hold it."""
    grammar = pcfgc.load(grammar_file(10_000 * scale, folder))
    return grammar, f"{len(grammar):,} rules"


def bare_rules(grammar):
    for rule, log in zip(grammar.rules, grammar.weights, strict=True):
        lhs, *rhs = (grammar.symbols[symbol].name for symbol in (rule.lhs, *rule.rhs))
        yield lhs, " ".join(rhs), math.exp(log)


def declare_rows(format):
    @row(f"write {format}")
    def write(scale, folder):
        grammar, size = grammar_of(scale, folder)
        cli = ["compile", folder / "g.pcfg", "--passes", "", "--to", format, "-o", folder / "out"]
        return Job(size, lambda: save(grammar, folder / "out", format), cli)

    def load(scale, folder):
        grammar, size = grammar_of(scale, folder)
        save(grammar, path := folder / "out", format)

        def nltk():
            import nltk

            return nltk.PCFG.fromstring(path.read_text())

        return Job(size, lambda: pcfgc.load(path), peers={"NLTK": nltk} if format == "nltk" else {})

    if format != "pcfg":  # which has its row beside `check`
        row(f"load {format}")(load)


for name in ("pcfg", "nltk", "json", "bitpar", "jsgf", "pcfgc"):
    declare_rows(name)


@row("load hash")
def load_hash(scale, folder):
    grammar, size = grammar_of(scale, folder)
    path = folder / "g.txt"
    path.write_text("".join("{} -> {} # {:g}\n".format(*rule) for rule in bare_rules(grammar)))
    return Job(size, lambda: pcfgc.load(path))


def declare_load(name, line):
    @row(f"load {name}")
    def load(scale, folder):
        grammar, size = grammar_of(scale, folder)
        rules = list(bare_rules(grammar))
        lefts, path = {left for left, _, _ in rules}, folder / f"g.{name}"
        path.write_text("".join(line(*rule, lefts) + "\n" for rule in rules))
        return Job(size, lambda: pcfgc.load(path))


def angled(names, lefts):
    return " ".join(f"<{name}>" if name in lefts else f'"{name}"' for name in names.split())


declare_load("rules", lambda left, right, weight, _: f"{left} -> {right} {weight:f}")
declare_load("bnf", lambda left, right, _, lefts: f"<{left}> ::= {angled(right, lefts)}")


@row("write gbnf")
def write_gbnf(scale, folder):
    """Levels of operators, each left-recursive."""
    levels = 1000 * scale
    rules = [f'E{n} -> E{n} "op{n}" E{n + 1} | E{n + 1}' for n in range(levels)]
    grammar = pcfgc.loads("\n".join([*rules, f'E{levels} -> "x" | "(" E0 ")"']))
    size = f"{len(grammar):,} rules"
    return Job(size, lambda: save(grammar, folder / "out.gbnf"))


@row("write gbnf, tangled left recursion", scales=(1,))
def write_tangled_gbnf(scale, folder):
    """Most symbols can begin with most others, so the output is quadratic in the grammar."""
    grammar, size = grammar_of(scale, folder)
    return Job(size, lambda: save(grammar, folder / "out.gbnf"))


@row("load weight-first")
def load_weight_first(scale, folder):
    grammar, size = grammar_of(scale, folder)
    path = folder / "g.txt"
    path.write_text("".join("{2:g}: {0} -> {1}\n".format(*rule) for rule in bare_rules(grammar)))

    def genlm():
        from genlm.grammar import CFG, Float

        return CFG.from_string(path.read_text(), Float, start="N0")

    return Job(size, lambda: pcfgc.load(path), peers={"genlm-grammar": genlm})


@row("load lark")
def load_lark(scale, folder):
    size, path = 100 * scale, folder / "g.lark"
    rules = [f'r{n}: "a{n}" r{n + 1} "b"? | r{n + 1} "c"* | "d{n}"' for n in range(size)]
    path.write_text("\n".join(["start: r0", *rules, f'r{size}: "e"']))

    def lark():
        """Lark has no public way to load a grammar without building its parser."""
        import lark

        return lark.Lark(path.read_text(), lexer="basic")

    return Job(f"{size:,} definitions", lambda: pcfgc.load(path), peers={"Lark": lark})


@row("first tree from a stored grammar", scales=(1,))
def first_tree(scale, folder):
    save(supply(pcfgc.load(DATA / "wsj" / "markov2.pcfg")), folder / "g.pcfgc")
    sentence = (DATA / "wsj" / "sentences.txt").read_text().splitlines()[0]
    return Job("wsj/markov2", cli=["parse", folder / "g.pcfgc", sentence])
