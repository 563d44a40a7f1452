"""Named things with options, such as `binarize(direction=left)`, to and from text."""

import re
import typing
from collections.abc import Mapping
from types import NoneType, UnionType
from typing import Any, ClassVar, Literal, NamedTuple, Self

import attrs

from pcfgc.support.diagnostics import PcfgcError
from pcfgc.support.spelling import nearest

_CALL = re.compile(r"\s*([\w.-]+)\s*(?:\(([^()]*)\)\s*)?(?:,|\Z)")
_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


class Option(NamedTuple):
    name: str
    type: Any
    default: Any
    help: str


class Component:
    """Something that a plugin offers by name. If it is an attrs class, its fields are its options.

    The first line of the docstring describes it; `field(metadata={"help": ...})` an option. One
    with kernels may have a class method `warm_up()`, a toy job by which `precompile` runs them.
    """

    name: ClassVar[str]

    def __init_subclass__(cls) -> None:
        if "name" not in vars(cls):
            cls.name = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "-", cls.__name__).lower()

    @classmethod
    def summary(cls) -> str:
        return (cls.__doc__ or "").strip().partition("\n")[0]

    @classmethod
    def options(cls) -> dict[str, Option]:
        if not attrs.has(cls):
            return {}
        return {
            field.name: Option(
                field.name, field.type, field.default, field.metadata.get("help", "")
            )
            for field in attrs.fields(attrs.resolve_types(cls))
        }

    @classmethod
    def create(cls, given: Mapping[str, Any]) -> Self:
        """An instance with these options, which may be spelled as text."""
        options, values = cls.options(), {}
        for key, value in given.items():
            option = options.get(key.replace("-", "_"))
            if option is None:
                near = nearest(key, options)
                hint = f"did you mean {near}?" if near else f"it has {', '.join(options) or 'none'}"
                raise PcfgcError(f"{cls.name} has no option {key}; {hint}")
            try:
                values[option.name] = _convert(value, option.type)
            except ValueError as error:
                raise PcfgcError(f"{cls.name}: {key} must be {error}, not {value!r}") from None
        try:
            return cls(**values)
        except (TypeError, ValueError) as error:
            raise PcfgcError(f"{cls.name}: {error.args[0]}") from None

    def __str__(self) -> str:
        changed = [
            f"{name}={getattr(self, name)}"
            for name, option in self.options().items()
            if getattr(self, name) != option.default
        ]
        return f"{self.name}({','.join(changed)})" if changed else self.name


def _convert(value: Any, kind: Any) -> Any:
    """Raises a ValueError that says what is wanted."""
    choices = typing.get_args(kind)
    if typing.get_origin(kind) in (UnionType, typing.Union):
        if NoneType in choices and value in (None, "None", "none"):
            return None
        return _convert(value, choices[0]) if isinstance(value, str) else value
    if typing.get_origin(kind) is Literal:
        by_text = {str(choice): choice for choice in choices}
        if str(value) not in by_text:
            raise ValueError(" or ".join(by_text))
        return by_text[str(value)]
    try:
        if kind is bool:
            return _TRUTHS[str(value).lower()]
        return kind(str(value)) if kind in (int, float) else value
    except (KeyError, ValueError):
        wanted = {bool: "true or false", int: "a whole number", float: "a number"}
        raise ValueError(wanted[kind]) from None


def parse_calls(text: str) -> list[tuple[str, dict[str, str]]]:
    """The names and options in `a,b(x=1,y=2)`."""
    calls, position = [], 0
    while text[position:].strip():
        match = _CALL.match(text, position)
        if match is None:
            raise PcfgcError(
                f"cannot read {text[position:]!r}: expected name or name(option=value)"
            )
        pairs = [part.partition("=") for part in (match[2] or "").split(",") if part.strip()]
        if not all(equals for _, equals, _ in pairs):
            raise PcfgcError(f"cannot read the options of {match[1]}: expected option=value")
        calls.append((match[1], {key.strip(): value.strip() for key, _, value in pairs}))
        position = match.end()
    return calls
