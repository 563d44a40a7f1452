"""A triangular table drawn with box characters."""

from collections.abc import Iterator
from typing import NamedTuple

from pcfgc.support.columns import padded, text_width

_JOINTS = " ╶╴─╷┌┐┬╵└┘┴│├┤┼"  # by the bits up, down, left and right


class Column(NamedTuple):
    """Each cell is a list of lines. No column has fewer cells than the one to its left."""

    heading: str
    cells: list[list[str]]

    def width(self) -> int:
        return max(map(text_width, [self.heading, *(line for cell in self.cells for line in cell)]))


def draw_triangle(columns: list[Column], width: int) -> str:
    """Columns that would pass `width` go on in another band, below."""
    bands: list[list[Column]] = []
    used = width
    for column in columns:
        if (used := used + column.width() + 3) > width:
            bands.append([])
            used = column.width() + 4
        bands[-1].append(column)
    return "\n\n".join("\n".join(_band(band)) for band in bands)


def _band(columns: list[Column]) -> Iterator[str]:
    widths = [column.width() for column in columns]

    def has(row: int, column: int) -> bool:
        return 0 <= column < len(columns) and 0 <= row < len(columns[column].cells)

    headings = map(padded, (column.heading for column in columns), widths)
    yield ("  " + "   ".join(headings)).rstrip()
    for row in range(len(columns[-1].cells) + 1):
        border = ""
        for index in range(len(columns) + 1):
            above, below = [(has(near, index - 1), has(near, index)) for near in (row - 1, row)]
            left, right = above[0] or below[0], above[1] or below[1]
            border += _JOINTS[8 * any(above) + 4 * any(below) + 2 * left + right]
            if index < len(columns):
                border += ("─" if right else " ") * (widths[index] + 2)
        yield border
        cells = [column.cells[row] if row < len(column.cells) else [] for column in columns]
        for line in range(max(map(len, cells))):
            texts = map(padded, (cell[line] if line < len(cell) else "" for cell in cells), widths)
            walls = ("│" if cell else " " for cell in cells)
            yield "".join(map("{} {} ".format, walls, texts)) + "│"
