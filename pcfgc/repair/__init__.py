"""What to do with a sentence that has no parse: mend it, or parse it in pieces."""

from pcfgc.parsing.partial import Partial, partial_parse
from pcfgc.repair.correction import Correction, Edit
from pcfgc.repair.corrector import Corrector
from pcfgc.repair.display import render_correction, render_prose
from pcfgc.repair.prose import Prose

__all__ = [
    "Correction",
    "Corrector",
    "Edit",
    "Partial",
    "Prose",
    "partial_parse",
    "render_correction",
    "render_prose",
]
