"""The libraries that this plugin needs, and that `pip install pcfgc` leaves out."""

from importlib.util import find_spec

from pcfgc.plugin import PcfgcError

_LIBRARIES = {"torch": ["torch", "safetensors"], "neural": ["torch", "safetensors", "transformers"]}


def missing(extra: str) -> list[str]:
    return [name for name in _LIBRARIES[extra] if find_spec(name) is None]


def require(extra: str, user: str) -> None:
    if absent := missing(extra):
        raise PcfgcError(f"{user} needs {absent[0]}: pip install 'pcfgc[{extra}]'")
