"""Runs the manual's examples, a page at a time, in an empty folder.

A fenced block with `title="name"` is saved as that file. A `pycon` block is a doctest, and a
`python` block must run. In a `console` block each `$ pcfgc ...` line is run, and must print what
follows it, standard error included; `...` stands for any text. Other blocks are not run.
"""

import doctest
import inspect
import re
import shlex
from pathlib import Path

import pytest

import pcfgc

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r'^```(\w*)(?: title="(.+?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
NEED_TORCH = {"gradients.md", "discovery.md"}


def check_console(text, run):
    for example in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
        command, _, expected = example.partition("\n")
        program, *arguments = shlex.split(command, comments=True)
        if program == "cat":
            printed = Path(*arguments).read_text(encoding="utf-8")
        elif ">" in arguments[-2:-1]:
            done = run(*arguments[:-2])
            Path(arguments[-1]).write_bytes(done.stdout_bytes)
            printed = done.stderr
        else:
            assert program == "pcfgc", "put other programs in an `sh` block"
            printed = run(*arguments).output
        printed = re.sub(r".*compiling kernels.*\n", "", printed)
        assert doctest.OutputChecker().check_output(expected, printed, FLAGS), (
            f"{command}\n{printed}"
        )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, run, tmp_path, monkeypatch):
    if page.name in NEED_TORCH:
        pytest.importorskip("torch")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    names = {"__name__": "__main__"}
    for language, title, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if title:
            Path(title).write_text(text, encoding="utf-8")
        elif language == "console":
            check_console(text, run)
        elif language == "python":
            exec(compile(text, page.name, "exec"), names)
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(text, names, page.name, None, 0)
            assert not doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False).failed
            names = test.globs


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text(encoding="utf-8")))
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_index_lists_every_page():
    index = (ROOT / "docs" / "index.md").read_text(encoding="utf-8")
    pages = [page.relative_to(ROOT / "docs").as_posix() for page in PAGES[1:]]
    assert [page for page in pages if f"]({page})" not in index] == ["index.md"]


@pytest.mark.parametrize("package", [pcfgc, pcfgc.plugin, pcfgc.testing], ids=lambda p: p.__name__)
def test_the_reference_has_a_docstring_for_every_class_and_function(package):
    exports = [getattr(package, name) for name in package.__all__]
    shown = [each for each in exports if inspect.isclass(each) or inspect.isfunction(each)]
    assert shown
    assert [each.__name__ for each in shown if not each.__doc__] == []
