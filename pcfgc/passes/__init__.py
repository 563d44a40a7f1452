"""The built-in passes, registered like any other plugin."""

from pcfgc.passes.binarize import Binarize
from pcfgc.passes.epsilon import Epsilon
from pcfgc.passes.greibach import Greibach
from pcfgc.passes.left_recursion import LeftRecursion
from pcfgc.passes.normalize import Normalize
from pcfgc.passes.start import Start
from pcfgc.passes.terminals import Terminals
from pcfgc.passes.trim import Trim
from pcfgc.passes.unit import Unit
from pcfgc.passes.unit_cycles import UnitCycles
from pcfgc.plugin import Pass, hookimpl

__all__ = [
    "Binarize",
    "Epsilon",
    "Greibach",
    "LeftRecursion",
    "Normalize",
    "Start",
    "Terminals",
    "Trim",
    "Unit",
    "UnitCycles",
]


@hookimpl
def pcfgc_passes() -> list[type[Pass]]:
    return [
        Trim,
        Terminals,
        Binarize,
        Epsilon,
        Unit,
        UnitCycles,
        Normalize,
        Start,
        LeftRecursion,
        Greibach,
    ]
