import math
import random

import numpy as np
import pytest
from scipy.sparse import coo_array, csgraph

import pcfgc
from pcfgc.hypergraph import components, reachable, solve_linear


def mass(text):
    grammar = pcfgc.loads("%weights raw\n" + text)
    return math.exp(grammar.analysis.mass[grammar.start])


@pytest.mark.parametrize("branching", [0.1, 0.4, 0.499, 0.5, 0.501, 0.6, 0.99])
def test_the_mass_of_a_branching_process(branching):
    found = mass(f'S -> S S [{branching}] | "x" [{1 - branching:.3f}]')
    assert found == (
        1 if branching <= 0.5 else pytest.approx((1 - branching) / branching, rel=1e-10)
    )


def test_stacked_critical_systems_have_mass_exactly_one():
    assert mass('A -> A A [.5] | B [.5]\nB -> B B [.5] | C [.5]\nC -> C C C [1/3] | "x" [2/3]') == 1


def test_an_improper_critical_system():
    assert mass('S -> S S [.25] | "x" [1]') == pytest.approx(2, rel=1e-6)


@pytest.mark.parametrize(
    "text",
    [
        'S -> S "x" | "x" [1e-20]',
        'S -> S S [.2501] | "x"',
        'S -> S "x" | "x"',
        'S -> S "x" [3] | "x"',
    ],
)
def test_divergence(text):
    assert mass(text) == math.inf


def test_a_cycle_far_below_the_range_of_floats():
    grammar = pcfgc.loads('%weights raw\nS -> T "t" [1e-500] | "x" [1e-600]\nT -> S "s" [5e499]')
    assert grammar.analysis.mass[grammar.start] == pytest.approx(math.log(2) - 600 * math.log(10))


def test_expected_uses_in_a_cycle():
    grammar = pcfgc.loads('S -> S S [.25] | "x" [.75]')
    facts = grammar.analysis
    assert facts.graph.flow(grammar.weights, facts.mass, np.array([1.0, 0])) == pytest.approx(
        [0.5, 1.5]
    )


@pytest.mark.parametrize("seed", range(30))
def test_walks_agree_with_scipy(seed):
    rng = random.Random(seed)
    size = rng.randint(1, 30)
    sources, targets = np.array(rng.choices(range(size), k=2 * rng.randint(1, 40))).reshape(2, -1)
    graph = coo_array((np.ones(len(sources)), (sources, targets)), (size, size))
    component, level = components(size, sources, targets)
    right = csgraph.connected_components(graph, connection="strong")[1]
    assert ((component[:, None] == component) == (right[:, None] == right)).all()
    leaves = component[sources] != component[targets]
    assert (level[sources] > level[targets])[leaves].all()
    reached = reachable(np.arange(size) == 0, sources, targets)
    assert set(np.flatnonzero(reached)) == set(csgraph.breadth_first_order(graph, 0)[0])


@pytest.mark.parametrize(
    ("branching", "right"), [(0.3, 1), (0.5, 1), (0.502, 0.498 / 0.502), (0.8, 0.25)]
)
def test_the_mass_of_a_large_well_mixed_component(branching, right):
    rng = random.Random(0)
    lines = [
        f"N{n} -> N{(n + 1) % 600} N{rng.randrange(600)} [{branching / 4}]"
        for n in range(600)
        for _ in range(4)
    ]
    lines += [f'N{n} -> "x" [{1 - branching:.3f}]' for n in range(600)]
    assert mass("\n".join(lines)) == pytest.approx(right, rel=1e-9)


@pytest.mark.parametrize("seed", range(10))
def test_newton_stops_at_the_rounding_noise_of_long_sums(seed):
    rng, pairs = random.Random(seed), [(b, c) for b in range(20) for c in range(20)]
    lines = []
    for a in range(20):
        shares = np.array([rng.random() for _ in pairs])
        lines += [
            f"N{a} -> N{b} N{c} [{w}]"
            for (b, c), w in zip(pairs, 0.2 * shares / shares.sum(), strict=True)
        ]
        lines.append(f'N{a} -> "x" [0.95]')
    assert mass("\n".join(lines)) == pytest.approx((1 - math.sqrt(1 - 0.76)) / 0.4, rel=1e-12)


@pytest.mark.parametrize("rungs", [60, 1100])
@pytest.mark.parametrize("back", ["A0", "A0 A0"])
def test_a_cycle_whose_sum_dwarfs_its_best_tree(rungs, back):
    ladder = "".join(f'A{n} -> A{n + 1} "a" [.5] | A{n + 1} "b" [.5]\n' for n in range(rungs))
    right = 0.25 if back == "A0" else 1 - math.sqrt(0.75)
    assert mass(f'{ladder}A{rungs} -> {back} [.5] | "x" [.125]') == pytest.approx(right, rel=1e-9)
    assert mass(f'{ladder}A{rungs} -> {back} [1.5] | "x" [.5]') == math.inf


@pytest.mark.filterwarnings("error")
def test_a_large_divergent_cycle_overflows_quietly():
    rng, size = random.Random(0), 450
    rows, columns = np.arange(size), np.roll(np.arange(size), 1)
    entries = np.array([rng.uniform(20, 40) for _ in rows])
    assert not (solve_linear(size, rows, columns, entries, np.ones(size)) > 0).all()
