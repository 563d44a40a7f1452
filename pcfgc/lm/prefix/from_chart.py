"""Under a dense grammar, a backend's inside chart gives a sentence's prefix weights faster.

Earley's algorithm wins where prediction rules most items out. Its first few columns tell.
"""

import math
from functools import cached_property
from typing import Any

import numpy as np
from attrs import evolve

from pcfgc.arrays import log_sum_by, row_of
from pcfgc.extension.shortcuts import LeftCorners
from pcfgc.forest.lattice import Lattice
from pcfgc.lm.binary import BinaryGrammar
from pcfgc.lm.prefix.tables import Index, Tape
from pcfgc.lm.prefix.workspace import Engine, Workspace
from pcfgc.parsing.auto import Auto, cheapest
from pcfgc.support.diagnostics import LimitError
from pcfgc.support.memory import memory_budget

_SHORTEST, _PROBE_TOKENS, _DENSE_ITEMS = 10, 3, 750
_ROUNDING = 1e-12


class ChartPrefixes:
    def __init__(self, binary: BinaryGrammar, engine: Engine) -> None:
        self._binary, self._engine = binary, engine

    def read(self, space: Workspace, tape: Tape) -> tuple[Workspace, int]:
        """As `Workspace.read`, but the workspace need not hold a sentence that has a parse."""
        is_small = len(self._binary.pairs) * _PROBE_TOKENS < _DENSE_ITEMS
        if is_small or len(tape.logprobs) < _SHORTEST or not self._engine.plain:
            return space.read(tape)
        space, read = space.read(tape._replace(logprobs=tape.logprobs[:_PROBE_TOKENS]))
        if read == _PROBE_TOKENS and space.items > _DENSE_ITEMS and self._read_by_chart(tape):
            return space, len(tape.logprobs)
        return space.read(tape, read)

    def _read_by_chart(self, tape: Tape) -> bool:
        length = len(tape.logprobs)
        tokens = row_of(tape.first)
        columns = (tape.starts, tape.stops, tape.terminals, tape.weights)
        starts, stops, terminals, weights = (own[tape.starts == tokens] for own in columns)
        lattice = Lattice(length, starts, stops, terminals, weights, ())
        charts = Auto().charts(self._prepared, lattice)
        for chart in charts:
            chart.memory_limit = memory_budget(self._engine.memory_limit)
        chart = cheapest(charts)
        try:
            found = hasattr(chart, "prefix_weights") and chart.prefix_weights(self._corners)
        except LimitError:
            return False
        if not found:
            return False
        by_arc, total = found
        covering = Tape.of(length, starts, stops, terminals, by_arc).weights
        logprobs = np.diff(log_sum_by(tokens, covering, length), prepend=0.0, append=total)
        logprobs[np.abs(logprobs) < _ROUNDING] = 0.0
        tape.logprobs[:], tape.ends[-1] = logprobs[:-1], logprobs[-1]
        tape.fits[:] = covering > -math.inf
        return True

    @cached_property
    def _prepared(self) -> Any:
        grammar = self._binary.grammar
        places = np.zeros((len(grammar), 4), np.int64)
        origin = evolve(grammar.written, weights=self._binary.logprobs, rule_places=places)
        return Auto().prepare(evolve(grammar, origin=origin, scale=0.0))

    @cached_property
    def _corners(self) -> LeftCorners:
        tables, local = self._engine.plain, self._binary.local
        assert tables
        first, targets, weights = tables.network
        sources = row_of(first.astype(np.int64)).astype(Index)
        steps: list[Any] = [column[::-1].copy() for column in (sources, targets, weights)]
        return LeftCorners(len(first) - 1, tables.entries[local], tables.exits[local], *steps)
