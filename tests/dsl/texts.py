"""Random texts in the DSL, in every spelling and with careless spacing."""

import random

NAMES = ["S", "A", "B'", "VP/NP", "句子", "`-x y-`", "re", "e\u0301", "N{n}", "N{ sg }"]
TERMINALS = ['"a"', "'b'", '"# ( |"', r'"\""', '"->"', 're"[0-9]+\\)"', "<noun>", "ε", '""', '"😀"']
DIRECTIVES = [
    ["%hide", "A", "`-x y-`"],
    ["% label", "X", '"B\'"'],
    ["%skip", 're"\\s+"', '"#"'],
    ["%ignore-case"],
    ["%accept", "A", '"a  b"'],
    ["%reject", '"( a"'],
]
COMMENTS = ["#", "# a 'note ( here", '#  A -> "b"', "# allow: weight-sum"]


def random_text(seed):
    draw = random.Random(seed)

    def space():
        return draw.choice([" ", " ", " ", "   ", "\t", "\u00a0", " \\\n  "])

    def gap():
        return draw.choice(["", space()])

    def line_end():
        comment = draw.choice(["", "", " " + draw.choice(COMMENTS)])
        extra = draw.choice(["", "", "", "\n", "\n \n", f"    {draw.choice(COMMENTS)}\n", "# x\n"])
        return f"{comment}{draw.choice(['', ' '])}\n{extra}{draw.choice(['', '  '])}"

    def item(depth):
        if depth < 2 and draw.random() < 0.2:
            atom = f"({gap()}{alternatives(depth + 1)}{draw.choice([gap(), line_end()])})"
        else:
            atom = draw.choice(NAMES + TERMINALS)
        return atom + draw.choice([*[""] * 6, "?", " *", "+:0.25", "? :1/3", "~2", " ~ 1 .. 2"])

    def alternative(depth):
        parts = [item(depth) for _ in range(draw.randrange(4))]
        notes = [draw.choice(["[0.25]", "[ 1/8 ]"]), "@name", "%prec minus"]
        parts += [note for note in notes if draw.random() < 0.25]
        return "".join(part + space() for part in parts) + " "

    def alternatives(depth):
        text = alternative(depth)
        for _ in range(draw.randrange(3)):
            text += draw.choice([gap(), line_end()]) + "|" + gap() + alternative(depth)
        return text

    statements = ["%values n sg pl", "%left minus", "%weights raw", 'S -> "s"', 'N{n} -> "n"']
    for _ in range(draw.randint(1, 5)):
        arrow = draw.choice(["->", "-->", "→", "::="])
        statements.append(draw.choice(NAMES) + gap() + arrow + gap() + alternatives(0))
    statements += [space().join(words) for words in draw.sample(DIRECTIVES, 2)]
    return "".join(statement + line_end() for statement in statements)
