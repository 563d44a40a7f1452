"""The compiler's passes."""

import functools
import random
import time

from attrs import evolve

import pcfgc
from tests.benchmarks.harness import DATA, Job, Timed, row


def layered_grammar(rules):
    """Long, mixed, unit and empty rules, with recursion, in layers of 50 symbols."""
    rng, symbols, lines = random.Random(0), rules // 10, []
    lines += [f"S -> N{n} N{n}" for n in range(symbols)]
    for n in range(symbols):
        near = [f"N{n - n % 50 + rng.randrange(50)}" for _ in range(20)]
        word = f'"w{rng.randrange(rules // 20)}"'
        sides = {" ".join(rng.sample([*near, word], rng.randint(2, 4))) for _ in range(5)}
        sides |= {
            word,
            f'"v{n}"',
            f'"u{n}"',
            "ε" if n % 10 == 0 else near[0] if n % 10 == 1 else f'"t{n}"',
        }
        lines += [f"N{n} -> {side} [{0.2 if ' ' not in side else 0.02}]" for side in sorted(sides)]
    return "%weights raw\n" + "\n".join(lines) + "\n"


def fresh(grammar, passes):
    """Compile a copy, so that no analysis is left from an earlier run, and work out the weights."""
    return lambda: pcfgc.compile(evolve(grammar), passes).weights


def with_pyformlang(grammar, method):
    from pyformlang.cfg import CFG, Production, Terminal, Variable

    symbols = [
        Terminal(f"t{n}") if s.kind else Variable(f"N{n}") for n, s in enumerate(grammar.symbols)
    ]
    rules = {
        Production(symbols[rule.lhs], [symbols[s] for s in rule.rhs]) for rule in grammar.rules
    }
    peer = CFG(start_symbol=symbols[grammar.start], productions=rules)
    began = time.perf_counter()
    getattr(peer, method)()
    return Timed(time.perf_counter() - began)


def one_pass(passes, method, scale, folder):
    (folder / "g.pcfg").write_text(layered_grammar(5000 * scale), encoding="utf-8")
    grammar = pcfgc.load(folder / "g.pcfg")
    peers = {"pyformlang": functools.partial(with_pyformlang, grammar, method)} if method else {}
    command = ["compile", folder / "g.pcfg", *(["--passes", passes] if passes else [])]
    return Job(f"{len(grammar):,} rules", fresh(grammar, passes), command, peers)


for passes, method in [
    ("trim", "remove_useless_symbols"),
    ("terminals", None),
    ("binarize", None),
    ("epsilon", "remove_epsilon"),
    ("unit", "eliminate_unit_productions"),
    ("unit-cycles", None),
    ("normalize", None),
]:
    row(f"pass {passes}")(functools.partial(one_pass, passes, method))
row("CNF")(functools.partial(one_pass, None, "to_normal_form"))


@row("CNF of commandtalk", scales=(1,))
def commandtalk(scale, folder):
    path = DATA / "commandtalk" / "commandtalk.cfg"
    grammar = pcfgc.load(path)
    peers = {"pyformlang": functools.partial(with_pyformlang, grammar, "to_normal_form")}
    return Job(f"{len(grammar):,} rules", fresh(grammar, None), ["compile", path], peers)


@row("load, compile and parse", scales=(1, 10))
def million(scale, folder):
    (folder / "g.pcfg").write_text(layered_grammar(100_000 * scale), encoding="utf-8")
    command = ["parse", folder / "g.pcfg", "v7 u7", "--inside"]
    return Job(f"{100_000 * scale:,} rules", None, command)
