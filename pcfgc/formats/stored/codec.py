"""The `.pcfgc` file: a compiled grammar as plain data. See docs/reference/formats.md."""

import os
from collections.abc import Iterator
from itertools import repeat
from typing import Any, get_args

import numpy as np
from attrs import asdict, evolve

from pcfgc import limits
from pcfgc.arrays import Ints, ints
from pcfgc.formats.stored.container import Container, Malformed, expect, pack, tensor_fields, texts
from pcfgc.formats.stored.declared import (
    declared_fields,
    read_reading,
    reading_fields,
    with_declared,
)
from pcfgc.plugin import (
    Derived,
    Diagnostic,
    Grammar,
    Kind,
    LimitError,
    ModelData,
    PcfgcError,
    Recipes,
    SourceFile,
    Span,
    Symbol,
    WeightMode,
    Written,
    compile_pattern,
    find_flaw,
)


def write_stored(grammar: Grammar) -> bytes:
    stages, written = grammar.stages, grammar.written
    if len(stages) > limits.NESTING:
        raise LimitError(f"a stored grammar is limited to {limits.NESTING} stages")
    # Without the source's folder, the bytes are the same wherever they are made.
    folder = os.path.dirname(written.files[0].name) if written.files else ""  # noqa: PTH120
    prefix = folder + os.sep if folder else ""
    symbols = grammar.symbols
    return pack(
        {
            "names": [symbol.name for symbol in symbols],
            "kinds": grammar.kinds,
            "hidden": ints([symbol.hidden for symbol in symbols]),
            "labelled": ints([index for index, s in enumerate(symbols) if s.alias is not None]),
            "labels": [symbol.alias for symbol in symbols if symbol.alias is not None],
            "files": [
                {"name": _spelled(file.name.removeprefix(prefix)), "text": file.text.encode()}
                for file in written.files
            ],
            "notes": [_note_fields(note, prefix) for note in written.notes],
            "stages": [_stage_fields(stage) for stage in stages],
            "model": grammar.model and _model_fields(grammar.model),
        }
    )


def _model_fields(model: ModelData) -> dict[str, Any]:
    arrays = {name: tensor_fields(array) for name, array in model.arrays.items()}
    return {"kind": model.kind, "settings": dict(model.settings), "arrays": arrays}


def _model(stored: Container) -> ModelData | None:
    if (fields := stored.header.get("model")) is None:
        return None
    arrays = {name: stored.tensor(own) for name, own in expect(fields, "arrays", dict).items()}
    return ModelData(expect(fields, "kind", str), expect(fields, "settings", dict), arrays)


def _note_fields(note: Diagnostic, prefix: str) -> dict[str, Any]:
    span = note.span and evolve(note.span, file=_spelled(note.span.file.removeprefix(prefix)))
    hint = note.hint and _spelled(note.hint.replace(prefix, ""))
    return asdict(evolve(note, span=span, hint=hint))


def _spelled(text: str) -> str:
    """A file's name may have bytes that are not text, which the header cannot hold."""
    return text.encode(errors="backslashreplace").decode()


def _stage_fields(stage: Grammar) -> dict[str, Any]:
    fields = {
        "symbols": len(stage.symbols),
        "start": int(stage.start),
        "scale": float(stage.scale),
        "reading": reading_fields(stage.reading),
        "lhs": stage.lhs,
        "offsets": stage.offsets,
        "rhs": stage.rhs,
    }
    if isinstance(origin := stage.origin, Written):
        return fields | {
            "mode": origin.mode,
            "weights": origin.weights,
            "rule_places": origin.rule_places.ravel(),
            "symbol_places": origin.symbol_places.ravel(),
            **declared_fields(origin),
        }
    return fields | {
        "made_by": origin.made_by,
        "keeps_weights": origin.keeps_weights,
        "nodes": int(origin.recipes.size),
        "heads": origin.recipes.heads,
        "part_offsets": origin.recipes.offsets,
        "parts": origin.recipes.parts,
        "factors": origin.recipes.factors,
    }


def read_stored(data: bytes, name: str) -> Grammar:
    """Trusts nothing: a right checksum shows only that the file is as its maker left it."""
    try:
        *_, grammar = _stages(stored := Container(data, name))
        grammar = evolve(grammar, model=_model(stored))
    except Malformed as error:
        raise PcfgcError(f"{name} is not a sound stored grammar: {error}") from None
    return grammar


def _stages(stored: Container) -> Iterator[Grammar]:
    symbols, stages = _symbols(stored), expect(stored.header, "stages", list)
    if not 0 < len(stages) <= limits.NESTING:
        raise Malformed(f"it must have from 1 to {limits.NESTING} stages")
    grammar = None
    for number, fields in enumerate(stages):
        grammar = Grammar(
            symbols[: max(expect(fields, "symbols", int), 0)],
            expect(fields, "start", int),
            stored.ints(fields, "lhs"),
            stored.ints(fields, "offsets"),
            stored.ints(fields, "rhs"),
            _written(stored, fields) if grammar is None else _derived(stored, fields, grammar),
            expect(fields, "scale", float),
            read_reading(expect(fields, "reading", dict)),
        )
        if flaw := find_flaw(grammar):
            raise Malformed(f"in stage {number}, {flaw}")
        yield grammar


def _symbols(stored: Container) -> tuple[Symbol, ...]:
    header = stored.header
    names, labels = texts(header, "names"), texts(header, "labels")
    kinds, hidden = stored.ints(header, "kinds"), stored.ints(header, "hidden")
    labelled = stored.ints(header, "labelled")
    if not (len(names) == len(kinds) == len(hidden) and len(labels) == len(labelled)):
        raise Malformed("its symbol tables do not fit together")
    if ((kinds < 0) | (kinds >= len(Kind))).any() or not _below(labelled, len(names)):
        raise Malformed("a symbol has an unknown kind, or a label has no symbol")
    by_kind = {kind: np.array(names, object)[kinds == kind].tolist() for kind in Kind}
    if any(len(set(own)) < len(own) for own in by_kind.values()):
        raise Malformed("two symbols have the same name")
    for pattern in by_kind[Kind.PATTERN]:
        try:
            compile_pattern(pattern)
        except ValueError as error:
            raise Malformed(str(error)) from None
    aliases = np.full(len(names), None, object)
    aliases[labelled] = labels
    members = np.array(list(Kind), object)[kinds]
    rows = zip(names, members.tolist(), aliases.tolist(), (hidden != 0).tolist(), strict=True)
    return tuple(map(tuple.__new__, repeat(Symbol), rows))


def _written(stored: Container, fields: Any) -> Written:
    files = tuple(
        SourceFile(expect(file, "name", str), stored.text(file, "text"))
        for file in expect(stored.header, "files", list)
    )
    weights, mode = stored.floats(fields, "weights"), expect(fields, "mode", str)
    rule_places = _places(stored.ints(fields, "rule_places"), files)
    if mode not in get_args(WeightMode) or len(rule_places) != len(weights):
        raise Malformed("its weights have an unknown mode, or not one place each")
    notes = tuple(map(_note, expect(stored.header, "notes", list)))
    symbol_places = _places(stored.ints(fields, "symbol_places"), files)
    written = Written(weights, rule_places, symbol_places, files, mode, "pcfgc", notes)  # type: ignore[arg-type]
    return with_declared(written, fields)


def _places(numbers: Ints, files: tuple[SourceFile, ...]) -> Ints:
    longest = max((len(file.text) for file in files), default=0)
    if len(numbers) % 4 or not (
        _below(numbers[::4], max(len(files), 1)) and _below(numbers, longest + len(files) + 3)
    ):
        raise Malformed("a place is outside the source files")
    return numbers.reshape(-1, 4)


def _note(fields: Any) -> Diagnostic:
    code, message = expect(fields, "code", str), expect(fields, "message", str)
    hint = None if fields.get("hint") is None else expect(fields, "hint", str)
    if (span := fields.get("span")) is not None:
        line, column, length = (expect(span, key, int) for key in ("line", "column", "length"))
        text = expect(span, "text", str)
        column, length = (min(max(number, 1), len(text) + 1) for number in (column, length))
        span = Span(expect(span, "file", str), line, column, length, text)
    return Diagnostic("warning", code, message, span, hint)


def _derived(stored: Container, fields: Any, parent: Grammar) -> Derived:
    heads, parts = stored.ints(fields, "heads"), stored.ints(fields, "parts")
    nodes = expect(fields, "nodes", int)
    if not 0 <= nodes <= len(heads) + len(parts) + 2 * len(parent.symbols):
        raise Malformed("a pass has more helpers than it could use")
    offsets, factors = stored.ints(fields, "part_offsets"), stored.floats(fields, "factors")
    recipes = Recipes(nodes, heads, offsets, parts, factors)
    return Derived(
        parent, recipes, expect(fields, "made_by", str), expect(fields, "keeps_weights", bool)
    )


def _below(numbers: Ints, bound: int) -> bool:
    return not len(numbers) or bool(numbers.min() >= 0 and numbers.max() < bound)
