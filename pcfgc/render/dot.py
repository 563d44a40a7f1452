"""Trees for Graphviz: one graph, with a cluster for each tree."""

from collections.abc import Iterator

from pcfgc.render.answers import Answer
from pcfgc.render.escaping import one_line
from pcfgc.render.layout import NODE, Nodes

HEADER = """digraph parses {
graph [ordering=out, ranksep=0.25, nodesep=0.2, fontname=Helvetica, pencolor=gray80, newrank=true]
node [shape=plain, fontname=Helvetica]
edge [dir=none, color=gray50]
"""
FOOTER = "}\n"

# Graphviz reads entities such as &amp; in every label.
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
_WORD = ', fontcolor="#175cd3"'


def write_dot(answer: Answer) -> Iterator[str]:
    name = f"s{answer.number}"
    yield f"subgraph cluster_{name} {{\nlabel={_label(answer.sentence, *answer.remarks())}\n"
    rank = 0
    for rank, (tree, caption) in enumerate(answer.captioned(), 1):
        texts, kinds, _, children = Nodes.of(tree)
        prefix = f"{name}t{rank}n"
        lines = [f"subgraph cluster_{name}t{rank} {{", f"label={_label(caption)}"]
        for node, text in enumerate(texts):
            style = "" if kinds[node] == NODE else _WORD
            lines.append(f'{prefix}{node} [label="{_escape(text)}"{style}]')
        for node, below in enumerate(children):
            for child in below:
                lines.append(f"{prefix}{node} -> {prefix}{child}")
        yield "\n".join(lines) + "\n}\n"
    yield "}\n" if rank else f'{name} [label=""]\n}}\n'  # an empty cluster is not drawn


def _label(*lines: str) -> str:
    return '"' + "\\n".join(_escape(one_line(line)) for line in lines) + '"'


def _escape(text: str) -> str:
    return text if text.isalnum() else text.translate(_ESCAPES)
