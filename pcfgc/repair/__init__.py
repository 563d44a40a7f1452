"""What to do with a sentence that has no parse: mend it, or parse it in pieces."""

from pcfgc.parsing.partial import Partial, partial_parse
from pcfgc.repair.correction import Correction, Edit
from pcfgc.repair.corrector import Corrector
from pcfgc.repair.display import render_correction

__all__ = ["Correction", "Corrector", "Edit", "Partial", "partial_parse", "render_correction"]
