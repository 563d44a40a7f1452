import pytest
from pcfgc_english.tokenizer import EnglishTokenizer

import pcfgc
from pcfgc.repair import Corrector, render_prose
from pcfgc.repair.prose import sentence_spans


@pytest.mark.parametrize(
    "marked",
    [
        "[It rained.] [Did it?]  [Yes!]",
        "[Mr. Smith paid $3.50 in the U.S. for it.] [he left.]",
        '[He said, "Go."] ["Why?" she asked.] [(It was late.)] [We left.]',
        "[A sentence long enough to be\nWrapped goes on.]\n\n[A new paragraph]\n\n[Another]",
        "[A heading]\n[The first sentence under it is much longer.]",
        "# [A heading]\n[text]\n- [one item]\n- [another\n  item]\n12. [A third.]",
        "[Before.]\n```\ncode here.\n\nmore code\n```\n-----\n[After.]",
        "[One.]\r\n\r\n[Two]\r\r[Three]",
        " \n\n",
    ],
)
def test_sentences_are_found(marked):
    text = marked.replace("[", "").replace("]", "")
    for start, end in reversed(list(sentence_spans(text, EnglishTokenizer().tokenize))):
        text = f"{text[:start]}[{text[start:end]}]{text[end:]}"
    assert text == marked


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_edits_have_lines_and_columns_and_the_layout_stays(end):
    text = "  I saw\n\tteh dog\n\n\nI sw I \n".replace("\n", end)
    prose = Corrector(pcfgc.Parser(pcfgc.load("telescope"))).correct_prose(text, jobs=2)
    assert prose.repaired == text.replace("teh", "the").replace("sw", "saw")
    assert list(render_prose(prose, "f")) == [
        'f:2:2: replace "teh" with "the"',
        'f:5:3: replace "sw" with "saw"',
    ]
    first, _ = prose.records()
    assert [(part["line"], part["column"]) for part in (first, *first["edits"])] == [(1, 3), (2, 2)]
