"""MkDocs hooks, which let one set of pages read well both in a clone and as a site.

A link to a file outside docs/ leads to a copy of it under source/. The line `::: package.*` stands
for the reference of every name in the package's `__all__`.
"""

import importlib
import inspect
import os
import re
from pathlib import Path

from mkdocs.structure.files import File

DOCS = Path(__file__).resolve().parent
ROOT = DOCS.parent
CODE_OR_LINK = re.compile(
    r"^```.*?^```$|`[^`\n]*`|\]\((?!\w+:)([^)#\s]+)", re.DOTALL | re.MULTILINE
)
TABLE_ROW = re.compile(r"^\|.*\|$", re.MULTILINE)
EVERY_NAME = re.compile(r"^::: ([\w.]+)\.\*$", re.MULTILINE)


def on_files(files, config):
    pending = [DOCS / file.src_uri for file in files.documentation_pages()]
    seen = set(pending)
    while pending:
        path = pending.pop()
        text = markdown_of(path)
        if not path.is_relative_to(DOCS):
            files.append(File.generated(config, address(path), content=relinked(text, path)))
        links = (link for link in CODE_OR_LINK.findall(text) if link)
        targets = {(path.parent / link).resolve() for link in links} - seen
        seen |= targets
        pending += [each for each in targets if each.exists() and not each.is_relative_to(DOCS)]
    return files


def on_page_markdown(markdown, page, **_):
    if page.file.generated_by:
        return markdown
    # In code in a table, GitHub needs a backslash before a bar, and MkDocs would show it.
    markdown = TABLE_ROW.sub(lambda row: row[0].replace(r"\|", "|"), markdown)
    return EVERY_NAME.sub(list_names, relinked(markdown, DOCS / page.file.src_uri))


def address(path):
    """Where the site keeps a file of the project. MkDocs would drop a name with a leading dot."""
    if path.is_relative_to(DOCS):
        return path.relative_to(DOCS).as_posix()
    return f"source/{path.relative_to(ROOT).as_posix()}.md".replace("/.", "/dot-")


def markdown_of(path):
    """A page as it is, a folder as a list of links, and any other file as a block of code."""
    title = f"# `{path.relative_to(ROOT).as_posix()}`\n\n"
    if path.is_dir():
        names = sorted(each.name for each in path.iterdir() if each.name != "__pycache__")
        return title + "".join(f"- [`{name}`]({path.name}/{name})\n" for name in names)
    text = path.read_text(encoding="utf-8")
    return text if path.suffix == ".md" else f"{title}```{path.suffix[1:]}\n{text}\n```\n"


def relinked(text, path):
    def relink(match):
        if not match[1]:
            return match[0]
        target = address((path.parent / match[1]).resolve())
        return "](" + Path(os.path.relpath(target, Path(address(path)).parent)).as_posix()

    return CODE_OR_LINK.sub(relink, text)


def list_names(match):
    package = importlib.import_module(match[1])
    names = [name for name in package.__all__ if not inspect.ismodule(getattr(package, name))]
    return "\n\n".join(f"::: {match[1]}.{name}" for name in sorted(names, key=str.casefold))
