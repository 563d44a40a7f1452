"""Grammars from files and text, and back, in any format that a plugin offers."""

from contextlib import ExitStack
from pathlib import Path

from attrs import evolve

from pcfgc.extension.bases import Format, Source
from pcfgc.extension.registry import Catalogue, Plugins
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.unweighted import without_weights
from pcfgc.ir.validity.errors import require_meaning
from pcfgc.support.bulk import collector_paused
from pcfgc.support.diagnostics import PcfgcError, PluginError
from pcfgc.support.files import FilePath, read_bytes, replacing, write_content
from pcfgc.support.spelling import nearest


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
    if stem not in bundled and Path(f"{path}.pcfg").is_file():
        raise PcfgcError(f"there is no file {name}; did you mean {path}.pcfg?")
    if stem not in bundled and (near := nearest(stem, bundled, 0.7)):
        raise PcfgcError(f"there is no file {name}; did you mean the bundled grammar {near}?")
    return bundled.get(stem, path)


def load(
    path: FilePath,
    format: str | None = None,
    *,
    encoding: str | None = None,
    lexicon: FilePath | None = None,
    unweighted: bool = False,
    plugins: Plugins | None = None,
) -> Grammar:
    """The grammar in a file, or the bundled grammar of that name.

    `format` and `encoding` are detected unless given. `lexicon` is the file of words, for formats
    that keep them apart. `unweighted` reads a plain CFG. A bad grammar raises a `GrammarError`.
    """
    return _read(evolve(_source(path, encoding, lexicon), unweighted=unweighted), format, plugins)


def format_of(
    path: FilePath,
    format: str | None = None,
    *,
    encoding: str | None = None,
    lexicon: FilePath | None = None,
    plugins: Plugins | None = None,
) -> str:
    """The name of the format in which `load` would read a file."""
    return reader_for(_source(path, encoding, lexicon), format, plugins).name


def loads(
    text: str,
    format: str | None = None,
    *,
    unweighted: bool = False,
    plugins: Plugins | None = None,
) -> Grammar:
    """The grammar in a string. Its `format` is detected unless given."""
    data = text.encode(errors="surrogatepass")
    return _read(Source("<string>", data, "utf-8", unweighted=unweighted), format, plugins)


def _source(path: FilePath, encoding: str | None, lexicon: FilePath | None) -> Source:
    path = locate(path)
    words = Source(str(lexicon), read_bytes(lexicon), encoding) if lexicon else None
    return Source(str(path), read_bytes(path), encoding, words)


def reader_for(source: Source, format: str | None, plugins: Plugins | None) -> Format:
    formats = (plugins or Plugins()).formats
    return formats.create(format) if format else _recognise(source, formats)


@collector_paused()
def _read(source: Source, format: str | None, plugins: Plugins | None) -> Grammar:
    reader = reader_for(source, format, plugins)
    grammar = reader.read(source)
    if source.lexicon and source.lexicon.name not in [f.name for f in grammar.written.files[1:]]:
        raise PcfgcError(f"{source.name} is read as {reader.name}, which takes no --lexicon")
    return require_meaning(without_weights(grammar) if source.unweighted else grammar)


def _recognise(source: Source, formats: Catalogue[Format]) -> Format:
    """By extension, and among the formats that share one by content.

    People give all kinds of grammar the default format's extensions, so those decide nothing.
    """
    suffix = Path(source.name).suffix.lower()
    names = [offer.name for offer in formats if suffix in offer.extensions]
    if len(names) == 1 and not formats[names[0]].is_default:
        return formats.create(names[0])
    scores: dict[str, float] = {}
    for name in formats.classes:
        scores[name] = _likeness(formats.create(name), source)
        if scores[name] >= 1:
            return formats.create(name)
    best = max(scores.values())
    if best < 0.5:
        likeliest = max(scores, key=scores.__getitem__) if best else _default(formats)
        return formats.create(names[0] if names else likeliest)
    tied = [name for name, score in scores.items() if score > best - 1e-9]
    if len(tied) > 1:
        choices = " or ".join(f"--from {name}" for name in tied)
        raise PcfgcError(f"{source.name} could be read in more than one way: choose {choices}")
    return formats.create(tied[0])


def _default(formats: Catalogue[Format]) -> str:
    return next(offer.name for offer in formats if offer.is_default)


def _likeness(format: Format, source: Source) -> float:
    try:
        return format.likeness(source)
    except PcfgcError:  # such as a binary file, which the chosen reader will meet again
        return 0.0
    except Exception as error:
        raise PluginError(f"the format {format.name} failed: {error!r}") from error


def save(
    grammar: Grammar, path: FilePath, format: str | None = None, *, plugins: Plugins | None = None
) -> None:
    """Write a grammar, in the format that the file's extension names unless one is given."""
    contents = _written(grammar, writer_for(path, format, plugins), plugins)
    with ExitStack() as drafts:  # no file is replaced until all are written
        for suffix, content in contents.items():
            draft = drafts.enter_context(replacing(f"{Path(path)}{suffix}"))
            write_content(draft, content)


def dumps(grammar: Grammar, format: str | None = None, *, plugins: Plugins | None = None) -> str:
    """A grammar as text, by default in the DSL."""
    contents = _written(grammar, writer_for(None, format, plugins), plugins)
    if list(contents) != [""] or not isinstance(text := contents[""], str):
        raise PcfgcError(f"the format {format} is not one text: save it to a file, with -o")
    return text


def as_grammar(grammar: Grammar, plugins: Plugins | None = None) -> Grammar:
    """A model written out as an ordinary grammar, if it can be. A grammar stays as it is."""
    if not grammar.model:
        return grammar
    return (plugins or Plugins()).models[grammar.model.kind]().as_grammar(grammar)


def _written(grammar: Grammar, writer: Format, plugins: Plugins | None) -> dict[str, str | bytes]:
    if grammar.awaits_precedence and not (writer.stores_stages or writer.states_precedence):
        grammar = grammar.meant
    return writer.write(grammar if writer.stores_stages else as_grammar(grammar, plugins))


def writer_for(
    path: FilePath | None, format: str | None = None, plugins: Plugins | None = None
) -> Format:
    """The format of that name, else the one of the file's extension, else the DSL."""
    formats = (plugins or Plugins()).formats
    suffix = Path(path or "").suffix.lower()
    by_extension = (offer.name for offer in formats if suffix in offer.extensions)
    chosen = formats.create(format or next(by_extension, _default(formats)))
    if type(chosen).write is Format.write:
        writable = ", ".join(offer.name for offer in formats if offer.write is not Format.write)
        raise PcfgcError(f"the format {chosen.name} cannot be written; --to takes {writable}")
    return chosen
