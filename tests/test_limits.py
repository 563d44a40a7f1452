"""Input past each limit is refused, in a process with little memory and little processor time."""

import math
import multiprocessing
import os
import random
import re
import sys
from pathlib import Path

import numpy as np
import pytest

import pcfgc
from pcfgc import limits
from pcfgc.cli import main
from pcfgc.cli.commands.parse import ParseJob
from pcfgc.cli.run.records import Guarded
from pcfgc.corpus import lines
from pcfgc.plugin import GrammarBuilder, Rewrite
from pcfgc.render.answers import Query
from pcfgc.render.output_formats import Brackets
from pcfgc.support import memory

resource = pytest.importorskip("resource")

MORE_BYTES = 2**30
CPU_SECONDS = 60  # enough to compile kernels


def doubling(levels):
    """The one tree of the empty sentence has 2^levels leaves."""
    return "".join(f"A{n} -> A{n + 1} A{n + 1}\n" for n in range(levels)) + f"A{levels} -> ε"


def unit_ring(size):
    """Without unit rules, each symbol has a copy of every word."""
    words = (" | ".join(f'"{n}.{m}"' for m in range(20)) for n in range(size))
    return "\n".join(f"A{n} -> A{(n + 1) % size} | A{n} A{n} | {w}" for n, w in enumerate(words))


def fan(size):
    return " | ".join(f"A{n} A{n}" for n in range(size)) + "".join(
        f'\nA{n} -> "y"' for n in range(size)
    )


def tangle(size):
    """Left corners so well mixed that eliminating them joins nearly all to all."""
    rng = random.Random(0)
    rules = (
        f'A{n} -> A{rng.randrange(size)} "b" | A{(n + 1) % size} "c" | "a"' for n in range(size)
    )
    return "\n".join(rules)


def add_many_rules():
    builder = GrammarBuilder()
    start = builder.symbol("S")
    for _ in range(limits.RULES + 1):
        builder.add(start, ())


def store_many_stages():
    grammar = pcfgc.loads(PAIRS)
    for _ in range(101):
        (new := Rewrite(grammar)).reweigh(np.full(2, -0.1))
        grammar = new.finish()
    pcfgc.save(grammar, "g.pcfgc")


def write_all_trees_for_a_cluster():
    parser, query = pcfgc.Parser(pcfgc.loads('S -> S S | re"x+"')), Query(k=None)
    job = ParseJob(parser, query, Brackets(), 100)
    ((_, refusal),) = Guarded(job, None, True).each([lines.Line(1, ("x" * 5000 + " ") * 30)])
    raise pcfgc.LimitError(refusal)


def list_all_sentences():
    memory.memory_present = lambda: MORE_BYTES // 4  # the limit follows a small machine
    main(["sample", "g.pcfg", "--shortest", "-n", str(10**9)])


DIGITS = "%values v 0 1 2 3 4 5 6 7 8 9\n"
WIDE = ",".join(f"v{n}" for n in range(9))
PAIRS = 'S -> S S | "x"'
PARSE = "parse g.pcfg -i in --format brackets"

# A command or function, its files (a number is that many NUL bytes), exit status and message.
CASES = {
    "file": ("check g.pcfg", {"g.pcfg": limits.FILE_BYTES + 1}, 2, "256 MiB"),
    "treebank": ("induce t.mrg -o g.pcfg", {"t.mrg": limits.FILE_BYTES + 1}, 2, "256 MiB"),
    "endless file": ("check /dev/zero", {}, 2, "256 MiB"),
    "groups": ("check g.pcfg", {"g.pcfg": f'S -> {"(" * 5000}"x"{")" * 5000}'}, 2, "limit of 100"),
    "jsgf groups": (
        "check g.jsgf",
        {"g.jsgf": f"#JSGF V1.0; grammar g; public <s> = {'(' * 5000}x{')' * 5000};"},
        2,
        "limit of 100",
    ),
    "imports": (
        "check 0.pcfg",
        {f"{n}.pcfg": f'S -> "{n}"\n%import "{n + 1}.pcfg"' for n in range(110)},
        2,
        "limit of 100",
    ),
    "parameters": (
        "check g.pcfg",
        {"g.pcfg": f'{DIGITS}S -> A{{{WIDE}}}\nA{{{WIDE}}} -> "x"'},
        2,
        "1,000,000 rules",
    ),
    "lark": ("check g.lark", {"g.lark": "start: " + '"a"? ' * 40}, 2, "100,000 symbols"),
    "exponent": ("check g.pcfg", {"g.pcfg": 'S -> "x" [1e-9999999999]'}, 2, "exponent"),
    "repeats": ("check g.pcfg", {"g.pcfg": 'S -> re"(a{9999}){9999}"'}, 2, "100,000"),
    "variants": (
        "compile g.pcfg --passes epsilon",
        {"g.pcfg": f'S -> {"A " * 40}\nA -> "a" | ε'},
        2,
        "262,144",
    ),
    "rules": ("compile g.pcfg --passes unit", {"g.pcfg": unit_ring(600)}, 2, "5,000,000 rules"),
    "vertical": ("induce t.mrg -o g.pcfg --vertical 21", {"t.mrg": "(S x)"}, 2, "limit of 20"),
    "line": (PARSE, {"g.pcfg": PAIRS, "in": ("x" * 1024, 2**15)}, 1, "16,777,216 characters"),
    "tokens": (PARSE, {"g.pcfg": PAIRS, "in": ("x ", 5_000_001)}, 1, "5,000,000 tokens"),
    "cyk": (f"{PARSE} --backend cyk", {"g.pcfg": PAIRS, "in": ("x ", 100_000)}, 1, "memory limit"),
    "earley": (
        f"{PARSE} --backend earley --memory-limit 1",
        {"g.pcfg": PAIRS, "in": ("x ", 1000)},
        1,
        "limit of 1 MiB",
    ),
    "forest": (
        f"{PARSE} --backend cyk --all --memory-limit 8",
        {"g.pcfg": PAIRS, "in": ("x ", 200)},
        1,
        "limit of 8 MiB",
    ),
    "surprisal": (
        "surprisal g.pcfg -i in --memory-limit 1",
        {"g.pcfg": PAIRS, "in": ("x ", 1000)},
        1,
        "limit of 1 MiB",
    ),
    "pattern": (PARSE, {"g.pcfg": 'S -> re"(a|aa)+\\1b"', "in": "a" * 80 + "cb"}, 1, "1 s"),
    "tree": (PARSE, {"g.pcfg": doubling(40), "in": "\n"}, 1, "1,000,000 nodes"),
    "repair": ("correct g.pcfg -i in", {"g.pcfg": PAIRS, "in": ("y ", 9000)}, 1, "for a repair"),
    "edits": (
        "correct g.pcfg x",
        {"g.pcfg": doubling(20).replace("ε", '"x"')},
        1,
        "10,000 edits",
    ),
    "sample": ("sample g.pcfg", {"g.pcfg": doubling(30).replace("ε", '"x"')}, 2, "16,777,216"),
    "lengths": ("sample telescope --length 10000000", {}, 2, "limit"),
    "chart": ("parse g.pcfg -i in --chart", {"g.pcfg": PAIRS, "in": ("x ", 61)}, 1, "60 tokens"),
    "trace": (
        "parse g.pcfg -i in --trace",
        {"g.pcfg": 'S -> S "x" | "x"', "in": ("x ", 201)},
        1,
        "200 tokens",
    ),
    "chart cells": (
        "parse g.pcfg -i in --chart",
        {"g.pcfg": f'S -> S "x" | "x" | {fan(3000)}', "in": ("x ", 60)},
        1,
        "5,000,000 cells",
    ),
    "trace states": (
        "parse g.pcfg -i in --trace",
        {"g.pcfg": PAIRS, "in": ("x ", 199)},
        1,
        "20,000 states",
    ),
    "lexicon": (
        "check g.bitpar",
        {"g.bitpar": "1 S A A", "g.bitpar.lex": limits.FILE_BYTES + 1},
        2,
        "256 MiB",
    ),
    "jsgf imports": (
        "check g0.gram",
        {
            f"g{n}.gram": f"#JSGF V1.0; grammar g{n}; import <g{n + 1}.*>; public <s{n}> = x;"
            for n in range(110)
        },
        2,
        "more than 100 imports",
    ),
    "templates": (
        "check g.lark",
        {"g.lark": 'start: t{"a"}\nt{x}: x | t{t{x}}'},
        2,
        "100,000 symbols",
    ),
    "errors": ("check g.pcfg --all", {"g.pcfg": ('S -> ("a"\n', 10**5)}, 2, "error[limit]"),
    "escaped repeats": ("check g.pcfg", {"g.pcfg": r'S -> re"\d{100000000}"'}, 2, "100,000"),
    "source rules": (add_many_rules, {}, 2, "5,000,000 rules"),
    "digits": (
        "parse g.pcfg -i in --count",
        {"g.pcfg": doubling(40) + " | B\nB -> ε", "in": "\n"},
        1,
        "100,000 digits",
    ),
    "left corners": ("surprisal g.pcfg a", {"g.pcfg": tangle(10_000)}, 2, "1,000,000,000 steps"),
    "sampled tree": ("sample g.pcfg --trees", {"g.pcfg": doubling(30)}, 2, "4,194,304"),
    "length steps": (
        "sample g.pcfg --length 1000000",
        {"g.pcfg": PAIRS},
        2,
        "50,000,000,000 steps",
    ),
    "repair memory": (
        "correct g.pcfg -i in --memory-limit 1",
        {"g.pcfg": PAIRS, "in": ("y ", 900)},
        1,
        "for a repair",
    ),
    # Below the limits, the job is done within the same caps.
    "large count": (
        f"{PARSE} --count",
        {"g.pcfg": PAIRS, "in": ("x ", 600)},
        0,
        f" {math.comb(1198, 599) // 600} trees",
    ),
    "long ring": (
        "parse g.pcfg x --posteriors",
        {"g.pcfg": "\n".join(f'A{n} -> A{(n + 1) % 3000} | "x"' for n in range(3000))},
        0,
        "posterior 0.25  A2",
    ),
    "stages": (store_many_stages, {}, 2, "100 stages"),
    "record": (write_all_trees_for_a_cluster, {}, 2, "67,108,864 characters"),
    "shortest": (list_all_sentences, {"g.pcfg": 'S -> S S | "x" | "y"'}, 2, "fill the limit"),
}


def run_capped(folder, command):
    os.chdir(folder)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (in_use + MORE_BYTES,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS,) * 2)
    said = os.open("said", os.O_WRONLY | os.O_CREAT)
    os.dup2(said, 1)
    os.dup2(said, 2)
    try:
        main(command.split()) if isinstance(command, str) else command()
    except pcfgc.LimitError as error:
        os.write(said, str(error).encode())
        sys.exit(2)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_AS")
@pytest.mark.parametrize("name", CASES)
def test_input_past_a_limit_is_refused(name, tmp_path):
    command, files, status, message = CASES[name]
    for file, content in files.items():
        with (tmp_path / file).open("w", encoding="utf-8") as stream:
            if isinstance(content, int):
                stream.truncate(content)
            else:
                stream.write(content if isinstance(content, str) else content[0] * content[1])
    context = multiprocessing.get_context("forkserver")  # a clean process, without the imports
    context.set_forkserver_preload(["pytest", "pcfgc.cli.commands.parse", "pcfgc.dsl.reader"])
    process = context.Process(target=run_capped, args=(tmp_path, command))
    process.start()
    process.join()
    said = (tmp_path / "said").read_text(encoding="utf-8")
    assert (process.exitcode, message in said) == (status, True), said[-500:]


def test_the_manual_states_each_limit():
    page = (Path(__file__).parents[1] / "docs/reference/limits.md").read_text(encoding="utf-8")
    stated = set(re.findall(r"\d[\d,]*\d|\d", page))
    values = {name: value for name, value in vars(limits).items() if name.isupper()}
    assert f"{values.pop('RELATIVE_ERROR'):f}" in page
    for name, value in (values | {"LINE_CHARACTERS": lines.LINE_CHARACTERS}).items():
        assert f"{int(value) >> (20 if name.endswith('BYTES') else 0):,}" in stated, name
