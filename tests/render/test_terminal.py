import re

import pytest

from pcfgc import Tree
from pcfgc.render import draw_tree
from pcfgc.render.terminal import MOST_NODES
from tests.render.trees import random_tree

TREE = Tree("S", (Tree("NP", ("I",)), Tree("VP", (Tree("V", ("saw",)), Tree("NP"), "it"))))


def test_top_down():
    assert draw_tree(TREE).splitlines() == [
        "    S",
        "┌───┴────┐",
        "NP       VP",
        "│    ┌───┼───┐",
        "│    V   NP  │",
        "│    │   │   │",
        "I   saw  ε   it",
    ]


def test_sideways():
    tree = Tree("S", (Tree("NP", ("everybody",)), Tree("VP", (Tree("V", ("saw",)), "nobody"))))
    assert draw_tree(tree, 20).splitlines() == [
        "S ┬ NP ─ everybody",
        "  └ VP ┬ V ─ saw",
        "       └ nobody",
    ]


def read_top_down(picture):
    """Follows the lines, as a reader would."""
    rows = picture.splitlines()

    def below(row, column):
        while rows[row][column] == "│":
            row += 1
        (text,) = (m[0] for m in re.finditer(r"\S+", rows[row]) if m.start() <= column < m.end())
        if row == len(rows) - 1:
            return text
        columns = [column]
        if rows[row + 1][column] != "│":
            left, right = rows[row + 1].rindex("┌", 0, column), rows[row + 1].index("┐", column)
            columns = [x for x in range(left, right + 1) if rows[row + 1][x] in "┌┬┼┐"]
        return Tree(text, tuple(c for x in columns if (c := below(row + 2, x)) != "ε"))

    return below(0, re.search("[│┴┼]", rows[1]).start())


def read_sideways(picture):
    parts = [re.sub(r"^\[\d+\]", lambda m: " " * len(m[0]), p) for p in picture.split("\n\n")]

    def beside(rows, row, column):
        text, joint = re.match(r"(\S+) ?(\S*)", rows[row][column:]).groups()
        if joint.startswith("["):
            part = parts[int(joint[1:-1])]
            return beside(part.splitlines(), 0, len(joint) + 1)
        if not joint:
            return text
        rail, starts = column + len(text) + 1, [row]
        while rows[row][rail] not in "─└":
            row += 1
            starts += [row] * (rows[row][rail] != "│")
        return Tree(text, tuple(c for y in starts if (c := beside(rows, y, rail + 2)) != "ε"))

    return beside(parts[0].splitlines(), 0, 0)


@pytest.mark.parametrize("seed", range(60))
def test_a_picture_fits_and_reads_back_as_its_tree(seed):
    tree = random_tree(seed)
    assert read_top_down(draw_tree(tree, 10_000)) == tree
    picture = draw_tree(tree, 45)
    assert max(map(len, picture.splitlines())) <= 45
    is_sideways = " " in picture.splitlines()[0].strip()
    assert (read_sideways if is_sideways else read_top_down)(picture) == tree


@pytest.mark.parametrize("width", [45, 10_000])
@pytest.mark.parametrize("seed", range(10))
def test_wide_and_combining_characters_line_up(seed, width):
    stand_ins = {"名词": "ABCD", "猫": "EF", "q\u0307": "G"}
    picture = draw_tree(random_tree(seed, list(stand_ins), list(stand_ins)), width)
    for text, narrow in stand_ins.items():
        picture = picture.replace(text, narrow)
    narrow = list(stand_ins.values())
    assert picture == draw_tree(random_tree(seed, narrow, narrow), width)


def test_a_tree_too_large_to_draw_is_written_in_brackets():
    tree = Tree("S", ("a",) * (MOST_NODES + 1))
    assert draw_tree(tree) == str(tree)
