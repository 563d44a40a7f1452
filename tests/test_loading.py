import unicodedata
import weakref

import pytest
from pytest import approx

import pcfgc
from pcfgc.loading import save
from pcfgc.plugin import Format, hookimpl
from pcfgc.support.bulk import collector_paused
from tests.formats.samples import (
    OTHERS,
    RULES,
    SAMPLES,
    SENTENCE,
    WEIGHT,
    load_files,
    rules_of,
    weight_of,
)


def cp1252(text):
    return text.encode("cp1252")


AS_PEOPLE_SAVE = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-be": lambda text: text.encode("utf-16-be"),
    "decomposed": lambda text: unicodedata.normalize("NFD", text).encode(),
    "no last newline": lambda text: text.rstrip("\n").encode(),
    "blank lines": lambda text: text.replace("\n", " \n\n").encode(),
}


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("file", ["grammar.txt", "grammar.pcfg"])
def test_each_format_is_recognised_and_read(name, file, tmp_path):
    format, text, lexicon = SAMPLES[name]
    grammar = load_files(tmp_path, text, lexicon, file)
    assert grammar.written.format == format
    assert rules_of(grammar) == approx(RULES)
    assert weight_of(grammar, SENTENCE) == approx(WEIGHT)


@pytest.mark.parametrize("name", SAMPLES | OTHERS)
def test_files_as_people_save_them(name, tmp_path):
    _, text, lexicon = (SAMPLES | OTHERS)[name]
    clean = rules_of(load_files(tmp_path, text, lexicon))
    for way, encode in AS_PEOPLE_SAVE.items():
        assert rules_of(load_files(tmp_path, text, lexicon, encode=encode)) == clean, way
    assert rules_of(load_files(tmp_path, text, lexicon, encode=cp1252)) == clean


@pytest.mark.parametrize(
    "text",
    [
        'S -> A [1] # 0.5\nA -> "a" [1] # 0.5\n',
        'S -> A # 1\nA -> "a"\n',
        "%start s\ns -> a # 1\na -> # 1\n",
        's -> det n # 1\ndet -> "a" # 2\nn -> "b" | "c" # 3\n',
        'S --> A\nA --> "a"\n',
        'S -> "a" [0.8] | "b"  # this one gets 0.2\n',
        'S -> "a" # 0.8\nS -> "b" # one, two; 0.2;\nS -> "c" # ;\n',
        's --> "a" [1]  # like a DCG, but no.\n',
        "S --> A A\nA -->\n",
        'S -> A 1\nA -> "a" 1\n1 -> "one" 1 | "two"\n',
        '#JSGF V1.0;\n# start: a\nS -> "a"\n',
    ],
)
def test_the_dsl_is_not_taken_for_another_format(text):
    assert pcfgc.loads(text).written.format == "pcfg"


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ('S -> A # 1\nA -> "a # 1\nA -> "b" # 1\nA -> "c" # 1\n', 2),
        ('start: A\nA -> "a"\n', 1),
        ("S -> NP VP\nNP -> john\nVP -> 'runs'\n", 1),
    ],
)
def test_a_broken_dsl_file_gets_the_dsls_errors(text, line):
    with pytest.raises(pcfgc.GrammarError) as chosen:
        pcfgc.loads(text)
    with pytest.raises(pcfgc.GrammarError) as told:
        pcfgc.loads(text, "pcfg")
    assert chosen.value.diagnostics == told.value.diagnostics
    assert line in [found.span.line for found in told.value.diagnostics]


def test_comments_that_look_like_weights_draw_a_warning():
    grammar = pcfgc.loads('S -> "a" # 0.9\nS -> "b" # 0.1\n')
    assert list(rules_of(grammar).values()) == approx([0.5, 0.5])
    assert [note.code for note in grammar.written.notes] == ["weight-in-comment"]


def test_an_ambiguous_file_asks_for_from():
    text = "S -> rock # 0.9\nS -> 'n' # 0.1\n"
    with pytest.raises(pcfgc.PcfgcError, match="--from pcfg or --from hash"):
        pcfgc.loads(text)
    assert weight_of(pcfgc.loads(text, "hash"), "'n'") == approx(0.1)


@pytest.mark.parametrize(("word", "format"), [("w{}", "hash"), ('"w{}"', "pcfg")])
def test_the_words_may_all_be_at_the_end_of_a_long_file(word, format):
    rules = [f"A{n} -> A{n + 1} T # 1\n" for n in range(3000)]
    words = [f"{tag} -> {word.format(tag)} # 1\n" for tag in ("A3000", "T")]
    assert pcfgc.loads("".join(rules + words)).written.format == format


def test_a_lexicon_is_never_ignored(tmp_path):
    with pytest.raises(pcfgc.PcfgcError, match="takes no --lexicon"):
        load_files(tmp_path, 'S -> "a"', "a\tS 1\n")


@pytest.mark.parametrize("name", ["g.pcfg", "g.json", "g.jsgf", "g.lark", "g.gr", "g.pcfgc", "g"])
@pytest.mark.parametrize("content", [None, b"", b" \n", b"\x89PNG\r\n\x1a\n" + bytes(range(256))])
def test_a_missing_empty_or_binary_file_gets_one_line(name, content, tmp_path):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(pcfgc.PcfgcError, match=r"No such file|empty|binary|not a stored") as error:
        pcfgc.load(tmp_path / name)
    assert name in str(error.value)
    assert "\n" not in str(error.value)


def test_a_stored_grammar_is_recognised_under_any_name(tmp_path):
    save(pcfgc.load("telescope"), tmp_path / "g.pcfg", "pcfgc")
    assert pcfgc.load(tmp_path / "g.pcfg").written.format == "pcfgc"


def test_a_plugins_format_is_chosen_by_extension(tmp_path):
    class Backwards(Format):
        extensions = (".back",)

        def read(self, source):
            return pcfgc.loads(source.text[::-1])

        def write(self, grammar):
            return {"": str(grammar)[::-1]}

    class Plugin:
        @hookimpl
        def pcfgc_formats(self):
            return [Backwards]

    plugins = pcfgc.Plugins([Plugin()])
    save(pcfgc.loads('S -> "ab"'), tmp_path / "g.back", plugins=plugins)
    assert '"ba"' in (tmp_path / "g.back").read_text()
    assert rules_of(pcfgc.load(tmp_path / "g.back", plugins=plugins)) == {'S -> "ab"': 1}


def test_a_dropped_grammar_is_freed_without_the_collector():
    def is_freed():
        grammar = pcfgc.load("cycles")
        assert pcfgc.compile(grammar).properties.cnf
        dropped = weakref.ref(grammar)
        del grammar
        return dropped() is None

    with collector_paused():  # loading a kernel leaves cycles of frames, once
        assert any(is_freed() for _ in range(3))
