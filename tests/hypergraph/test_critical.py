"""Stacks of critical systems against their closed forms."""

import json
import math
import random
from decimal import Decimal, localcontext

import pytest

import pcfgc

DEPTHS = range(1, 9)


def raw_stack(depth, bottom="1"):
    """Each level is x = x²/4 + 1, whose double root is 2."""
    levels = [f"A{n} -> A{n} A{n} [0.25] | A{n - 1} [0.5]" for n in range(1, depth)]
    start, last = f'S -> A{depth - 1} "x"', f"A0 -> A0 A0 [0.25] | ε [{bottom}]"
    return "\n".join(["%weights raw", start, *levels, last])


def proper_stack(depth):
    """With z for a word, level n has the generating function 1 - ((1 - z) / 2)^(1 / 2^n)."""
    levels = [f"A{n} -> A{n} A{n} | A{n - 1}" for n in range(depth - 1, 0, -1)]
    return "\n".join([*levels, 'A0 -> A0 A0 [0.5] | ε [0.25] | "c" [0.25]'])


@pytest.fixture(params=[None, "default", "epsilon,normalize", "normalize", "stored"])
def file_of(request, run, tmp_path):
    """The grammar as written, or compiled and saved."""

    def save(text):
        (source := tmp_path / "g.pcfg").write_text(text, encoding="utf-8")
        if request.param is None:
            return source
        compiled = tmp_path / ("g.pcfgc" if request.param == "stored" else "compiled.pcfg")
        passes = () if request.param in ("default", "stored") else ("--passes", request.param)
        assert run("compile", source, "-o", compiled, *passes).exit_code == 0
        return compiled

    return save


def answers(run, file, sentence):
    parsed, scored = (
        json.loads(run(*command, file, sentence, "--format", "jsonl").stdout)
        for command in (["parse", "--inside"], ["surprisal"])
    )
    mass = json.loads(run("stats", file, "--format", "json").stdout)["log_mass"]
    return [
        math.exp(log) for log in (parsed["inside"], scored["inside"], scored["prefix"][0], mass)
    ]


@pytest.mark.parametrize("depth", DEPTHS)
def test_raw_stacks(run, file_of, depth):
    assert answers(run, file_of(raw_stack(depth)), "x") == pytest.approx([2] * 4, rel=1e-11)


@pytest.mark.parametrize("depth", DEPTHS)
def test_proper_stacks(run, file_of, depth):
    power = 0.5**depth
    nonempty = 0.5**power
    right = [nonempty * power, nonempty * power, nonempty, 1]
    assert answers(run, file_of(proper_stack(depth)), "c") == pytest.approx(right, rel=1e-11)


@pytest.mark.parametrize("seed", range(25))
def test_stacks_of_larger_systems_with_known_masses(seed):
    """Each symbol has one child on average, so its mass is 1. Then each is given another."""
    rng, lines, masses = random.Random(seed), ["%weights raw"], {'"x"': 1.0}
    below = ['"x"']
    for level in range(8):
        names = [f"L{level}_{n}" for n in range(rng.randint(1, 4))]
        masses |= {name: math.exp(rng.uniform(-3, 3)) for name in names}
        for name, following in zip(names, names[1:] + names[:1], strict=True):
            width, branching = rng.randint(2, 3), rng.uniform(0.05, 0.3)
            rules = {
                (following, *rng.choices(names, k=width - 1)): branching,
                (rng.choice(names), '"x"'): 1 - width * branching,
                (rng.choice(below),): (width - 1) * branching,
            }
            for rhs, chance in rules.items():
                weight = chance * masses[name] / math.prod(masses[child] for child in rhs)
                lines.append(f"{name} -> {' '.join(rhs)} [{weight:.15g}]")
        below = names
    grammar = pcfgc.loads("\n".join([f"%start {below[0]}", *lines]))
    found = {name: math.exp(grammar.analysis.mass[n]) for name, n in grammar.names().items()}
    assert found == pytest.approx({name: masses[name] for name in found}, rel=1e-10)


@pytest.mark.parametrize("nines", [3, 6, 8, 10, 11, 12])
@pytest.mark.parametrize("depth", [1, 2, 4, 8])
def test_nearly_critical_stacks_are_right_or_refused(nines, depth):
    grammar = pcfgc.loads(raw_stack(depth, "0." + "9" * nines))
    with localcontext(prec=50):
        right = 2 - 2 * Decimal(10) ** (Decimal(-nines) / 2**depth)
    try:
        inside = pcfgc.Parser(grammar).parse("x").inside
    except pcfgc.LimitError as error:
        assert "nearly critical" in str(error) and nines > 8 and depth > 1
    else:
        assert math.exp(inside) == pytest.approx(float(right), rel=1e-6)


def test_a_unit_loop_that_loses_almost_nothing():
    grammar = pcfgc.loads('%weights raw\nS -> S [0.99999999999] | "x" [1]')
    assert pcfgc.Parser(grammar).parse("x").inside == pytest.approx(math.log(1e11), rel=1e-13)
