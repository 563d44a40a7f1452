import pytest
from pytest import approx

import pcfgc
from tests.formats.samples import errors_of, load_files, tree_of, weight_of


@pytest.mark.parametrize(
    ("body", "sentence", "weight"),
    [
        ("/3/ a | /1/ b [c]", "a", 3 / 4),
        ("/3/ a | /1/ b [c]", "b c", 1 / 8),
        ("/0.5f/ a | / 15e-1 / b", "b", 3 / 4),
        ("a [/3/ b | /1/ c]", "a b", 3 / 8),
        ("a* b+", "a a b", 1 / 8 * 1 / 2),
        ("(a | b c | <NULL>) d", "d", 1 / 3),
        ("a | b <VOID>", "b", 0),
        ('"New York" {city; \\} x} ";" "\\""', 'New York ; "', 1),
        ("public import // no;\n grammar /* ; */", "public import grammar", 1),
        ("[[a]]", "", 3 / 4),
    ],
)
def test_expansions(body, sentence, weight):
    assert weight_of(pcfgc.loads(f"public <r> = {body};"), sentence) == approx(weight)


def test_any_public_rule_can_be_spoken():
    grammar = pcfgc.loads("<x> = x; public <a> = a <x>; public <b> = b;")
    assert [tree_of(grammar, text) for text in ("a x", "b")] == ["(a a (x x))", "(b b)"]
    assert [weight_of(grammar, text) for text in ("b", "x")] == approx([0.5, 0])


def test_imports_keep_their_private_rules_apart(tmp_path):
    (tmp_path / "com").mkdir()
    (tmp_path / "com" / "nice.gram").write_text("public <please> = <x>; <x> = kindly;")
    text = "grammar m; import <com.nice.*>; public <go> = <please> <nice.please> <m.x>; <x> = go;"
    assert tree_of(load_files(tmp_path, text), "kindly kindly go") == (
        "(go (please (x kindly)) (please (x kindly)) (x go))"
    )
    for wanted, message in [("com.nice.x", "no public rule x"), ("gone.*", "cannot import")]:
        with pytest.raises(pcfgc.GrammarError, match=message):
            load_files(tmp_path, f"import <{wanted}>; public <go> = go;")


def test_every_bad_statement_is_reported():
    text = '<a> = /1/ x | y;\n<b> = (x;\n<c> = "x;\nd = x;\n<e> = x | ;\n<f> = x\n<g> = y;\n<h> = z'
    assert errors_of(text, "jsgf") == [
        ("bad-weight", 1),
        ("syntax", 2),
        ("unclosed-quote", 3),
        ("syntax", 4),
        ("syntax", 5),
        ("syntax", 7),
        ("syntax", 8),
    ]


@pytest.mark.parametrize("body", ["(a " * 5000 + "a" + ")" * 5000, "a" + "*" * 5000])
def test_deep_nesting_is_refused(body):
    assert errors_of(f"<r> = {body};", "jsgf") == [("limit", 1)]


def write(folder, name, body):
    path = folder / f"{name.replace('.', '/')}.gram"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#JSGF V1.0;\ngrammar {name};\n{body}\n")
    return path


@pytest.mark.parametrize(
    ("name", "codec", "words"),
    [
        ("ISO8859-5", "iso8859_5", "да"),
        ("ISO8859-2 pl", "iso8859_2", "włącz światło"),
        ("GB2312 zh", "gb2312", "打开"),
        ("JIS ja", "iso2022_jp", "こんにちは"),
        ("ISO8859-1", "utf-8", "café"),
        ("UTF-8", "utf-16", "café"),
        ("UTF-16", "utf-8", "cafe"),
    ],
)
def test_the_header_names_the_encoding(tmp_path, caplog, name, codec, words):
    text = f"#JSGF V1.0 {name};\ngrammar g;\npublic <a> = {words};\n"
    grammar = load_files(tmp_path, text, name="g.gram", encode=lambda text: text.encode(codec))
    assert weight_of(grammar, words) == 1
    assert not caplog.records


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("g", "public <c> = dial <com.sun.numbers.digit>;"),
        ("com.acme.dial", "import <com.sun.numbers.*>; public <c> = dial <digit>;"),
        ("g", "import <com.sun.numbers.digit>; public <c> = dial <numbers.digit>;"),
    ],
)
def test_other_grammars_are_found_by_their_package(tmp_path, name, body):
    write(tmp_path, "com.sun.numbers", "public <digit> = one | two;")
    assert tree_of(pcfgc.load(write(tmp_path, name, body)), "dial one") == "(c dial (digit one))"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("import <a.*>; import <b.*>; public <c> = <color>;", "<a.color> or <b.color>"),
        ("import <a.color>; public <c> = <a.secret>;", "a has no public rule secret"),
        ("public <c> = x; public <c> = y;", "<c> is defined twice"),
    ],
)
def test_mistakes_in_names(tmp_path, body, message):
    for name in "ab":
        write(tmp_path, name, "public <color> = red; <secret> = s;")
    with pytest.raises(pcfgc.GrammarError, match=message):
        pcfgc.load(write(tmp_path, "g", body))


def test_each_grammar_has_its_own_names(tmp_path):
    write(tmp_path, "lib", "import <g.back>; public <p> = <x> | <back>; public <q> = theirs;")
    body = "import <lib.*>; public <c> = <p> <q>; <x> = leak; <q> = ours; public <back> = again;"
    grammar = pcfgc.load(write(tmp_path, "g", body))
    sentences = ["leak ours", "again theirs", "again ours"]
    assert [weight_of(grammar, text) for text in sentences] == approx([0, 0, 0.25])


def test_tags_name_what_they_follow():
    grammar = pcfgc.loads("public <go> = (left {west} | right) now {turn} | stop { };")
    trees = [pcfgc.Parser(grammar, "cyk").parse(text).best.tree for text in ("left now", "stop")]
    assert [(str(t), t.name) for t in trees] == [
        ("(go (west left) now)", "turn"),
        ("(go stop)", None),
    ]
