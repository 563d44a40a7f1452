"""The formats for programs: brackets and JSON lines."""

import json
import math
from collections.abc import Iterator
from typing import Any

from pcfgc.parsing.result import Result
from pcfgc.render.answers import Answer, Query
from pcfgc.support.escaping import CONTROL, printable
from pcfgc.trees.nested import nested, nested_json

_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


def record(result: Result, **query: Any) -> dict[str, Any]:
    """The record that `parse --format jsonl` writes. The keywords are those of `Query`."""
    answer = Query(**query).answer(result)
    show = nested if answer.query.nested else str
    parses = [
        {"tree": show(tree)} | ({"logprob": logprob} if answer.is_weighted else {})
        for tree, logprob in answer.parses
    ]
    return {"tokens": result.tokens, "parses": parses, **_ending(answer)}


def write_jsonl(answer: Answer) -> Iterator[str]:
    yield f'{{"tokens": {to_json(answer.tokens)}, "parses": ['
    for index, (tree, logprob) in enumerate(answer.parses):
        shown = nested_json(tree, to_json) if answer.query.nested else to_json(str(tree))
        weight = f', "logprob": {to_json(logprob)}' * answer.is_weighted
        yield f'{", " * bool(index)}{{"tree": {shown}{weight}}}'
    yield f"], {to_json(_ending(answer))[1:]}\n"


def write_brackets(answer: Answer) -> Iterator[str]:
    """One line, empty if there is no tree. A list of several ends with an empty line."""
    tree = None
    for tree, _ in answer.parses:
        yield printable(str(tree)) + "\n"
    if tree is None or answer.query.k != 1:
        yield "\n"


def _ending(answer: Answer) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    if answer.query.inside:
        fields["inside"] = answer.inside
    if answer.query.count:
        fields["count"] = "inf" if answer.count == math.inf else answer.count
    if answer.query.posteriors:
        spans = (answer.posteriors or {}).items()
        listed = [
            {"label": label, "start": start, "end": end, "probability": chance}
            for (label, start, end), chance in spans
        ]
        fields["posteriors"] = None if answer.posteriors is None else listed
    if answer.query.expected_counts:
        counts = answer.expected_counts
        fields["expected_counts"] = counts and {
            rule: "inf" if n == math.inf else n for rule, n in counts.items()
        }
    return fields | {"exact": answer.exact, "error": answer.error}


def to_json(value: object) -> str:
    """On one line, with letters of every script as they are and control characters escaped."""
    text = _encode(value)
    return text if text.isprintable() else CONTROL.sub(lambda c: f"\\u{ord(c[0]):04x}", text)
