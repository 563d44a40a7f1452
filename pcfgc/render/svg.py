"""Trees as SVG. Elements do not nest, so that a tree of any depth loads."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache

from pcfgc.render.answers import Answer
from pcfgc.render.layout import NODE, Drawing
from pcfgc.support.columns import text_width
from pcfgc.support.escaping import escape_markup
from pcfgc.trees.tree import Tree

_FONT = 14
_ROW = 40
_GAP = 12
_MARGIN = 12
_LINE = 20
_INK, _WORD, _BRANCH, _MARK, _MARK_FILL = "#1d2733", "#175cd3", "#98a2b3", "#c2410c", "#ffedd5"
_SIZE = re.compile(r'<svg width="(\d+)" height="(\d+)"')
_NARROW, _BROAD = "iljtfrI.,:;'|!()[] ", "mwMW@%&"


def tree_svg(tree: Tree, marked: Collection[int] = ()) -> str:
    """A picture on one line. `marked` are the nodes to highlight, numbered as by `Drawing`."""
    return _figure(*_tree(Drawing.of(tree), marked))


def write_svg(answer: Answer) -> Iterator[str]:
    """A picture a line, for `stack`."""
    yield _note(answer.sentence, 'font-weight="bold"')
    for tree, caption in answer.captioned():
        yield _note(caption) + tree_svg(tree) + "\n"
    yield from map(_note, answer.remarks())


def stack(pictures: str) -> str:
    """One SVG document from pictures that take a line each."""
    placed, width, height = [], 1, _MARGIN
    for picture in pictures.splitlines():
        across, down = size_of(picture)
        placed.append(f'\n<g transform="translate(0 {height})">{picture}</g>')
        width, height = max(width, across), height + down
    return _figure(width, height + _MARGIN, "".join(placed) + "\n") + "\n"


def size_of(picture: str) -> tuple[int, int]:
    size = _SIZE.match(picture)
    assert size
    return int(size[1]), int(size[2])


def _note(text: str, style: str = "") -> str:
    content = (
        f'<text x="{_MARGIN}" y="{_FONT}" text-anchor="start" fill="{_INK}" {style}>'
        f"{escape_markup(text)}</text>"
    )
    return _figure(_measure(text) * 11 // 10 + 2 * _MARGIN, _LINE, content) + "\n"


def _figure(width: int, height: int, content: str) -> str:
    return (
        f'<svg width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        f'xmlns="http://www.w3.org/2000/svg" font-family="Helvetica, Arial, sans-serif" '
        f'font-size="{_FONT}" text-anchor="middle">'
        f'<rect width="{width}" height="{height}" fill="#fff"/>{content}</svg>'
    )


def _tree(nodes: Drawing, marked: Collection[int]) -> tuple[int, int, str]:
    """Words share the last row, and hang from their places in the tree by dotted lines."""
    texts, kinds, depths, children = nodes
    centres, width = nodes.place(_measure, _GAP)
    last = max(depths) * _ROW
    branches, marked_branches, drops, labels, words, pills = (list[str]() for _ in range(6))
    for node, x in enumerate(centres):
        y, text = depths[node] * _ROW, escape_markup(texts[node])
        if kinds[node] != NODE:
            words.append(f'<text x="{x}" y="{last}">{text}</text>')
            if y < last:
                drops.append(f"M{x} {y - 15}V{last - 15}")
            continue
        lines = branches
        if node in marked:
            lines, size = marked_branches, _measure(texts[node]) + _GAP
            pills.append(
                f'<rect x="{x - size // 2}" y="{y - 15}" width="{size}" height="20" rx="6"/>'
            )
        labels.append(f'<text x="{x}" y="{y}">{text}</text>')
        for child in children[node]:
            lines.append(f"M{x} {y + 5}L{centres[child]} {y + _ROW - 15}")
    content = [
        f'<g transform="translate({_MARGIN} {_MARGIN + _FONT})" stroke-linecap="round">',
        _path(branches, f'stroke="{_BRANCH}" stroke-width="1.25"'),
        _path(drops, f'stroke="{_BRANCH}" stroke-dasharray="1 4"'),
        _path(marked_branches, f'stroke="{_MARK}" stroke-width="2"'),
        _group(pills, f'class="differs" fill="{_MARK_FILL}" stroke="{_MARK}"'),
        _group(labels, f'fill="{_INK}"'),
        _group(words, f'fill="{_WORD}" font-style="italic"'),
        "</g>",
    ]
    return width + 2 * _MARGIN, last + _LINE + 2 * _MARGIN, "".join(content)


def _path(lines: list[str], style: str) -> str:
    return f'<path fill="none" {style} d="{"".join(lines)}"/>' if lines else ""


def _group(elements: list[str], style: str) -> str:
    return f"<g {style}>{''.join(elements)}</g>" if elements else ""


@lru_cache(maxsize=4096)
def _measure(text: str) -> int:
    """In pixels, a little generously, since the reader's font is not known."""
    ems = sum(
        0.36 if char in _NARROW else 1.0 if char in _BROAD else 0.76 if char.isupper() else 0.6
        for char in text
    )
    return max(1, round((ems + 0.5 * max(text_width(text) - len(text), 0)) * _FONT))
