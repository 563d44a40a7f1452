"""Grammars from files and text, and back, in any format that a plugin offers."""

from pathlib import Path

from pcfgc.checks.errors import require_meaning
from pcfgc.diagnostics import PcfgcError
from pcfgc.extensions import Source
from pcfgc.files import FilePath, read_bytes
from pcfgc.grammar import Grammar
from pcfgc.registry import Plugins
from pcfgc.spelling import nearest


def bundled_grammars() -> dict[str, Path]:
    package = Path(__file__).parent
    folder = (
        package / "grammars" if (package / "grammars").is_dir() else package.parent / "grammars"
    )
    files = {path.stem: path for path in folder.glob("*.pcfg")}
    folders = {
        path.parent.name: path for path in folder.glob("*/*.pcfg") if path.stem == path.parent.name
    }
    return dict(sorted((files | folders).items()))


def locate(name: FilePath) -> Path:
    """The file of that name or, where there is none, the bundled grammar."""
    path = Path(name)
    if len(path.parts) != 1 or (path.exists() and not path.is_dir()):
        return path
    bundled, stem = bundled_grammars(), path.name.removesuffix(".pcfg")
    if stem not in bundled and (near := nearest(stem, bundled, 0.7)):
        raise PcfgcError(f"there is no file {name}; did you mean the bundled grammar {near}?")
    return bundled.get(stem, path)


def load(
    path: FilePath,
    format: str | None = None,
    *,
    encoding: str | None = None,
    lexicon: FilePath | None = None,
    plugins: Plugins | None = None,
) -> Grammar:
    """The grammar in a file, or the bundled grammar of that name."""
    path = locate(path)
    words = Source(str(lexicon), read_bytes(lexicon), encoding) if lexicon else None
    return _read(Source(str(path), read_bytes(path), encoding, words), format, plugins)


def loads(text: str, format: str | None = None, *, plugins: Plugins | None = None) -> Grammar:
    """The grammar in a string."""
    return _read(Source("<string>", text.encode(), "utf-8"), format, plugins)


def _read(source: Source, format: str | None, plugins: Plugins | None) -> Grammar:
    return require_meaning((plugins or Plugins()).formats.create(format or "pcfg").read(source))
