import os
import subprocess
import sys

import pytest

types = pytest.importorskip("lsprotocol.types")

G = "g.pcfg"


def seen(editor, diagnostics, name=G):
    return [(each.code, editor.within(name, each.range)) for each in diagnostics]


def test_they_follow_each_edit_and_end_with_the_buffer(editor):
    (typo,) = editor.type(G, 'S -> Noun | Nuon\nNoun -> "dogs"\n')
    assert (typo.severity, typo.message.splitlines()[1]) == (2, "did you mean Noun?")
    assert editor.type(G, 'S -> Noun\nNoun -> "dogs"\n') == []
    assert seen(editor, editor.type(G, "")) == [("no-rules", "")]
    editor.close(G)
    assert editor.diagnostics(G, until=lambda codes: not codes) == []


def test_a_buffer_needs_no_file(editor):
    assert [each.code for each in editor.type("untitled:1", 'S -> "a" | B')] == ["undefined-symbol"]


@pytest.mark.parametrize(
    ("broken", "code"),
    [
        ('NP -> Det "dog [0.5]', "unclosed-quote"),
        ("NP Det", "missing-arrow"),
        ("NP -> (Det [0.5]\n  | Det Det", "unclosed-bracket"),
        ("NP -> Det [0,5]", "bad-weight"),
        ('NP -> "it" [0.5]\n  | Det ; [0.5]', "syntax"),
        ('NP -> "it" [1] | Det', "no-weight-left"),
        ("%strat S\nNP -> Det", "bad-directive"),
    ],
)
def test_an_error_hides_no_other_problem_and_invents_none(editor, broken, code):
    found = editor.type(G, f'S -> NP VP\n{broken}\nDet -> "a"\nVP -> "b" | Nowhere\nLost -> "c"\n')
    assert [each.code for each in found] == [code, "undefined-symbol", "unreachable-symbol"]
    assert editor.within(G, found[1].range) == "Nowhere"


def test_a_bad_left_side_does_not_orphan_the_lines_below(editor):
    found = editor.type(G, '%values n a b\nA{m} -> "a"\n  | "b"\nS -> A{n}\n%start S')
    assert {each.code for each in found} == {"bad-parameter"}


def test_an_error_does_not_give_weights_to_a_plain_grammar(editor):
    assert [d.code for d in editor.type(G, 'S -> S S | S | A\nA -> "a')] == ["unclosed-quote"]


def test_failing_examples_also_beside_a_syntax_error(editor):
    text = '%accept "a"\n%accept "a a"\n%reject "b"\nS -> "a" | "b"\n'
    for more, others in [("", []), ("S -> ;\n", ["syntax"])]:
        editor.type(G, text + more)
        found = editor.diagnostics(G, until=lambda codes: "example-rejected" in codes)
        assert [each.code for each in found] == ["example-rejected", "example-accepted", *others]
        assert [each.range.start.line for each in found[:2]] == [1, 2]
    assert editor.type(G, '%accept "a"\nS -> "a"') == []


def test_an_imported_file_is_checked_as_a_part_of_its_grammars(editor):
    editor.save("one.pcfg", '%import "words/nouns.pcfg"\nS -> Noun | Name\nAdj -> "big"')
    editor.save("two.pcfg", '%import "words/nouns.pcfg"\nS -> Noun | Verb\nAdj -> "red"')
    editor.save(name := "words/nouns.pcfg", 'Verb -> "v"\nName -> "n"\nNoun -> Adj\nLost -> "l"')
    assert seen(editor, editor.type(name), name) == [("unreachable-symbol", 'Lost -> "l"')]
    editor.type(name, 'Name -> "n"\nNoun -> Adj')  # not saved
    assert seen(editor, editor.diagnostics("two.pcfg", until=any), "two.pcfg") == [
        ("undefined-symbol", "Verb")
    ]


def test_imports_that_cannot_be_read(editor):
    os.mkfifo(editor.folder / "pipe.pcfg")
    editor.save("back.pcfg", f'%import "{G}"')
    for target in ("pipe.pcfg", "missing.pcfg", ".", "a\0b"):
        assert [d.code for d in editor.type(G, f'%import "{target}"\nS -> A')] == ["bad-import"]
    editor.type(G, '%import "back.pcfg"\nS -> "a"')
    assert [d.code for d in editor.diagnostics("back.pcfg", until=any)] == ["import-cycle"]


@pytest.mark.parametrize("units", ["utf-8", "utf-16", "utf-32"])
def test_positions_beyond_ascii(request, start_editor, tmp_path, units):
    editor = (
        request.getfixturevalue("editor") if units == "utf-16" else start_editor(tmp_path, units)
    )
    text = '\ufeffS -> "😀e\u0301\u1112\u1161\u11ab" 𝒳e\u0301 | "\u0958" B  # \u2028\x0c\r\n'
    text += 'B -> "😀" | é句\r'
    found = seen(editor, editor.type(G, text))
    assert found == [("undefined-symbol", "𝒳e\u0301"), ("undefined-symbol", "é句")]
    edit = editor.ask("rename", G, position=editor.after(G, '\u0958" '), new_name="𝒴")
    assert editor.edited(G, edit.changes[editor.uri(G)]) == text.replace("B", "𝒴")
    if units != "utf-16":
        editor.quit()


MENDS = [
    ('S -> Nuon Nuon\nNoun -> "a"', "Change to Noun", 'S -> Noun Noun\nNoun -> "a"'),
    ('S -> "a" | dog', 'Change to "dog"', 'S -> "a" | "dog"'),
    ('S -> "a" | eps', "Change to ε", 'S -> "a" | ε'),
    ('S -> Verb\r\n | "a"', "Add a rule for Verb", 'S -> Verb\r\n | "a"\r\nVerb -> "TODO"'),
    ('%start Top\nTip -> "a"', "Change to Tip", '%start Tip\nTip -> "a"'),
    ('%strat S\nS -> "a"', "Change to %start", '%start S\nS -> "a"'),
    ('%tokenizer charcters\nS -> "a"', "Change to characters", '%tokenizer characters\nS -> "a"'),
    (
        '%values n one\nS -> A{on}\nA{n} -> "a"',
        "Change to one",
        '%values n one\nS -> A{one}\nA{n} -> "a"',
    ),
    ('# x\nA -> "a"\nS -> A', "Say %start S", '# x\n%start S\nA -> "a"\nS -> A'),
    ('S -> "a" [2]', "Say %weights counts", '%weights counts\nS -> "a" [2]'),
    ('S -> "a" [2]', "Allow weight-sum on this line", 'S -> "a" [2]  # allow: weight-sum'),
    ('S -> "😀" “a b”', "Use straight quotes", 'S -> "😀" "a b"'),
    ("S -> ‘a’", "Use straight quotes", "S -> 'a'"),
    ('S -> "a [1]', "Close the quote", 'S -> "a" [1]'),
    ('S -> "a" [1', "Add the missing ]", 'S -> "a" [1]'),
    ('S -> ("#" | "b" # c', "Add the missing )", 'S -> ("#" | "b") # c'),
    ('S -> "a";', "Drop the ;", 'S -> "a"'),
    ('S -> "a" , "b"', 'Change to ","', 'S -> "a" "," "b"'),
    ('S -> + "b"', 'Change to "+"', 'S -> "+" "b"'),
    ('// x\nS -> "a"', "Make this line a comment", '# x\nS -> "a"'),
    ('S => "a"', "Use the arrow ->", 'S -> "a"'),
    ('S "a"', "Add the arrow", 'S -> "a"'),
    ('S -> "a"\n  "b"', "Continue the rule above, with |", 'S -> "a"\n  | "b"'),
    ('S -> "a" 1.0', "Put the weight in brackets", 'S -> "a" [1.0]'),
    ('S -> "a" [1,0]', "Use a decimal point", 'S -> "a" [1.0]'),
    ('S -> "a"~3..2', "Count upwards", 'S -> "a"~2..3'),
]


@pytest.mark.parametrize(("text", "title", "mended"), MENDS, ids=[title for _, title, _ in MENDS])
def test_a_quick_fix_ends_its_diagnostic(editor, text, title, mended):
    first = editor.type(G, text)[0]
    offers = editor.ask("codeAction", G, range=first.range, context=types.CodeActionContext([]))
    edit = {offer.title: offer.edit for offer in offers}[title]
    assert editor.edited(G, edit.changes[editor.uri(G)]) == mended
    assert editor.type(G, mended) == []


def test_no_code_runs_from_the_folder(start_editor, tmp_path):
    mark = f"open({str(tmp_path / 'ran')!r}, 'w')"
    for module in ("numpy", "click", "pygls", "lark", "numba", "scipy", "local", "pcfgc_plugin"):
        (tmp_path / f"{module}.py").write_text(mark)
    (record := tmp_path / "local-1.dist-info").mkdir()
    (record / "METADATA").write_text("Name: local\nVersion: 1\n")
    (record / "entry_points.txt").write_text("[pcfgc]\nlocal = local\n")
    (tmp_path / ".numba_config.yaml").write_text(f"cache_dir: {tmp_path / 'kernels'}\n")
    editor = start_editor(tmp_path, cwd=tmp_path)
    found = editor.type(G, '%tagger local\n%tokenizer local.py\nS -> "a"')
    assert [each.code for each in found] == ["unknown-plugin"] * 2
    editor.type(G, '%accept "b"\nS -> "a"')
    editor.diagnostics(G, until=any)
    editor.quit()
    assert not (tmp_path / "ran").exists()
    assert not (tmp_path / "kernels").exists()


def test_without_its_extra_it_says_what_to_install():
    code = "import sys, pcfgc.cli; sys.modules['pygls'] = None; pcfgc.cli.main(['lsp'])"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, input="")
    assert (done.returncode, done.stdout) == (2, "")
    assert "pip install 'pcfgc[lsp]'" in done.stderr
