"""Scores as text, TSV and JSON lines."""

import json
import math
import re
from collections.abc import Iterator

from pcfgc.lm.model import Scores
from pcfgc.render.escaping import printable
from pcfgc.render.layout import text_width

TSV_HEADER = "sentence\tposition\ttoken\tprefix\tsurprisal\n"
END_TOKEN = "</s>"

_NEEDS_QUOTES = re.compile(r"""["'#\s]""")  # R's read.table takes ' for a quote, # for a comment


def as_jsonl(scores: Scores) -> str:
    record = {
        "tokens": scores.tokens,
        "prefix": list(map(_finite, scores.prefix)),
        "surprisal": list(map(_finite, scores.surprisal)),
        "inside": _finite(scores.inside),
    }
    return json.dumps(record, ensure_ascii=False) + "\n"


def as_tsv(scores: Scores, number: int, with_end: bool = False) -> str:
    """A row for each token of sentence `number`, to go under `TSV_HEADER`."""
    return "".join(
        f"{number}\t{place}\t{_field(token)}\t{_shown(prefix)}\t{_shown(bits)}\n"
        for place, (token, prefix, bits) in enumerate(_rows(scores, with_end), 1)
    )


def as_text(scores: Scores) -> str:
    """A table with a row for each token and for the end, then an empty line."""
    rows = [("token", "prefix", "surprisal")] + [
        (printable(token), _shown(prefix, "z.4f", "null"), _shown(bits, "z.4f", "null"))
        for token, prefix, bits in _rows(scores, True)
    ]
    widths = [text_width(token) for token, _, _ in rows]
    widest, digits = min(max(widths), 40), max(len(prefix) for _, prefix, _ in rows)
    lines = [
        f"{token}{' ' * (widest - width)}  {prefix:>{digits}}  {bits:>9}\n"
        for (token, prefix, bits), width in zip(rows, widths, strict=True)
    ]
    return "".join(lines) + "\n"


def _rows(scores: Scores, with_end: bool) -> Iterator[tuple[str, float, float]]:
    yield from zip(scores.tokens, scores.prefix, scores.surprisal, strict=True)
    if with_end:
        yield END_TOKEN, scores.inside, scores.end_surprisal


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None


def _shown(value: float, style: str = "", missing: str = "NA") -> str:
    return format(value, style) if math.isfinite(value) else missing


def _field(token: str) -> str:
    return '"' + token.replace('"', '""') + '"' if _NEEDS_QUOTES.search(token) else token
