"""Keeps the user's words from being read as markup, or as commands to a terminal."""

import re

CONTROL = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"})


def printable(text: str) -> str:
    """Text that cannot steer a terminal: control characters are spelled out."""
    return text if text.isprintable() else CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def one_line(text: str) -> str:
    """Like `printable`, with tabs and line breaks spelled out too."""
    return text if text.isprintable() else printable(text).replace("\t", r"\t").replace("\n", r"\n")


def escape_markup(text: str) -> str:
    """For the content and the double-quoted attributes of HTML and SVG."""
    return text if text.isalnum() else printable(text).translate(_ENTITIES)
