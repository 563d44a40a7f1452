import pytest

import pcfgc

types = pytest.importorskip("lsprotocol.types")
refusals = pytest.importorskip("pygls.exceptions")

G, WORDS = "g.pcfg", "parts/words.pcfg"
MAIN = """\
%import "parts/words.pcfg"
%values num sg pl
%label Noun Noun{pl}
%accept "dog" "(S (Noun dog))"
S -> Adj Noun{num} @Noun   # Noun
   # or else
   | "Noun" `Noun{sg}`"s"
Adj -> "big" Adj | ε
"""
LEXICON = 'Noun{sg} -> "dog"\r\nNoun{pl} -> "dogs"\r\n'


@pytest.fixture
def editor(editor):
    editor.save(WORDS, LEXICON)
    editor.type(G, MAIN)
    return editor


def places(editor, locations):
    return [(editor.name(each.uri), each.range.start.line) for each in locations]


def renamed(editor, name, part, new):
    edit = editor.ask("rename", name, position=editor.after(name, part), new_name=new)
    return {editor.name(u): editor.edited(editor.name(u), e) for u, e in edit.changes.items()}


def test_definitions(editor):
    def at(part):
        return places(editor, editor.ask("definition", G, position=editor.after(G, part)))

    assert at("Adj No") == [(WORDS, 0), (WORDS, 1)]
    assert at("-> Adj") == [(G, 7)]
    assert at('"parts') == [(WORDS, 0)]
    assert at("# No") == at('| "No') == []


def test_references_from_the_imported_file(editor):
    editor.type(WORDS)
    context, position = types.ReferenceContext(False), editor.after(WORDS, "No")
    found = editor.ask("references", WORDS, position=position, context=context)
    assert places(editor, found) == [(G, 2), (G, 2), (G, 4), (G, 6)]


def test_rename_reaches_every_grammar_that_shares_the_file(editor):
    editor.save("other.pcfg", '%import \\\n "parts/words.pcfg"\nS -> Noun{pl}')
    editor.save("unrelated.pcfg", 'Noun -> "a"')
    assert renamed(editor, G, "Adj No", "N") == {
        G: MAIN.replace("Noun Noun{", "N N{").replace("(Noun", "(N").replace("Noun{", "N{")
        .replace('`"s"', '` "s"'),
        WORDS: LEXICON.replace("Noun", "N"),
        "other.pcfg": '%import \\\n "parts/words.pcfg"\nS -> N{pl}',
    }  # fmt: skip
    assert list(renamed(editor, G, "\nS", "Top")) == [G]


@pytest.mark.parametrize("new", ["re", "a b", "x-", "ε", "`-LRB-`", "a->b"])
def test_any_new_name_gives_the_same_grammar(editor, new):
    editor.type(G, text := '%hide A\nS -> A"x" `B``A` | (A)+\nA->"a"\nB -> "b"')
    before, after = pcfgc.loads(text), pcfgc.loads(renamed(editor, G, "-> A", new)[G], "pcfg")
    assert after.rules == before.rules
    assert after.symbols[after.names()[new.strip("`")]].hidden


@pytest.mark.parametrize("new", ["Noun", "", "a\nb", "A{sg}"])
def test_a_rename_that_would_change_the_grammar_is_refused(editor, new):
    with pytest.raises(refusals.JsonRpcException, match=r"already has|cannot be the name"):
        renamed(editor, G, "-> Adj", new)


@pytest.mark.parametrize(
    ("typed", "wanted", "unwanted"),
    [
        ("X -> Adj No", "X -> Adj Noun", "X -> Adj X1"),
        ("X -> (", "X -> (Adj", "X -> Adj"),
        ("X -> Noun{s", "X -> Noun{sg", "X -> Noun{S"),
        ("%no", "%nonassoc", "%prec"),
        ("%", "%accept", "%S"),
        ("X -> S %", "X -> S %prec", "X -> S %start"),
        ("%start ", "%start Noun", "%start %start"),
        ("%weights n", "%weights none", "%weights S"),
        ("%tokenizer ", "%tokenizer characters", "%tokenizer S"),
        ('%import "pa', '%import "parts/words.pcfg"', '%import "g.pcfg"'),
        ("# No", None, None),
        ('X -> "No', None, None),
    ],
)
def test_completion(editor, typed, wanted, unwanted):
    editor.type(G, f"{MAIN}{typed}")
    items = editor.ask("completion", G, position=editor.after(G, MAIN + typed))
    results = [editor.edited(G, [item.text_edit]).removeprefix(MAIN) for item in items]
    assert (wanted in results and unwanted not in results) if wanted else not results


def test_the_outline(editor):
    entries = editor.ask("documentSymbol", G)
    assert [(each.name, each.range.start.line, each.range.end.line) for each in entries] == [
        ("S", 4, 6),
        ("Adj", 7, 7),
    ]


def test_hover(editor):
    def at(part):
        found = editor.ask("hover", G, position=editor.after(G, part))
        return found and found.contents.value

    assert at("-> Ad") == (
        '```pcfg\nAdj -> "big" Adj | ε\n```\n\nIt can be empty.\n\n'
        "Its shortest strings:\n\n```text\nε\nbig\nbig big\nbig big big\n```"
    )
    assert 'Noun{pl} -> "dogs"\n```\n\nIt cannot be empty.' in at("Adj No")
    assert at("Noun Noun{p").endswith("text\ndogs\n```")
    assert at("# No") is None
    editor.type(G, 'S -> A | B | "```"\nA -> A "a"')
    assert at("S").startswith("````pcfg\n")
    assert at("-> A").endswith("It derives nothing.")
    assert at("| B") == "This symbol has no rules."
    editor.type(G, 'S -> "a" [2] | S [3]')
    assert at("S").endswith("errors to see what it derives.")


def test_colours(editor):
    editor.type(G, '%hide A\nS -> "😀" A* re"x" <n> [1] @a # b\n\nA -> "open')
    data, found, line, start = editor.ask("semanticTokens/full", G).data, [], 0, 0
    legend = editor.capabilities.semantic_tokens_provider.legend.token_types
    for down, along, length, sort, _ in zip(*[iter(data)] * 5, strict=True):
        line, start = line + down, along + (0 if down else start)
        ends = types.Position(line, start), types.Position(line, start + length)
        found.append(f"{editor.within(G, types.Range(*ends))}={legend[sort]}")
    assert " ".join(found) == (
        '%hide=keyword A=function S=function ->=operator "😀"=string A=function *=operator '
        're"x"=regexp <n>=type [1]=number @a=decorator # b=comment A=function ->=operator'
    )


def test_formatting(editor):
    options = types.FormattingOptions(4, True)
    editor.type(G, 'S->Long\r\nLong->"😀"')
    edits = editor.ask("formatting", G, options=options)
    assert editor.edited(G, edits) == 'S    -> Long\r\nLong -> "😀"\r\n'
    editor.type(G, 'S->"a')
    assert editor.ask("formatting", G, options=options) is None
