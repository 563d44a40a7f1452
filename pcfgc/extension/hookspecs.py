"""The hooks that a plugin module may implement. Each returns the classes that it offers."""

from collections.abc import Iterable

import pluggy

from pcfgc.extension.backend import Backend
from pcfgc.extension.bases import Format, Pass, Tagger, Tokenizer
from pcfgc.extension.frontends import Command, OutputFormat
from pcfgc.extension.models import Model

hookspec = pluggy.HookspecMarker("pcfgc")
hookimpl = pluggy.HookimplMarker("pcfgc")
"""Marks a function such as `pcfgc_passes`, by which a plugin offers its classes."""


@hookspec
def pcfgc_passes() -> Iterable[type[Pass]]:
    """Passes, for `--passes`."""
    return ()


@hookspec
def pcfgc_backends() -> Iterable[type[Backend]]:
    """Parsers, for `--backend`."""
    return ()


@hookspec
def pcfgc_formats() -> Iterable[type[Format]]:
    """Grammar file formats, for `--from` and `--to`."""
    return ()


@hookspec
def pcfgc_tokenizers() -> Iterable[type[Tokenizer]]:
    """Tokenizers, for `%tokenizer`."""
    return ()


@hookspec
def pcfgc_taggers() -> Iterable[type[Tagger]]:
    """Taggers, for `%tagger`."""
    return ()


@hookspec
def pcfgc_output_formats() -> Iterable[type[OutputFormat]]:
    """Formats for parses, for `parse --format`."""
    return ()


@hookspec
def pcfgc_models() -> Iterable[type[Model]]:
    """Models, for `induce --model`."""
    return ()


@hookspec
def pcfgc_commands() -> Iterable[type[Command]]:
    """Subcommands of `pcfgc`."""
    return ()
