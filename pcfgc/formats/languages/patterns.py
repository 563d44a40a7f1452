"""Regular expressions for other tools, which know neither `\\p{L}` nor where a token ends."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from pcfgc.plugin import compile_pattern

_PIECE = re.compile(
    r"""(?P<open>\((?:\?:|\?P?<[^\W\d]\w*>|\?[isu]+:|(?!\?))) | (?P<sign>[)|])
    | (?P<count>[*+?]|\{[0-9]*(?:,[0-9]*)?(?<=[0-9,])\})[?+]?
    | (?P<atom>\[\^?\]?(?:\\.|\[:\w+:\]|[^]\\])*+\] | \\[pPN]\{[^}]*\} | \\[pP]\w
        | \\x[0-9A-Fa-f]{2} | \\u[0-9A-Fa-f]{4} | \\U[0-9A-Fa-f]{8} | \\[dDsSwWtnrfv\W] | [^\\()^$])
    | .""",
    re.VERBOSE | re.DOTALL,
)
_LAST = 0x10FFFF


def pieces(pattern: str, ignore_case: bool, within_token: bool) -> Iterator[tuple[bool, str]]:
    """Whether each piece is a class of characters, and its text. Raises ValueError for the rest.

    A character is a class too. `within_token` takes white space out of each.
    """
    lead = re.match(r"(?:\(\?([isu]+)\))?\^?", pattern)
    assert lead
    flags = [(lead[1] or "") + "i" * ignore_case]
    for found in _PIECE.finditer(re.sub(r"(?<!\\)\$$", "", pattern), lead.end()):
        if found["atom"]:
            yield True, class_of(f"(?{flags[-1]}:{found[0]})", within_token)
        elif found["open"]:
            flags.append(flags[-1] + "".join(re.findall(r"^\(\?([isu]+):", found[0])))
            yield False, "("
        elif found["count"] or found["sign"]:
            flags = flags[:-1] if found[0] == ")" else flags
            yield False, (found["count"] or found[0]).replace("{,", "{0,")
        else:
            raise ValueError(pattern[found.start() :][:4])


@lru_cache(4096)
def class_of(atom: str, within_token: bool = False) -> str:
    """The characters that an expression matches, as ranges, in a syntax that all tools share."""
    if re.fullmatch(r"\(\?[su]*:[A-Za-z0-9]\)", atom):
        return f"[{atom[-2]}]"
    atom = rf"(?:(?![\s\x1c-\x1f]){atom})" if within_token else atom
    is_negated = bool(compile_pattern(atom).match(chr(_LAST)))
    runs = compile_pattern(f"(?s:(?!{atom}).)+" if is_negated else f"{atom}+").finditer(
        _characters()
    )
    ranges = "".join("-".join(map(_escaped, sorted({run[0][0], run[0][-1]}))) for run in runs)
    if not ranges:
        is_negated, ranges = not is_negated, f"\\x00-{chr(_LAST)}"
    return f"[{'^' * is_negated}{ranges}]"


@cache
def _characters() -> str:
    return "".join(map(chr, [*range(0xD800), *range(0xE000, _LAST + 1)]))


def _escaped(character: str) -> str:
    code = ord(character)
    if character.isascii() and (character.isalnum() or character in " !#$%'()*+,.:;<=>?@_`{}"):
        return character
    if 0x100 <= code < 0x1000 or code > 0xFFFF:  # llguidance drops an escape's leading zeros
        return character
    names = {"\n": r"\n", "\t": r"\t", "\r": r"\r"}
    return names.get(character) or (f"\\x{code:02X}" if code < 0x100 else f"\\u{code:04X}")
