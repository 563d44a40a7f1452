"""One strongly connected system of polynomial equations, x = f(x), in logarithms."""

from typing import NamedTuple

from pcfgc.arrays import Floats, Ints, log_product_by
from pcfgc.hypergraph.linear import solve_linear


class System(NamedTuple):
    """`x[heads[e]]` has a term `weights[e]` times each `x[tails[t]]` with `tail_edges[t] == e`."""

    size: int
    heads: Ints
    weights: Floats
    tail_edges: Ints
    tails: Ints

    def terms(self, logs: Floats) -> Floats:
        return log_product_by(self.tail_edges, logs[self.tails], self.weights)

    def solve_tangent(self, shares: Floats, right: Floats, transposed: bool = False) -> Floats:
        """The x with x = J x + right, where J is the Jacobian of terms with these values."""
        rows, columns = self.heads[self.tail_edges], self.tails
        if transposed:
            rows, columns = columns, rows
        return solve_linear(self.size, rows, columns, shares[self.tail_edges], right)
