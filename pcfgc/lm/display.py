"""Scores as text, TSV and JSON lines.

`with_terminals` adds what read each token, for grammars in which that may not be the word itself.
"""

import math
import re
from collections.abc import Iterator
from itertools import chain, repeat

from pcfgc.lm.model import Scores
from pcfgc.render.records import to_json
from pcfgc.support.columns import text_width
from pcfgc.support.escaping import one_line

END_TOKEN = "</s>"

_NEEDS_QUOTES = re.compile(r"""["'#\s]""")  # R's read.table takes ' for a quote, # for a comment
_FORMULA = re.compile(r"(?![-+=@]+\Z|[-+][0-9]*\.?[0-9]+\Z)'*[-+=@]")


def tsv_header(with_terminals: bool) -> str:
    return "sentence\tposition\ttoken\tprefix\tsurprisal" + "\tterminal" * with_terminals + "\n"


def as_jsonl(scores: Scores, with_terminals: bool = False) -> str:
    record: dict[str, object] = {
        "tokens": scores.tokens,
        "prefix": list(map(_finite, scores.prefix)),
        "surprisal": list(map(_finite, scores.surprisal)),
        "inside": _finite(scores.inside),
    }
    if with_terminals:
        record["terminals"] = list(scores.terminals) or [[]] * len(scores.tokens)
    return to_json(record) + "\n"


def as_tsv(
    scores: Scores, number: int, with_end: bool = False, with_terminals: bool = False
) -> str:
    """A row for each token of sentence `number`, to go under `tsv_header`."""
    return "".join(
        f"{number}\t{place}\t{_field(token)}\t{_shown(prefix)}\t{_shown(bits)}"
        + (f"\t{_field(terminals) or 'NA'}\n" if with_terminals else "\n")
        for place, (token, prefix, bits, terminals) in enumerate(_rows(scores, with_end), 1)
    )


def as_text(scores: Scores, with_terminals: bool = False) -> str:
    """A table with a row for each token and for the end, then an empty line."""
    rows = [("token", "prefix", "surprisal", "terminal")] + [
        (one_line(token), _shown(prefix, "z.4f", "null"), _shown(bits, "z.4f", "null"), terminals)
        for token, prefix, bits, terminals in _rows(scores, True)
    ]
    widths = [text_width(row[0]) for row in rows]
    widest, digits = min(max(widths), 40), max(len(row[1]) for row in rows)
    lines = [
        f"{token}{' ' * (widest - width)}  {prefix:>{digits}}  {bits:>9}"
        + (f"  {one_line(terminals)}\n" if with_terminals and terminals else "\n")
        for (token, prefix, bits, terminals), width in zip(rows, widths, strict=True)
    ]
    return "".join(lines) + "\n"


def _rows(scores: Scores, with_end: bool) -> Iterator[tuple[str, float, float, str]]:
    terminals = chain((" | ".join(dict.fromkeys(own)) for own in scores.terminals), repeat(""))
    yield from zip(scores.tokens, scores.prefix, scores.surprisal, terminals, strict=False)
    if with_end:
        yield END_TOKEN, scores.inside, scores.end_surprisal, ""


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None


def _shown(value: float, style: str = "", missing: str = "NA") -> str:
    return format(value, style) if math.isfinite(value) else missing


def _field(token: str) -> str:
    """An apostrophe in front keeps a spreadsheet from running the cell as a formula."""
    token = one_line("'" + token if _FORMULA.match(token) else token)
    return '"' + token.replace('"', '""') + '"' if _NEEDS_QUOTES.search(token) else token
