"""Trees drawn with box characters."""

from collections.abc import Iterator

from pcfgc.render.answers import Answer
from pcfgc.render.layout import NODE, Drawing
from pcfgc.support.columns import text_width
from pcfgc.support.escaping import one_line, printable
from pcfgc.trees.tree import Tree

WIDTH = 100
MOST_NODES = 5_000
"""Larger trees are written in brackets."""

_GAP = 2
_LINES = "│─┌┐┬┴┼"


def draw_tree(tree: Tree, width: int = WIDTH) -> str:
    """From the top down if that fits in `width` columns, and otherwise from left to right."""
    if is_too_large(tree):
        return printable(str(tree))
    nodes = Drawing.of(tree)
    leaves = [text for text, kind in zip(nodes.texts, nodes.kinds, strict=True) if kind != NODE]
    if text_width((" " * _GAP).join(leaves)) <= width:
        centres, needed = nodes.place(lambda text: text_width(text) or 1, _GAP)
        if needed <= width:
            return "\n".join(_top_down(nodes, centres))
    return "\n".join(_sideways(nodes, width))


def write_text(answer: Answer, width: int = WIDTH) -> Iterator[str]:
    remarks = (line for remark in answer.remarks(caret=True) for line in remark.split("\n"))
    yield "".join(one_line(line) + "\n" for line in [answer.sentence, *remarks])
    for rank, (tree, caption) in enumerate(answer.captioned()):
        yield "\n" * bool(rank) + f"{caption}\n{draw_tree(tree, width)}\n"
    if answer.chart:
        yield f"\n{answer.chart.draw(width)}\n"
    if answer.trace:
        yield f"\n{answer.trace}\n"
    yield "\n"


def is_too_large(tree: Tree) -> bool:
    size, pending = 0, [tree]
    for node in pending:
        size += len(node.children)
        if size > MOST_NODES:
            return True
        pending += [child for child in node.children if not isinstance(child, str)]
    return False


def _top_down(nodes: Drawing, centres: list[int]) -> Iterator[str]:
    """A row of labels and a row of branches for each level, with all words on the last row."""

    def label(node: int) -> tuple[int, str]:
        return centres[node] - max(text_width(nodes.texts[node]) - 1, 0) // 2, nodes.texts[node]

    def branches(node: int) -> tuple[int, str]:
        columns = [centres[child] for child in nodes.children[node]]
        if len(columns) < 2:
            return centres[node], "│"
        left = columns[0]
        line = ["┌", *"─" * (columns[-1] - left - 1), "┐"]
        for column in columns[1:-1]:
            line[column - left] = "┬"
        line[centres[node] - left] = "┼" if centres[node] in columns else "┴"
        return left, "".join(line)

    level = [0]
    while any(nodes.children[node] for node in level):
        yield _row([label(n) if nodes.children[n] else (centres[n], "│") for n in level])
        yield _row(list(map(branches, level)))
        level = [child for node in level for child in nodes.children[node] or [node]]
    yield _row(list(map(label, level)))


def _row(pieces: list[tuple[int, str]]) -> str:
    row, used = "", 0
    for column, text in pieces:
        row += " " * (column - used) + text
        used = column + (len(text) if not text.strip(_LINES) else text_width(text))
    return row


def _sideways(nodes: Drawing, width: int) -> Iterator[str]:
    """A line for each word. A subtree that would pass the margin is numbered, and follows."""
    texts, _, _, children = nodes
    sizes = list(map(text_width, texts))
    room = _room_below(children, sizes)
    parts = [0]
    for number, top in enumerate(parts):
        lead = f"[{number}] " if number else ""
        if number:
            yield ""
        pending = [(top, lead, " " * len(lead))]
        while pending:
            node, line, rails = pending.pop()
            while below := children[node]:
                line += texts[node]
                rails += " " * sizes[node]
                if node != top and len(rails) + room[node] > width:
                    line += f" [{len(parts)}]"
                    parts.append(node)
                    break
                node = below[0]
                if len(below) == 1:
                    line, rails = line + " ─ ", rails + "   "
                    continue
                pending.append((below[-1], rails + " └ ", rails + "   "))
                for child in below[-2:0:-1]:
                    pending.append((child, rails + " ├ ", rails + " │ "))
                line, rails = line + " ┬ ", rails + " │ "
            else:
                line += texts[node]
            yield line


def _room_below(children: list[list[int]], sizes: list[int]) -> list[int]:
    """The columns needed after each label: for its children, with their word or their number."""
    room = [0] * len(sizes)
    for node in range(len(sizes) - 1, -1, -1):
        for child in children[node]:
            below = children[child]
            is_whole = not below or (len(below) == 1 and not children[below[0]])
            needed = 3 + sizes[child] + (room[child] if is_whole else len(" [999]"))
            if needed > room[node]:
                room[node] = needed
    return room
