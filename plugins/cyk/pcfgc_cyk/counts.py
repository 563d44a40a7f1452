"""Exact numbers of trees from the CYK kernel, without a forest.

A number below 2^53 takes one pass in floats. A larger one takes a pass for each of many primes, and
the Chinese remainder theorem puts it together: memory stays that of one chart.
"""

import math
from collections.abc import Callable, Iterator

import numpy as np

from pcfgc.arrays import Floats, floats
from pcfgc.hypergraph.counts import Count, check_size
from pcfgc_cyk.inside import COUNT, LOG_SUM, VITERBI
from pcfgc_cyk.layout import Arcs, Numbers
from pcfgc_cyk.pruning import NO_BEAM
from pcfgc_cyk.semirings import EXACT, Semiring
from pcfgc_cyk.workspace import Workspace


def count_trees(space: Workspace, arcs: Arcs, threads: int) -> Count | None:
    """None if there are too few primes for so large a number."""
    engine = space.engine

    def evaluate(semiring: Semiring, weights: Numbers, modulus: int = 0) -> float:
        one = 1.0 if semiring.zero == 0 else 0.0
        each_once = arcs._replace(weight=np.where(arcs.weight > -math.inf, one, semiring.zero))
        space.fill(semiring, weights, each_once, NO_BEAM, threads, modulus=modulus)
        root = space.root_place()
        return float(space.columns.vectors[root]) if root >= 0 else semiring.zero

    # No part of a sum of whole numbers exceeds it, so one below `EXACT` was never rounded.
    if (count := evaluate(COUNT, engine.counts)) < EXACT:
        return int(count)
    values, kinds = engine.distinct_counts

    def by_rule(convert: Callable[[Count], float]) -> Numbers:
        table: Floats = floats([convert(value) for value in values])
        return Numbers(*(table[own] for own in kinds))

    if math.inf in values and evaluate(VITERBI, by_rule(math.isinf)) > 0:
        return math.inf
    log_count = evaluate(LOG_SUM, by_rule(lambda n: math.log(n) if 0 < n < math.inf else -math.inf))
    check_size(log_count)
    # Between two reductions an entry gains at most this many products of two remainders.
    terms = len(engine.grammar) + len(arcs.weight) + len(arcs.first) * engine.most_hooks
    primes, bound = [], 0.0
    for prime in _primes_below(math.isqrt(EXACT // 2 // terms)):
        primes.append(prime)
        if (bound := bound + math.log(prime)) > log_count + 1:
            break
    else:
        return None
    total, product = 0, 1
    for prime in primes:
        remainders = by_rule(lambda n, prime=prime: n % prime if n < math.inf else 0)  # type: ignore[misc]
        remainder = int(evaluate(COUNT, remainders, prime))
        total += product * ((remainder - total) * pow(product, -1, prime) % prime)
        product *= prime
    return total


def _primes_below(bound: int) -> Iterator[int]:
    """The largest first."""
    divisors = np.arange(2, math.isqrt(bound) + 1)
    return (n for n in range(bound, len(divisors) + 1, -1) if (n % divisors).all())
