"""Trees for LaTeX's forest package: one document, with a page for each tree."""

import re
from collections.abc import Iterator

from pcfgc.render.answers import Answer
from pcfgc.support.escaping import one_line
from pcfgc.trees.tree import Tree

HEADER = r"""\documentclass[multi=parse, border=8pt]{standalone}
\usepackage{iftex}
\iftutex\usepackage{fontspec}\else\usepackage[T1]{fontenc}\usepackage{lmodern}\fi
\usepackage[linguistics]{forest}
\newenvironment{parse}{}{}
\begin{document}
"""
FOOTER = "\\end{document}\n"

_DEEPEST_INDENT = 30
_NAMED = {
    "\\": "textbackslash",
    "^": "textasciicircum",
    "~": "textasciitilde",
    "<": "textless",
    ">": "textgreater",
    "|": "textbar",
    '"': "textquotedbl",
    "'": "textquotesingle",
    "`": "textasciigrave",
}
_ESCAPES = str.maketrans(
    {char: "\\" + char for char in "{}$&#_%"}
    | {char: f"\\{name}{{}}" for char, name in _NAMED.items()}
    | {"ε": r"$\varepsilon$"}
)
_LIGATURE = re.compile(r"([-,])(?=\1)")  # two would make a dash, or a quotation mark


def tree_latex(tree: Tree) -> str:
    """A `forest` environment, with a line for each node that is not a word."""
    pieces, depth = ["\\begin{forest}"], 0
    for event in tree.events():
        if event is None:
            pieces.append("]")
            depth -= 1
        elif isinstance(event, str):
            pieces.append(f" [{{{_escape(event)}}}]")
        else:
            indent = " " * (depth if depth < _DEEPEST_INDENT else _DEEPEST_INDENT)
            pieces.append(f"\n{indent}[{{{_escape(event.label)}}}")
            if not event.children:
                pieces.append(f" [{{{_escape('ε')}}}]")
            depth += 1
    return "".join(pieces) + "\n\\end{forest}"


def write_latex(answer: Answer) -> Iterator[str]:
    sentence, remarks = _text(answer.sentence), list(map(_text, answer.remarks()))
    tree = None
    for tree, caption in answer.captioned():
        yield _page(sentence, tree_latex(tree), _text(caption), *remarks)
    if tree is None:
        yield _page(sentence, *remarks)


def _page(*rows: str) -> str:
    table = " \\\\\n".join(rows)
    return f"\\begin{{parse}}\\begin{{tabular}}{{c}}\n{table}\n\\end{{tabular}}\\end{{parse}}\n"


def _text(text: str) -> str:
    return f"{{{_escape(text)}}}"


def _escape(text: str) -> str:
    if text.isalnum() and "ε" not in text:
        return text
    return _LIGATURE.sub(r"\1{}", one_line(text).translate(_ESCAPES))
