"""The journal of a resumable run: what run it is, and how far it has come."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import click

from pcfgc.cli.options import PLUGIN_OPTIONS
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.origins import Derived

_JOURNAL_BYTES = 512  # one write of a fixed size, which a kill cannot tear
_LEAVE_RECORDS_ALONE = {
    "path",
    "sentences",
    "input_file",
    "output_file",
    "resume",
    "jobs",
    "cluster",
}

Run = dict[str, str | None]
"""Digests of what the records depend on. None is for what cannot be known beforehand."""


class Checkpoint(NamedTuple):
    lines: int = 0
    input_sum: int = 0
    size: int = 0
    output_sum: int = 0
    failed: bool = False


def journal_entry(run: Run, done: Checkpoint) -> bytes:
    return json.dumps([run, done]).encode().ljust(_JOURNAL_BYTES)


def read_journal(path: Path) -> tuple[Run, Checkpoint] | None:
    """None if there is no such file, or it is anything but a journal."""
    try:
        if path.is_symlink() or path.stat().st_size != _JOURNAL_BYTES:
            return None
        run, numbers = json.loads(path.read_bytes())
        return dict(run), Checkpoint(*map(int, numbers))  # type: ignore[arg-type]
    except (OSError, ValueError, TypeError):
        return None


def describe_run(input_files: Sequence[str | None], *more_options: str) -> Run:
    from importlib.metadata import entry_points, version

    context = click.get_current_context()
    given = {name: v for name, v in context.params.items() if name not in _LEAVE_RECORDS_ALONE}
    backend_options = context.meta.get(PLUGIN_OPTIONS, {})
    options = (context.command.name, sorted((given | backend_options).items()), more_options)
    packages = {(p.dist.name, p.dist.version) for p in entry_points(group="pcfgc") if p.dist}
    plugins = (sorted(packages), list(map(_file_digest, context.params.get("plugin_files", ()))))
    grammar = context.meta.get("grammar")
    return {
        "another grammar": grammar and _grammar_digest(grammar),
        "other options": hashlib.sha256(ascii(options).encode()).hexdigest(),
        "other input": " ".join(filter(None, map(_file_digest, input_files))) or None,
        "another version of pcfgc": version("pcfgc"),
        "other plugins": hashlib.sha256(ascii(plugins).encode()).hexdigest()[:32],
    }


def _file_digest(path: str | None) -> str | None:
    if not path or path == "-" or not Path(path).is_file():
        return None
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _grammar_digest(grammar: Grammar) -> str:
    """Of every stage, as stored grammars with the same last stage may give different trees."""
    digest = hashlib.sha256(ascii(grammar.symbols).encode())
    digest.update(ascii((sorted(grammar.written.marks.items()), grammar.written.levels)).encode())
    for stage in grammar.stages:
        digest.update(ascii((stage.start, stage.scale, stage.reading)).encode())
        arrays = [stage.lhs, stage.offsets, stage.rhs, stage.weights]
        if isinstance(stage.origin, Derived):
            arrays.append(stage.origin.recipes.parts)
        for array in arrays:
            digest.update(array.tobytes())
    return digest.hexdigest()
