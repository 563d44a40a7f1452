"""Trees for Graphviz: one graph, with a cluster for each tree."""

from collections.abc import Iterator

from pcfgc.render.answers import Answer
from pcfgc.render.layout import NODE, Drawing
from pcfgc.support.escaping import one_line

HEADER = """digraph parses {
graph [ordering=out, splines=line, ranksep=0.25, nodesep=0.2, fontname=Helvetica, pencolor=gray80]
node [shape=plain, fontname=Helvetica]
edge [dir=none, color=gray50, tailport=s, headport=n]
"""
FOOTER = "}\n"

# Graphviz reads entities such as &amp; in every label.
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
_WORD = ', fontcolor="#175cd3"'


def write_dot(answer: Answer) -> Iterator[str]:
    name, rank = f"s{answer.number}", 0
    for rank, (tree, caption) in enumerate(answer.captioned(), 1):
        texts, kinds, _, children = Drawing.of(tree)
        prefix = f"{name}t{rank}n"
        lines = [
            f'{prefix}{node} [label="{_escape(text)}"{_WORD if kind != NODE else ""}]'
            for node, (text, kind) in enumerate(zip(texts, kinds, strict=True))
        ]
        for node, below in enumerate(children):
            for child in below:
                lines.append(f"{prefix}{node} -> {prefix}{child}")
        yield _cluster(f"{name}t{rank}", [answer.sentence, caption, *answer.remarks()], lines)
    if not rank:  # a cluster without a node is not drawn
        yield _cluster(name, [answer.sentence, *answer.remarks()], [f'{name} [label=""]'])


def _cluster(name: str, heading: list[str], lines: list[str]) -> str:
    return "\n".join([f"subgraph cluster_{name} {{", f"label={_label(*heading)}", *lines, "}\n"])


def _label(*lines: str) -> str:
    return '"' + "\\n".join(_escape(one_line(line)) for line in lines) + '"'


def _escape(text: str) -> str:
    return text if text.isalnum() else text.translate(_ESCAPES)
